"""Asking about attributes, and the views of the answers."""
