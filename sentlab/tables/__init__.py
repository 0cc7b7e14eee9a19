"""The papers' tables, with rows of our own or a user's beside the published ones."""
