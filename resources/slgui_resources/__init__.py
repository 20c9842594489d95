"""Icons, theme, templates, labware and the data set catalogue."""
