"""Users' own files, as people really save them."""
