"""The open document, its undo history, and project files."""
