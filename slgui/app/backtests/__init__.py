"""Back-tests: their tables, presets and reports."""
