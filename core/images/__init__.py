"""Reading, writing and scaling pictures."""
