"""Where things live, the profiles, and the record of a run. Nothing here is slow to import."""
