"""Simulated tasks: a yield that peaks at one temperature and concentration."""

import numpy as np
import pandas as pd

SPEC = {
    "name": "New",
    "parameter": [
        {"name": "temperature", "kind": "number", "unit": "°C", "min": 20, "max": 120, "step": 5},
        {"name": "conc", "kind": "number", "unit": "M", "min": 0.1, "max": 1.0, "step": 0.1},
        {"name": "base", "kind": "choice", "values": ["KOAc", "CsOAc"]},
    ],
    "objective": [{"name": "yield", "unit": "%", "goal": "maximize"}],
}
GRADED = SPEC | {"objective": [{"name": "score", "goal": "success", "grades": [1, 2, 3, 4]}]}


def yields(table, peak=90):
    away = ((table["temperature"] - peak) / 30) ** 2 + ((table["conc"] - 0.4) / 0.35) ** 2
    return (90 * np.exp(-away) * np.where(table["base"] == "CsOAc", 1, 0.8)).round(1)


def scores(table, peak=90):
    return 1 + np.digitize(yields(table, peak), [8, 25, 50])


def screen(rows=50, peak=90, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "temperature": rng.uniform(20, 120, rows).round(1),
            "conc": rng.uniform(0.1, 1, rows).round(2),
            "base": rng.choice(["KOAc", "CsOAc"], rows),
        }
    )
    return table.assign(**{"yield": yields(table, peak)})


def amines(peaks=(80, 85, 90, 95), rows=40):
    """Several tasks in one table, with a graded score and a descriptor."""
    parts = []
    for seed, peak in enumerate(peaks):
        table = screen(rows, peak, seed).drop(columns="yield")
        parts.append(table.assign(amine=f"A{peak}", mass=peak + 20.0, score=scores(table, peak)))
    return pd.concat(parts, ignore_index=True)
