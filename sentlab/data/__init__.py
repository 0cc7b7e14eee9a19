"""Benchmark data from the Hub or a data folder, and the built-in sample.

Nothing is imported here, so that the command can check `--data` without loading pandas.
"""
