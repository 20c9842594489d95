"""How soon the window paints, and the longest that its event loop is ever held.

    python benchmarks/window.py [paint] [stalls]

It needs a display; `xvfb-run -a` will do. A stall is the gap between two ticks of a 2 ms timer. It
is given as wall time, which other programs' load lengthens, as the CPU time of the window's own
thread, and as that of all slgui's threads, which on an idle machine is an upper bound.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

PAGES = (
    "design",
    "worklist",
    "results",
    "progress",
    "model",
    "curves",
    "history",
    "instrument",
    "log",
)
BARE = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
class Window(QMainWindow):
    def paintEvent(self, event):
        QTimer.singleShot(0, lambda: (os.write(1, b"."), os._exit(0)))
application = QApplication([])
window = Window()
window.resize(1360, 720)
window.show()
application.exec()
"""
SLGUI = """
import os
from slgui.__main__ import main
from slgui.gui import launch
launch._after_first_paint = lambda *_: (os.write(1, b"."), os._exit(0))
main()
"""


def seconds_to_paint(script: str) -> float:
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        if not child.stdout or child.stdout.read(1) != b".":
            raise SystemExit("The window did not open.")
        return time.perf_counter() - started


def paint(runs: int = 11) -> None:
    pairs = [(seconds_to_paint(BARE), seconds_to_paint(SLGUI)) for _ in range(runs)]
    bare, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"First paint: bare Qt {bare:.3f} s, slgui {ours:.3f} s, {ours / bare:.2f} times")


def filled_campaign(path: Path, parameters: int, results: int, model: str = "auto") -> Path:
    import numpy as np

    from slgui import Campaign
    from slgui.core.experiment import Experiment, Result

    names = [f"x{number}" for number in range(parameters)]
    numbers = [{"name": name, "kind": "number", "min": 0, "max": 9, "step": 1} for name in names]
    spec = {"parameter": numbers, "objective": [{"name": "y", "goal": "maximize"}], "model": model}
    rows = np.random.default_rng(0).integers(0, 10, (results, parameters)).astype(float)
    done = [
        Experiment("", dict(zip(names, row, strict=True)), "measured", {"y": Result(value)})
        for row, value in zip(
            rows.tolist(), np.sin(rows[:, :4] / 3).sum(axis=1).tolist(), strict=True
        )
    ]
    return Campaign.create(path, spec, experiments=done).path


def stalls(folder: Path) -> None:
    from slgui.gui import launch

    window = launch.start()

    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from slgui.gui import navigation, tasks
    from slgui.gui.theme import theme
    from slgui.gui.tools import TOOLS

    def watch(title: str, action) -> None:
        loop, ticks, quiet = QEventLoop(), [], 0

        def tick() -> None:
            nonlocal quiet
            ticks.append((time.perf_counter(), time.thread_time(), time.process_time()))
            quiet = 0 if tasks.working() else quiet + 1
            if quiet > 50:
                loop.quit()

        timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        tick()
        QTimer.singleShot(0, action)
        loop.exec()
        timer.stop()
        gaps = (max(b[i] - a[i] for a, b in pairwise(ticks)) for i in range(3))
        took = ticks[-1][0] - ticks[0][0]
        print(f"{title:<56}{took:6.1f} s", *(f"{1000 * gap:6.0f} ms" for gap in gaps), flush=True)

    print(f"{'':<56}    took      wall   own CPU   all CPU")
    QTimer.singleShot(0, (first := QEventLoop()).quit)
    first.exec()
    watch("warming up after the first paint", lambda: None)
    watch("the wizard opens", navigation.new_campaign)
    watch("the design editor opens", lambda: window.current.from_scratch())
    watch("the demo runs 100 experiments, plotted live", lambda: navigation.open_panel("demo"))
    for page in PAGES:
        watch(f"the demo's {page} page", partial(window.current.go_to, page))
    for name, tool in TOOLS.items():
        watch(f"{tool.title} opens", partial(navigation.open_panel, name))
    for name in ("index", "tutorial", "components"):
        watch(f"the manual opens {name}", partial(navigation.open_help, name))
    navigation.open_panel("simulator")
    watch("the theme changes, with all that open", partial(theme.apply, "dark"))
    rows = (
        f"{n % 50},{n // 50 % 40},L{n // 2000},{'' if n % 997 else n % 89}" for n in range(200_000)
    )
    (sheet := folder / "large.csv").write_text("\n".join(["a,b,ligand,yield", *rows]), "utf-8")
    watch("a sheet of 200,000 rows is dropped", partial(window.open_files, [sheet]))
    watch("its campaign is created, and plans 8", window.current.create_campaign)
    for parameters, results, model in (
        (12, 500, "random-forest"),
        (12, 5000, "auto"),
        (100, 200, "auto"),
    ):
        size = f"{parameters} parameters, {results} results"
        path = filled_campaign(folder / f"{size} {model}.slgui", parameters, results, model)
        watch(f"{size}: opens", partial(navigation.open_campaign, path))
        watch(f"{size}: {model} plans 24", partial(window.current.suggest, 24))
        for page in PAGES if model == "auto" else ():
            watch(f"{size}: {page} page", partial(window.current.go_to, page))
    tasks.shut_down()


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["paint", "stalls"]
    with tempfile.TemporaryDirectory() as home:
        os.environ["SLGUI_HOME"] = home
        if "paint" in wanted:
            paint()
        if "stalls" in wanted:
            stalls(Path(home))
