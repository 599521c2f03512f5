"""Work off the window's thread, with its progress and its faults."""
