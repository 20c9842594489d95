"""Whole commands from a cold start, at a usual size and a large one, on simulated inputs."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
# Results, candidates, number parameters, curve files, points in one curve.
SIZES = {"usual": (100, 10_000, 10, 20, 2_000), "large": (5_000, 1_000_000, 100, 1_000, 1_000_000)}
TEMPLATES = ROOT / "resources" / "slgui_resources"


def measure(*command):
    """Wall seconds, CPU seconds and peak megabytes."""
    started = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [sys.executable, *command], stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed: {errors.read().decode()}")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def table(rng, rows, numbers):
    x = rng.integers(0, 41, (rows, numbers)) / 4
    ligand = rng.integers(8, size=rows)
    y = np.sin(x[:, 0] / 2) - np.square(x[:, 1:4] - 6).sum(axis=1) / 40 + ligand % 3 / 2
    columns = {f"x{index}": column for index, column in enumerate(x.T)}
    return pd.DataFrame(
        columns | {"ligand": [f"L{i}" for i in ligand], "y": rng.normal(y, 0.1).round(3)}
    )


def curve(path, points):
    time = np.linspace(0, 20, points)
    potential = 0.5 - np.minimum(time, 20 - time) / 10
    current = np.sign(time - 10) * 1e-4 / np.cosh(12 * (potential + 0.03 * np.sign(10 - time))) ** 2
    columns = {"Time (s)": time, "Potential (V)": potential, "Current (A)": current}
    pd.DataFrame(columns).to_csv(path, index=False, float_format="%.7g")


def write_inputs(results, candidates, numbers, files, points):
    rng = np.random.default_rng(7)
    narrow = table(rng, results + 96, 5)
    narrow[:results].to_csv("results.csv", index=False)
    narrow[results:].to_csv("more.csv", index=False)
    table(rng, results, numbers).to_csv("wide.csv", index=False)
    pool = table(rng, candidates, 5)
    pool.loc[100:, "y"] = np.nan
    pool.to_csv("pool.csv", index=False)
    table(rng, min(candidates, 200_000), 5).to_csv("measured.csv", index=False)
    curve("long.csv", points)
    Path("curves").mkdir()
    curve("curves/0.csv", 2000)
    for index in range(1, files):
        Path(f"curves/{index}.csv").write_bytes(Path("curves/0.csv").read_bytes())


def jobs(results, candidates, numbers, files, points):
    stocks = next(TEMPLATES.glob("templates/perovskite*.toml"))
    mechanism = sorted(TEMPLATES.glob("mechanisms/*.toml"))[0]
    yield "list the plugins", "plugins list"
    yield f"new from {results:,} results", "new a.slgui --table results.csv --maximize y"
    yield "export them", "export a.slgui"
    yield "add 96 results", "add a.slgui more.csv"
    yield "suggest 1", "suggest a.slgui"
    yield "suggest 24", "suggest a.slgui -n 24"
    yield "insight", "insight a.slgui"
    yield "report", "report a.slgui --out a.html"
    yield f"new with {numbers} parameters", "new b.slgui --table wide.csv --maximize y"
    yield "suggest 24 there", "suggest b.slgui -n 24"
    yield f"new from {candidates:,} candidates", "new c.slgui --table pool.csv --maximize y"
    yield "suggest 8 of them", "suggest c.slgui -n 8"
    yield "add history", "history c.slgui a.slgui"
    yield "suggest 8 with it", "suggest c.slgui -n 8"
    yield (
        f"back-test {min(candidates, 200_000):,} rows, 2 runs of 100",
        "backtest measured.csv --maximize y --budget 100 --runs 2 --jobs 1 --out study",
    )
    yield "new with stocks", f"new d.slgui --spec {stocks}"
    yield "suggest 96 wells", "suggest d.slgui -n 96"
    yield "write their worklist", "worklist d.slgui --format tecan --out robot"
    yield f"export a curve of {points:,} points", "cv export long.csv"
    yield (
        f"score {files:,} curve files",
        "cv score " + " ".join(f"curves/{i}.csv" for i in range(files)),
    )
    yield f"simulate {points:,} points", f"cv simulate {mechanism} --points {points}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--folder", help="keep the inputs here")
    options = parser.parse_args()
    wall, cpu, _ = min(measure("-c", "import pandas") for _ in range(5))
    print(f"import pandas: {wall:.2f} s ({cpu:.2f} s CPU)")
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.sizes:
            (folder := Path(options.folder or scratch) / size).mkdir(parents=True)
            os.chdir(folder)
            # In a process of its own, or its memory would count towards every command's peak.
            with ProcessPoolExecutor(1) as apart:
                apart.submit(write_inputs, *SIZES[size]).result()
            for name, line in jobs(*SIZES[size]):
                wall, cpu, peak = measure("-m", "slgui", *line.split())
                print(f"{size:6}{name:45}{wall:7.2f} s{cpu:7.2f} s CPU{peak:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
