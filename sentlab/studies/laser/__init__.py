"""LASER: notebooks 05 and 06."""
