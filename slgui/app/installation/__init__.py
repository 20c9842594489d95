"""This installation: its plugins, and whether it works."""
