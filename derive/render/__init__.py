"""One page structure, and a writer for each format."""
