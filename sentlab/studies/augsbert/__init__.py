"""Augmented SBERT: notebooks 03 and 04."""
