"""The open document, and results as words, pictures and files."""
