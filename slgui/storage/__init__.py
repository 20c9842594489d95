"""The campaign file, and the sheets that go in and out of it."""
