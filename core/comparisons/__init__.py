"""Several answers side by side: other methods, other targets, and other segments and fills."""
