"""Asking about segments, and the views of the answers."""
