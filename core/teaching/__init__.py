"""Teaching parts picture by picture, as the window does it."""
