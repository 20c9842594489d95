"""Times reading potentiostat files, beside other readers.

Needs SLGUI_DATA. CURVE_PEERS_PYTHON may name a Python that has galvani, yadg, ixdat, gamry-parser
and zahner_analysis. Times are the least CPU time of several reads, after imports.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path

FILES = [
    "biologic/cv.mpr",
    "biologic/lsv_nesd.mpr",
    "biologic/cv.mpt",
    "gamry/f2ca_cv_100mV.DTA",
    "chi/ferricyanide_cv_100mV.csv",
    "zahner/pt_wire_cv.isc",
    "palmsens/cv_example.pssession",
    "par/example_cv_3.par",
]


def best(read, path):
    times, deadline = [], time.process_time() + 1
    while len(times) < 2 or (len(times) < 30 and time.process_time() < deadline):
        start = time.process_time()
        read(str(path))
        times.append(time.process_time() - start)
    return min(times)


def peer_times(paths):
    import gamry_parser
    import ixdat
    from galvani import BioLogic
    from yadg.extractors import extract
    from zahner_analysis.file_import.isc_import import IscImport

    def by_ixdat(reader):
        return lambda path: ixdat.Measurement.read(path, reader=reader)

    peers = {
        ".mpr": {"galvani": BioLogic.MPRfile, "yadg": lambda p: extract("eclab.mpr", p)},
        ".mpt": {
            "galvani": lambda p: BioLogic.MPTfile(p, encoding="latin-1"),
            "yadg": lambda p: extract("eclab.mpt", p, locale="en_US", encoding="windows-1252"),
            "ixdat": by_ixdat("biologic"),
        },
        ".DTA": {"gamry-parser": lambda p: gamry_parser.GamryParser(p).load()},
        ".csv": {"ixdat": by_ixdat("chi")},
        ".isc": {"zahner_analysis": IscImport},
    }
    found = {path: {} for path in paths}
    for path in paths:
        for name, read in peers.get(Path(path).suffix, {}).items():
            if name != "yadg" or Path(path).stat().st_size < 5e6:  # It would take minutes.
                with suppress(Exception), redirect_stdout(sys.stderr):
                    found[path][name] = best(read, path)
    return found


def lengthened(source, target, marker, times):
    """The same file with its rows repeated."""
    lines = source.read_bytes().splitlines(keepends=True)
    start = max(n for n, line in enumerate(lines[:100]) if marker in line) + 1
    target.write_bytes(b"".join(lines[:start]) + b"".join(lines[start:-10]) * times)
    return target


def reading(data, scratch):
    import slgui

    paths = [str(data / name) for name in FILES]
    paths.append(str(lengthened(data / FILES[2], scratch / "long.mpt", b"Ewe/V", 40)))
    paths.append(str(lengthened(data / FILES[3], scratch / "long.DTA", b"V vs. Ref.", 84)))
    peers = {}
    if python := os.environ.get("CURVE_PEERS_PYTHON"):
        done = subprocess.run([python, __file__, "peers", *paths], capture_output=True, check=True)
        peers = json.loads(done.stdout.splitlines()[-1])
    for path in paths:
        points = sum(curve.current.size for curve in slgui.read_curves(path))
        own = best(slgui.read_curves, path)
        others = ", ".join(
            f"{name} {1e3 * seconds:.2f} ms ({seconds / own:.1f}x)"
            for name, seconds in peers.get(path, {}).items()
        )
        print(f"{Path(path).name:28} {points:7d} points {1e3 * own:8.2f} ms  {others}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["peers"]:
        print(json.dumps(peer_times(sys.argv[2:])))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            reading(Path(os.environ["SLGUI_DATA"]) / "instruments", Path(scratch))
