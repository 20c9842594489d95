"""Use cases: what the window, the command line and Python all call."""
