"""Candidates: a small space is listed whole, and a large one is sampled and searched."""
