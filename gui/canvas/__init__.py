"""The picture with its segments."""
