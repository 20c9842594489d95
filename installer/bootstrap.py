"""Sets slgui up in an environment of its own, and starts it. Needs only Python 3.11 or later.

python installer/bootstrap.py              opens the application
python installer/bootstrap.py test [...]   runs the tests; further arguments go to pytest
python installer/bootstrap.py COMMAND ...  runs any slgui command
"""

# So that an older Python gets as far as being told that it is too old.
from __future__ import annotations

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from ctypes.util import find_library
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = Path(os.environ.get("SLGUI_VENV") or ROOT / ".venv").absolute()
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "installer" / "constraints.txt"
SITE = "Lib/site-packages" if os.name == "nt" else "lib/python*/site-packages"
UNCOMPILED = r"site-packages.*[/\\]tests[/\\]"

# Each library that Qt loads on Linux, with its package for apt-get, dnf and pacman.
QT_LIBRARIES = {
    "GL": ("libgl1", "libglvnd-glx", "libglvnd"),
    "EGL": ("libegl1", "libglvnd-egl", "libglvnd"),
    "glib-2.0": ("libglib2.0-0", "glib2", "glib2"),
    "fontconfig": (
        "libfontconfig1 fonts-dejavu-core",
        "fontconfig dejavu-sans-fonts",
        "fontconfig ttf-dejavu",
    ),
    "dbus-1": ("libdbus-1-3", "dbus-libs", "dbus"),
    "xkbcommon": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
    "xkbcommon-x11": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "xcb-cursor": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "xcb-icccm": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "xcb-keysyms": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "xcb-shape": ("libxcb-shape0", "libxcb", "libxcb"),
}
INSTALLERS = ("apt-get install -y", "dnf install -y", "pacman -S --needed --noconfirm")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def ensure_environment(extras: str) -> None:
    """Install once per state of the requirements, so that later starts need no network."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}{extras}"
    if PYTHON.exists() and any(path.name.startswith(stamp.name) for path in ENVIRONMENT.iterdir()):
        return
    say(f"Setting slgui up in {ENVIRONMENT}. This needs the internet once, and a few minutes.")
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        try:
            venv.create(ENVIRONMENT, symlinks=os.name != "nt", with_pip=True)
        except (OSError, subprocess.CalledProcessError, SystemExit):
            sys.exit("No environment could be made. On Debian: sudo apt-get install python3-venv")
    options = ("--quiet", "--disable-pip-version-check", "--no-compile")
    install = [str(PYTHON), "-m", "pip", "install", *options]
    # Paths are given relative to the checkout, since pip splits some of them at spaces.
    constraints = CONSTRAINTS.relative_to(ROOT).as_posix()
    if subprocess.run([*install, "-c", constraints, "-e", f".{extras}"], cwd=ROOT).returncode:
        sys.exit("The packages could not be installed; pip's reason is above.")
    point_at_checkout()
    # Instead of pip, which uses one core, and would spend half of the room on packages' own tests.
    folders = [*ENVIRONMENT.glob(SITE), *(ROOT / name for name in ("slgui", "plugins"))]
    compiling = [str(PYTHON), "-m", "compileall", "-qq", "-j0", "-x", UNCOMPILED]
    subprocess.run([*compiling, *map(str, folders)], capture_output=True)
    for old in ENVIRONMENT.glob("installed-*"):
        old.unlink()
    stamp.touch()


def point_at_checkout() -> None:
    """Spell the checkout's folders in ASCII.

    They are written as UTF-8, but Python 3.11 reads them in the system's encoding, which on Windows
    would lose or choke on a folder such as C:/Users/José.
    """
    for path in ENVIRONMENT.glob(f"{SITE}/_*slgui.pth"):
        if not (text := path.read_text(encoding="utf-8")).isascii():
            path.write_text(f"import sys; sys.path += {text.splitlines()!a}\n", encoding="ascii")


def run(*arguments: str, cwd: Path | None = None) -> int:
    """Ctrl+C is left to the child, which may have a cell to switch off before it ends."""
    with subprocess.Popen([str(PYTHON), *arguments], cwd=cwd) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return child.wait()


def install_command(missing: list[str]) -> list[str] | None:
    """The system's command that installs these libraries, if its package manager is known."""
    for place, installer in enumerate(INSTALLERS):
        if shutil.which(installer.split()[0]):
            packages = " ".join(QT_LIBRARIES[name][place] for name in missing).split()
            return [*installer.split(), *dict.fromkeys(packages)]
    return None


def ensure_qt_libraries() -> bool:
    """Install what Qt needs on Linux if that takes no password; else print the command."""
    if sys.platform != "linux":
        return True
    if not (missing := [name for name in QT_LIBRARIES if not find_library(name)]):
        return True
    if (command := install_command(missing)) is None:
        say(f"The window needs these system libraries: {', '.join(f'lib{n}' for n in missing)}")
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    steps = [["apt-get", "update"], command] if command[0] == "apt-get" else [command]
    if not sudo or shutil.which("sudo"):
        say("Installing the system libraries that the window needs.")
        if all(subprocess.run([*sudo, *s], capture_output=True).returncode == 0 for s in steps):
            return True
    say("The window needs some system libraries. Install them with:")
    say("    " + " && ".join(f"sudo {' '.join(step)}" for step in steps))
    return False


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit("slgui needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    ensure_environment("[all,test]" if testing else "")
    if testing:
        ensure_qt_libraries()
        return run("-m", "pytest", "-n", "auto", *arguments[1:], cwd=ROOT)
    if not arguments:
        ready = ensure_qt_libraries()
        if not has_display():
            say("There is no display, so the demo runs here in the terminal.")
            arguments = ["demo"]
        elif not ready:
            return 1
    return run("-P", "-m", "slgui", *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
