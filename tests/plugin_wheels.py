"""Wheels written on the spot, so that installing is tested with no network and no build."""

import zipfile

INSTRUMENT = """
from slgui.api import Instrument, Measurement, Result, hookimpl
SLGUI_API = 1
class Constant(Instrument):
    name, title, help = "{name}", "Constant", "Always gives the same."
    supports = frozenset({{"simulated"}})
    def measure(self, batch, bench):
        yield from (Measurement(e.id, {{"y": Result({value})}}) for e in batch)
@hookimpl
def slgui_components():
    return [Constant]
"""


def instrument(name, value=1):
    return INSTRUMENT.format(name=name, value=value)


def wheel(folder, name, code=None, version="1.0", requires=(), plugin=True, more="", files=None):
    """By default a plugin with one instrument of the same name."""
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}{more}"
    content = {
        f"{module}/__init__.py": code or (instrument(name) if plugin else ""),
        f"{info}/METADATA": metadata,
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        **({f"{info}/entry_points.txt": f"[slgui]\n{name} = {module}\n"} if plugin else {}),
        **(files or {}),
    }
    content[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*content, f"{info}/RECORD"])
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{module}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for member, text in content.items():
            archive.writestr(member, text)
    return path
