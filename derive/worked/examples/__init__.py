"""One module for each chapter of the catalogue, with a function for each topic."""
