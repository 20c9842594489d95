"""The electrochemical cell behind every stand-in: our simulator."""

from functools import lru_cache

import numpy as np

from slgui.app.voltammetry.simulation import simulate_cv

AREA = 0.07
_WARM_UP = {"start": 0.2, "vertex": -0.2, "scan_rate": 1, "cycles": 1}


def randles_sevcik(rate, millimolar=1.0):
    """The reversible peak in A, for D = 1e-5 cm²/s at 25 °C."""
    return 2.6865e5 * AREA * 1e-5**0.5 * millimolar * 1e-6 * rate**0.5


def one_couple(millimolar=1.0):
    return {
        "species": {"O": {"concentration": millimolar}, "R": {}},
        "reaction": [{"equation": "O + e = R", "E0": 0, "k0": 1e4}],
        "electrode": {"area": AREA},
    }


class Cell:
    def __init__(self, contents=one_couple):
        self.contents = contents
        """Gives the mechanism that is in the cell now, less its sweep."""
        # The solver may have to be compiled first, and a driver would take that for silence.
        _simulated(_Key(one_couple() | {"sweep": _WARM_UP}))

    def currents(self, start, vertex, rate, cycles, swept):
        """In A, after so many volts have been swept."""
        sweep = {"start": start, "vertex": vertex, "scan_rate": rate, "cycles": cycles}
        curve = _simulated(_Key(self.contents() | {"sweep": sweep}))
        return np.interp(swept, curve.time * rate, curve.current)


def triangle(start, vertex, swept):
    span = abs(vertex - start)
    return vertex - np.sign(vertex - start) * np.abs(np.asarray(swept) % (2 * span) - span)


class _Key(dict):
    def __hash__(self):
        return hash(repr(self))


@lru_cache(maxsize=256)
def _simulated(mechanism):
    return simulate_cv(dict(mechanism), points=512 * mechanism["sweep"]["cycles"])
