"""The one likelihood engine."""
