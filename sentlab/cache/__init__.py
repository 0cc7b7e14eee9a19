"""Costly results, kept under a fingerprint of all that determines them."""
