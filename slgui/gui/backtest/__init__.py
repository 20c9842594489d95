"""The back-test panel."""
