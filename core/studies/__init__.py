"""Many pictures: running a study, resuming it, and summing it up."""
