"""Named parts, taught on a few pictures and found on any other."""
