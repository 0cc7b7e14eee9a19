"""Notebook 09, which is about the reader's own pairs and tests no paper."""
