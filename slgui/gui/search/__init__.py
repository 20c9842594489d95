"""The search for S-shaped voltammograms."""
