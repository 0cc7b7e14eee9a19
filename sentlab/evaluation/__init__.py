"""Metrics, probes and cheap baselines."""
