"""What every model, acquisition, instrument, reader, analysis, worklist and panel declares."""

from abc import ABC
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import ClassVar, get_type_hints

from slgui.core.errors import PluginError, SlguiError
from slgui.core.value import Value

__all__ = ["Component", "Settings"]


class Settings(Value):
    """A component's settings. Its form, `--set`, storage and reference all come from this class.

    Each field's docstring is its help, and `Field(title=...)` its label.
    """


class Component(ABC):
    kind: ClassVar[str]
    name: ClassVar[str]
    """Lower case with hyphens; used in files and on the command line."""
    title: ClassVar[str]
    help: ClassVar[str]
    """One sentence, in a chemist's words."""
    supports: ClassVar[frozenset[str]] = frozenset()
    """What it can do; each kind lists the words that it knows."""
    requires: ClassVar[tuple[str, ...]] = ()
    """Optional modules that it imports when used."""
    extra: ClassVar[str] = ""
    """The extra of its distribution that installs `requires`."""

    settings: Settings
    """A subclass declares its settings class by annotating this name."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = self.settings_class()() if settings is None else settings

    @classmethod
    def settings_class(cls) -> type[Settings]:
        return _settings_class(cls)


@cache
def _settings_class(component: type) -> type[Settings]:
    return get_type_hints(component)["settings"]


@contextmanager
def blaming(component: Component | type[Component]) -> Iterator[None]:
    """Wrap every call into a plugin, so that whatever it raises names it."""
    try:
        yield
    except SlguiError:
        raise
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise PluginError(f"The {component.kind} '{component.name}' failed. {cause}") from error
