"""The `derive` command."""
