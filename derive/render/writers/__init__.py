"""One writer for each format. They share the page structure and nothing else."""
