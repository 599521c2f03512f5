"""What every kind of explanation shares."""
