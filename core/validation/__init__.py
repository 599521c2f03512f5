"""How often a model is right, with intervals, and whether that meets the user's criteria."""
