"""Reading and printing mathematics."""
