"""Times reading potentiostat files, beside other readers, and the inspector's longest stall.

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


def window(data, scratch):
    import numpy as np
    from PySide6.QtCore import QEventLoop, QTimer

    from slgui.gui.launch import start

    os.environ["SLGUI_HOME"] = str(scratch / "home")
    (folder := scratch / "many").mkdir()
    for number in range(1000):
        (folder / f"{number}.DTA").write_bytes((data / "gamry/cv.DTA").read_bytes())
    potential = 2 * np.abs(np.linspace(-0.5, 0.5, 1_000_000)) - 0.5
    current = np.tanh(potential / 0.05) + np.random.default_rng(0).normal(0, 0.02, potential.size)
    rows = np.column_stack([np.arange(potential.size) * 2e-5, potential, 1e-5 * current])
    np.savetxt(
        scratch / "long.csv", rows, "%.6e", ",", header="time,potential,current", comments=""
    )
    main = start()
    main.resize(1366, 768)

    def timed(title, action):
        from slgui.gui.tasks import TaskBar

        loop, timer, began = QEventLoop(), QTimer(interval=2), time.perf_counter()
        ticks, idle = [(began, time.process_time())], []

        def tick():
            ticks.append((time.perf_counter(), time.process_time()))
            if any(bar.busy for bar in main.findChildren(TaskBar)):
                idle.clear()
                return
            idle.append(ticks[-1][0])
            if idle[-1] - idle[0] > 0.3:
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        action()
        loop.exec()
        wall, own = 1e3 * np.diff(ticks, axis=0).max(axis=0)
        if title:
            print(
                f"{title:28} {idle[0] - began:5.2f} s, longest stall {wall:.0f} ms ({own:.0f} CPU)"
            )

    timed("", lambda: main.open_files([data / "gamry/cv.DTA"]))
    panel = main.current
    inspector = panel.inspector
    timed("open 1,000 files", lambda: panel.open_files([folder]))
    timed("overlay them", inspector.list.selectAll)
    timed("rank them", lambda: inspector.tabs.setCurrentIndex(1))
    inspector.tabs.setCurrentIndex(0)
    timed("open a million points", lambda: panel.open_files([scratch / "long.csv"]))
    timed("zoom in on them", lambda: inspector.view.plot.item.setXRange(0, 0.01))
    timed("zoom out", inspector.view.plot.item.enableAutoRange)


if __name__ == "__main__":
    if sys.argv[1:2] == ["peers"]:
        print(json.dumps(peer_times(sys.argv[2:])))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            part = window if sys.argv[1:] == ["window"] else reading
            part(Path(os.environ["SLGUI_DATA"]) / "instruments", Path(scratch))
