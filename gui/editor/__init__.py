"""The segment editor: its tools and its list of segments."""
