"""Values: spaces, objectives, experiments, curves, stocks, units and errors."""
