"""The campaign panel and its pages."""
