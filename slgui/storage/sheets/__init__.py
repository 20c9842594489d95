"""The one way that a table enters or leaves slgui.

`source` turns a file, a paste or a DataFrame into a `Sheet`; `reading` gives its cells their
meaning for a design, and collects the questions that only the chemist can answer.
"""
