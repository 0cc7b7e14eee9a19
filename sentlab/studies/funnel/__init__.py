"""Funnel-Transformer: notebooks 07 and 08."""
