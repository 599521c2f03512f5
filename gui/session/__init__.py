"""The open work and the question being asked."""
