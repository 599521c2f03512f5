"""Attribute explanations: a picture with chosen properties turned up or down, and what each does to the score."""
