"""Reading and writing model folders. Readers build encoders; writers are given only their parts."""
