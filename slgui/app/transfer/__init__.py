"""Learning from earlier campaigns."""
