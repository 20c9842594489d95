"""Curves: reading, analysing, simulating, fitting and searching them."""
