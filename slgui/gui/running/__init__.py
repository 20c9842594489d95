"""The dialogs of a run on an instrument."""
