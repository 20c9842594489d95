"""Times cvsim, ElectroKitty and softpotato on one reference curve. simulator.py runs this with the
Python that VOLTAMMETRY_PYTHON names, in which those three are installed and slgui need not be.

Each peer climbs a ladder of resolutions, and the quickest rung that is accurate enough counts.
"""

import json
import sys
import time
import tomllib
from pathlib import Path

import numpy as np

KELVIN = 298.2
F = 96485.33212
MOST_SECONDS = 1.5


def cvsim(table, millivolts):
    from cvsim import mechanisms

    (transfer, *steps), sweep = table["reaction"], table["sweep"]
    o, r = list(table["species"].values())[:2]
    shared = (sweep["start"], sweep["vertex"], transfer["E0"], sweep["scan_rate"])
    shared += (o["concentration"], o["diffusion"], r["diffusion"])
    radius = 10 * np.sqrt(table["electrode"]["area"] / np.pi)
    cell = {"step_size": millivolts, "disk_radius": radius, "temperature": KELVIN}
    kinetics = (transfer["alpha"], transfer["k0"])
    if steps:
        # Its rate constants act per time step.
        per_step = steps[0]["kf"] * millivolts / 1000 / sweep["scan_rate"]
        scheme = mechanisms.E_qC(*shared, *kinetics, per_step, 1e-12, **cell)
    elif transfer["k0"] > 100:
        scheme = mechanisms.E_rev(*shared, **cell)
    else:
        scheme = mechanisms.E_q(*shared, *kinetics, **cell)
    current = scheme.simulate()[1]
    return (np.arange(len(current)) + 1) * millivolts / 1000 / sweep["scan_rate"], current


def electrokitty(table, millivolts, nodes, first):
    from electrokitty import ElectroKitty

    (transfer, *steps), sweep = table["reaction"], table["sweep"]
    lines = ["E(1):" + transfer["equation"].replace(" + e", "")]
    lines += ["C:" + step["equation"].replace("->", ">") for step in steps]
    kitty = ElectroKitty("\n".join(lines).replace(" ", ""))
    points = round(2000 * abs(sweep["vertex"] - sweep["start"]) / millivolts) + 1
    kitty.V_potential(sweep["start"], sweep["vertex"], sweep["scan_rate"], 0, 0, points)
    constants = [[transfer["alpha"], transfer["k0"] / 100, transfer["E0"]]]
    constants += [
        [step["kf"] / 1000 ** step["equation"].split("->")[0].count("+")] for step in steps
    ]
    species = table["species"].values()
    kitty.create_simulation(
        constants,
        [KELVIN, 0, 0, table["electrode"]["area"] / 1e4],
        [one["diffusion"] / 1e4 for one in species],
        [],
        [first, nodes, 1e-6, 0],
        [[], [one["concentration"] for one in species]],
    )
    _, current, times = kitty.simulate()
    return times, np.asarray(current)


def softpotato(table, millivolts, nodes):
    """It has no electrode kinetics, but a Nernstian surface is a boundary value."""
    from softpotato.solver import CrankNicolson, DiffusionProblem, DirichletBC

    sweep, d = table["sweep"], table["species"]["O"]["diffusion"]
    half = abs(sweep["vertex"] - sweep["start"]) / sweep["scan_rate"]

    def surface(t):
        potential = sweep["vertex"] + sweep["scan_rate"] * abs(t - half)
        return 1 / (1 + np.exp(-F * potential / (8.314462618 * KELVIN)))

    problem = DiffusionProblem(
        grid=np.linspace(0, 4 * np.sqrt(2 * half * d), nodes),
        diffusivity={"c": d},
        boundary_conditions={"c": (DirichletBC(surface), DirichletBC(1.0))},
        initial_conditions={"c": 1.0},
    )
    solver = CrankNicolson(dt=millivolts / 1000 / sweep["scan_rate"])
    result = solver.solve(problem, t_span=(0.0, 2 * half))
    return result.t, F * 1e-6 * result.fluxes["c"]


def ladders(table):
    steps = (10, 8, 5, 4, 2, 1, 0.5, 0.25, 0.125, 0.0625)
    if "A" not in table["species"]:
        yield cvsim, [[(step,) for step in steps]]
    grids = ((10, 1e-3), (15, 1e-3), (15, 1e-4), (25, 1e-3))
    yield electrokitty, [[(step, *grid) for step in steps] for grid in grids]
    if len(table["reaction"]) == 1 and table["reaction"][0]["k0"] > 100:
        yield softpotato, [[(step, nodes) for step in steps[:6]] for nodes in (400, 800, 1600)]


def attempt(peer, table, rung, reference):
    start = time.process_time()
    times, current = peer(table, *rung)
    seconds = time.process_time() - start
    ours = np.interp(reference[:, 0], times, current)
    # Sign conventions differ.
    error = min(np.abs(sign * ours - reference[:, 2]).max() for sign in (1, -1))
    return seconds, float(np.nan_to_num(error / np.abs(reference[:, 2]).max(), nan=9))


def best(peer, table, climbs, reference, tolerance):
    """The quickest rung within the tolerance, or else the most accurate."""
    tried = []
    for ladder in climbs:
        before = np.inf
        for rung in ladder:
            seconds, error = attempt(peer, table, rung, reference)
            tried.append((max(error, tolerance), seconds, error, rung))
            if error <= tolerance or seconds > MOST_SECONDS / 2 or error > 0.95 * before:
                break
            before = error
    *_, error, rung = min(tried)
    seconds = min(attempt(peer, table, rung, reference)[0] for _ in range(3))
    return {"seconds": seconds, "error": error, "settings": rung}


if __name__ == "__main__":
    path, tolerance = Path(sys.argv[1]), float(sys.argv[2])
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    reference = np.loadtxt(path.with_suffix(".csv"), delimiter=",", skiprows=1)
    found = {
        p.__name__: best(p, table, climbs, reference, tolerance) for p, climbs in ladders(table)
    }
    print(json.dumps(found))
