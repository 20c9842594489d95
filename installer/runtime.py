"""Lays out a real Python with slgui in it, for any system. A frozen one could take no plugins."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = "3.11"


@dataclass(frozen=True)
class System:
    name: str
    conda: str
    wheels: str
    """The platform, as uv names it."""
    site: str


_POSIX_SITE = f"lib/python{PYTHON}/site-packages"
SYSTEMS = {
    "windows": System("windows-x64", "win-64", "x86_64-pc-windows-msvc", "Lib/site-packages"),
    "linux": System("linux-x64", "linux-64", "x86_64-manylinux_2_34", _POSIX_SITE),
    "macos": System("macos-arm64", "osx-arm64", "aarch64-apple-darwin", _POSIX_SITE),
}

# What running slgui does not need. readline and the linker are also under the GPL.
_UNUSED = """
    include libs Tools Scripts compiler_compat *-conda-linux-gnu share/man share/doc share/info
    share/readline share/terminfo lib/terminfo Library/include Library/lib *.pdb DLLs/*.pdb
    Library/bin/*.pdb lib/*.a lib/tcl* lib/tk* lib/libtcl* lib/libtk* lib/libreadline*
    lib/libhistory* lib/python*/lib-dynload/readline* bin/*-linux-gnu-* Lib/test Lib/idlelib
    lib/python*/test lib/python*/idlelib conda-meta
"""
_UNUSED_IN_SITE = """
    bin PySide6/qml PySide6/translations PySide6/include PySide6/typesystems PySide6/metatypes
    PySide6/Qt/qml PySide6/Qt/translations PySide6/Qt/metatypes PySide6/Qt/libexec PySide6/*.exe
    PySide6/*Qml* PySide6/*Quick* PySide6/*Designer* PySide6/Qt/lib/*Qml* PySide6/Qt/lib/*Quick*
    PySide6/Qt/lib/*Designer* PySide6/*.pyi pyqtgraph/examples pandas/tests numba/tests
    scipy/**/tests sklearn/**/tests numpy/*/tests matplotlib/tests
"""


def run(*command: object) -> None:
    if not shutil.which(program := str(command[0])):
        sys.exit(f"The build needs {program}. See docs/install.md.")
    subprocess.run(list(map(str, command)), check=True, cwd=ROOT)


def lay_out(system: System, folder: Path, extras: str) -> None:
    """conda-forge's Python in `folder`, with the pinned wheels and slgui's own."""
    channel = ("--override-channels", "--channel", "conda-forge")
    run(
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--always-copy",
        "--prefix",
        folder,
        "--platform",
        system.conda,
        *channel,
        f"python={PYTHON}",
    )
    # conda's pip lands in this system's folder, not the target's; all packages come as wheels.
    _remove(folder, f"{_POSIX_SITE} {system.site}")
    if system.site != _POSIX_SITE:
        _remove(folder, f"bin lib/python{PYTHON}")
    uv = (sys.executable, "-m", "uv")
    run(*uv, "build", "--quiet", "--wheel", "--out-dir", wheels := folder.parent / "wheel")
    (wheel,) = wheels.glob("*.whl")
    # uv, unlike pip, judges a dependency's conditions by the target system, not by this one.
    run(
        *(*uv, "pip", "install", "--quiet", "--link-mode", "copy", "--only-binary", ":all:"),
        *("--python-platform", system.wheels, "--python-version", PYTHON),
        *("--target", folder / system.site, "--constraint", "installer/constraints.txt"),
        f"{wheel}[{extras}]",
    )
    shutil.rmtree(wheels)
    _remove(folder, _UNUSED)
    _remove(folder / system.site, _UNUSED_IN_SITE + " *.dist-info/direct_url.json")


def _remove(folder: Path, patterns: str) -> None:
    for path in [path for pattern in patterns.split() for path in folder.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
