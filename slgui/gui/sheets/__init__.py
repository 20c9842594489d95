"""Showing what a sheet would do, and asking what it leaves open."""
