"""`sentlab report`: finished runs as a site that opens from disk."""
