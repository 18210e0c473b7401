"""Sampling theory: how least-squares estimates vary from one sample to the next."""
