"""The main window and its menus. No other package knows the window."""
