"""Gathers the commands, and turns their errors into one plain message."""

import io
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

import slgui
from slgui.cli import commands
from slgui.cli.terminal import say
from slgui.core.errors import Cancelled, SlguiError

GROUPS = {
    "cv": "Read, simulate, score and search voltammograms.",
    "plugins": "List, install and write plugins.",
}


def _version(wanted: bool) -> None:
    if wanted:
        print(f"slgui {slgui.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version.")
    ] = False,
) -> None:
    """Tells you which experiments to run next. `slgui` or `slgui FILE` opens the window."""


def build() -> typer.Typer:
    root = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    root.callback()(_options)
    groups = {name: typer.Typer(help=text, no_args_is_help=True) for name, text in GROUPS.items()}
    for found in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        groups.get(getattr(module, "group", ""), root).add_typer(module.app)
    for name, group in groups.items():
        root.add_typer(group, name=name)
    return root


def main(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        build()(list(arguments), prog_name="slgui")
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except Cancelled:
        say("Stopped.")
        return 130
    except SlguiError as error:
        say(str(error))
        return 2
    except OSError as error:
        say(f"'{error.filename}': {error.strerror}." if error.filename else str(error))
        return 2
    return 0
