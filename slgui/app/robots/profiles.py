"""A robot's format and settings, saved under a name for every campaign of this user."""

from pathlib import Path
from urllib.parse import quote, unquote

from slgui.api import WorklistFormat
from slgui.core.errors import InputError, unknown
from slgui.core.folders import user_folder
from slgui.core.selection import Selection
from slgui.plugin_host.registry import registry
from slgui.storage.files import make_folder, write_bytes
from slgui.storage.toml import read_toml

_PREFIX = "robot "
MAX_NAME = 40


def profile_names() -> list[str]:
    paths = user_folder("profiles").glob(f"{_PREFIX}*.toml")
    return sorted((unquote(path.stem.removeprefix(_PREFIX)) for path in paths), key=str.casefold)


def load_profile(name: str) -> Selection:
    return Selection.parse(read_toml(_existing(name)), f"The profile '{name}'")


def checked_profile(name: str, robot: Selection) -> str:
    """The profile as the text of its file."""
    import tomlkit

    if not 1 <= len(name.strip()) <= MAX_NAME or len(_path(name).name) > 200:
        raise InputError(f"Give the profile a name of 1 to {MAX_NAME} characters.")
    settings = registry().make(WorklistFormat, robot).settings
    values = settings.model_dump(mode="json", exclude_none=True)
    return tomlkit.dumps({"name": robot.name, "settings": values})


def save_profile(name: str, robot: Selection) -> None:
    text, path = checked_profile(name, robot), _path(name)
    make_folder(path.parent)
    write_bytes(path, text.encode())


def delete_profile(name: str) -> None:
    _existing(name).unlink()


def _path(name: str) -> Path:
    return user_folder("profiles") / f"{_PREFIX}{quote(name.strip(), safe=' ')}.toml"


def _existing(name: str) -> Path:
    if name.strip() not in (names := profile_names()):
        raise unknown("robot profile", name, names)
    return _path(name)
