"""The contract of a simulator."""

import numpy as np

from slgui.api.simulator import Simulator
from slgui.core.mechanism import Mechanism

_REVERSIBLE = {
    "species": {"O": {"concentration": 1}, "R": {}},
    "reaction": [{"equation": "O + e = R", "E0": 0, "k0": 1e4}],
    "sweep": {"start": 0.4, "vertex": -0.4, "scan_rate": 0.1},
}
_PEAK = -2.6865e-4
"""A, by the Randles-Ševčík equation."""


def check(simulator: Simulator) -> None:
    mechanism = Mechanism.parse(_REVERSIBLE)
    (alone,) = simulator.curves(mechanism, 800)
    assert alone.current.shape == (800,), "there must be a current for each point"
    assert abs(alone.current.min() / _PEAK - 1) < 0.01, (
        "a reversible reduction must peak at the Randles-Ševčík current, in A and negative"
    )
    fast, slow = simulator.curves(mechanism, 800, {"scan_rate": np.array([0.4, 0.1])})
    assert abs(fast.current.min() / _PEAK - 2) < 0.02, "each variant must use its own values"
    assert np.allclose(slow.current, alone.current, rtol=0, atol=1e-6 * -_PEAK), (
        "a variant must not depend on the others"
    )
