"""The commands that work on a user's own files."""
