"""Loads the `slgui` entry points one at a time, and makes their components by name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import Distribution, EntryPoint, entry_points
from importlib.util import find_spec
from inspect import isabstract
from typing import TypeVar, cast

import pluggy

from slgui.api import API_VERSION, Component, hooks
from slgui.api.component import blaming
from slgui.core.errors import PluginError, unknown
from slgui.core.selection import Selection

C = TypeVar("C", bound=Component)


@dataclass(frozen=True)
class Listing:
    """A component, or a plugin that gave none, with where it comes from."""

    kind: str
    name: str
    origin: str
    """The distribution."""
    version: str
    component: type[Component] | None = None
    problem: str = ""
    """Why it cannot be used; empty if it can."""


class Registry:
    def __init__(self, points: Iterable[EntryPoint]) -> None:
        self._manager = pluggy.PluginManager("slgui")
        self._manager.add_hookspecs(hooks)
        self.listings: list[Listing] = []
        # Built-ins go first, so that no other plugin can take over one of their names.
        for point in sorted(points, key=lambda point: _origin(point)[0] != "slgui"):
            try:
                for component in self._load(point):
                    self.add(component, *_origin(point))
            except (Exception, SystemExit) as error:
                problem = f"{type(error).__name__}: {error}"
                self.listings.append(Listing("plugin", point.name, *_origin(point), None, problem))

    def _load(self, point: EntryPoint) -> list[type[Component]]:
        module = point.load()
        if (wanted := getattr(module, "SLGUI_API", None)) != API_VERSION:
            raise PluginError(f"it has SLGUI_API = {wanted}, and this slgui has {API_VERSION}.")
        others = self._manager.get_plugins()
        self._manager.register(module, point.value)
        answers = self._manager.subset_hook_caller("slgui_components", others)()
        return [component for answer in answers for component in answer]

    def add(self, component: type[Component], origin: str, version: str = "") -> None:
        problem = ""
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", component.name):
            problem = "Its name must be lower case, with hyphens."
        elif isabstract(component):
            problem = f"It lacks {', '.join(sorted(component.__abstractmethods__))}."
        elif first := self._find(component.kind, component.name):
            problem = f"{first.origin} already has a {component.kind} of this name."
        elif missing := [name for name in component.requires if find_spec(name) is None]:
            wanted = f'"{origin}[{component.extra}]"' if component.extra else " ".join(missing)
            problem = (
                f"It needs {', '.join(missing)}. Install it with: slgui plugins install {wanted}"
            )
        self.listings.append(
            Listing(component.kind, component.name, origin, version, component, problem)
        )

    def _find(self, kind: str, name: str) -> Listing | None:
        return next((x for x in self.listings if (x.kind, x.name) == (kind, name)), None)

    def usable(self, kind: type[C]) -> list[type[C]]:
        """The components of a kind, such as `Model`, that can be used."""
        found = [x.component for x in self.listings if x.kind == kind.kind and not x.problem]
        return cast(list[type[C]], found)

    def listing(self, kind: type[Component], name: str) -> Listing:
        """The listing of a usable component, or an error that says what to install."""
        listing = self._find(kind.kind, name)
        if listing is None:
            error = unknown(kind.kind, name, (c.name for c in self.usable(kind)))
            raise PluginError(f"{error} If it comes from a plugin, install that plugin.")
        if listing.problem:
            raise PluginError(f"The {kind.kind} '{name}' cannot be used. {listing.problem}")
        return listing

    def get(self, kind: type[C], name: str) -> type[C]:
        return cast(type[C], self.listing(kind, name).component)

    def make(self, kind: type[C], selection: Selection | str) -> C:
        """A new component, with its settings validated."""
        chosen = Selection.model_validate(selection)
        component = self.get(kind, chosen.name)
        with blaming(component):
            place = f"The {kind.kind} '{chosen.name}'"
            return component(component.settings_class().parse(chosen.settings, place))


def _origin(point: EntryPoint) -> tuple[str, str]:
    return _describe(point.dist) if point.dist else (point.module, "")


@cache
def _describe(distribution: Distribution) -> tuple[str, str]:
    metadata = distribution.metadata
    return metadata["Name"], metadata["Version"]


@cache
def registry() -> Registry:
    """The plugins of this installation."""
    return Registry(entry_points(group="slgui"))
