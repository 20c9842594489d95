"""Finds, loads and installs plugins."""

from slgui.plugin_host.overlay import activate

# Here, so that a script, a worker process and the window all see the user's plugins and extras.
activate()
