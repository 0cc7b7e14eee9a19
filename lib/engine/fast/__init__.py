"""Faster ways to the same results. No paper needs them, and a test holds each to the plain way."""
