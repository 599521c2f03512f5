"""Any result as colours, pictures, text and files."""
