"""`slgui` and `python -m slgui`."""

import sys
from pathlib import Path


def main() -> None:
    arguments = sys.argv[1:]
    # The window is opened without the command line's imports, so that it paints sooner.
    if not arguments or (len(arguments) == 1 and _names_a_file(arguments[0])):
        from slgui.gui.launch import main as open_window

        sys.exit(open_window(Path(arguments[0]) if arguments else None))
    from slgui.cli.main import main as run_command

    sys.exit(run_command(arguments))


def _names_a_file(argument: str) -> bool:
    """No command has a dot or a slash in its name."""
    return not argument.startswith("-") and bool(set(argument) & set("./\\"))


if __name__ == "__main__":
    main()
