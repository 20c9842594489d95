"""The installed components, as the fronts see them."""

from slgui.plugin_host.registry import Listing, registry

__all__ = ["Listing", "registry"]
