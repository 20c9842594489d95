"""Times every feature through Python, the command line and the window."""
