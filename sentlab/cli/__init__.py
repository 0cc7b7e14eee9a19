"""The `sentlab` command."""
