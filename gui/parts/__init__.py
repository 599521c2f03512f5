"""Named parts in the window: their list, and teaching them."""
