"""Classroom material: simulations and exercises."""
