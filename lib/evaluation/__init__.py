"""Metrics, probes, intervals and verdicts."""
