"""Campaigns run against known answers: one loop, and one runner for many such runs."""
