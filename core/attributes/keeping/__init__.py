"""Changing a real picture's parts as a pack's generator would, while all else stays its own pixels."""
