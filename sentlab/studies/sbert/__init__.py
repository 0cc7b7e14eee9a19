"""Sentence-BERT: notebooks 01 and 02."""
