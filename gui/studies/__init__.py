"""Studies of whole folders, each in a window of its own."""
