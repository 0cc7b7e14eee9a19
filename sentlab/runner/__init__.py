"""Executing notebooks, and their records. Nothing is imported here, so the command starts at once."""
