"""From compositions to volumes, wells and transfers."""
