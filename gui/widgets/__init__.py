"""Small pieces that know nothing of the open work."""
