"""Reports on one picture or a study, as HTML or PDF."""
