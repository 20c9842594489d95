"""The views of a campaign's Model page."""
