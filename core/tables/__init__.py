"""Tables and lists as people save them: CSV, class names and true classes."""
