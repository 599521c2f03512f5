"""Attribute packs: the networks that generate, read and shift the pictures of one field."""
