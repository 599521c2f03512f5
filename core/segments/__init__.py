"""Dividing a picture into segments, and replacing them."""
