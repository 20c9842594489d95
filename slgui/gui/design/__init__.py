"""The design editor, which the wizard and the Design page share."""
