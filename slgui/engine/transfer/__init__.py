"""Learning a new task from earlier ones: its protocol, scores, distances and success rates."""
