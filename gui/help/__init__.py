"""What the Help menu offers: the manual, the shortcuts and a tour."""
