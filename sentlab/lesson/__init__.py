"""What a notebook calls: its `Run`, display, widgets and the marking of exercises."""
