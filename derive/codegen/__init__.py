"""From checked derivations to NumPy code."""
