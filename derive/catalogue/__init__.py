"""The topics, by chapter."""
