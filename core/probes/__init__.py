"""Experiments on a model: one change made to every picture, and a count of the answers that change."""
