"""Simulators: from a mechanism to its voltammograms."""

from abc import abstractmethod
from collections.abc import Mapping

import numpy as np

from slgui.api.component import Component
from slgui.core.curve import Curve
from slgui.core.errors import SlguiError
from slgui.core.mechanism import Mechanism, Quantity, Step, Sweep
from slgui.core.progress import Progress
from slgui.core.value import Floats

__all__ = ["Mechanism", "Quantity", "Simulator", "SolverError", "Step", "Sweep"]


class SolverError(SlguiError):
    """A simulation found no solution that can be trusted."""


class Simulator(Component):
    kind = "simulator"

    @abstractmethod
    def currents(
        self, mechanism: Mechanism, swept: Floats, changes: Mapping[str, Floats], progress: Progress
    ) -> Floats:
        """(n, points) currents in A, anodic positive, for n variants of a mechanism.

        `swept` holds the volts swept so far at each point, ascending. `changes` holds n valid
        values for some of `mechanism.quantities`; with none, n is 1. A variant's currents do not
        depend on the other variants. A solve that fails raises `SolverError`.
        """

    def curves(
        self,
        mechanism: Mechanism,
        points: int,
        changes: Mapping[str, Floats] | None = None,
        progress: Progress | None = None,
    ) -> list[Curve]:
        """A curve for each variant, after checking the values of `changes`."""
        changes = {
            member: np.asarray(values, dtype=float)
            for name, values in (changes or {}).items()
            for member in mechanism.members(name)
        }
        for extreme in (np.min, np.max) if changes else ():
            mechanism.with_values({name: extreme(values) for name, values in changes.items()})
        sweep = mechanism.sweep
        swept = sweep.samples(points)
        currents = self.currents(mechanism, swept, changes, progress or Progress())
        potential = np.interp(swept, *sweep.corners())
        cycle = sweep.cycle(swept)
        rates = np.broadcast_to(changes.get("scan_rate", sweep.scan_rate), len(currents))
        name = f"{mechanism.name} (simulated)" if mechanism.name else "Simulated"
        times = {rate: swept / rate for rate in set(rates.tolist())}
        return [
            Curve(times[rate], potential, current, cycle, name, "CV", rate, simulated=True)
            for rate, current in zip(rates.tolist(), currents, strict=True)
        ]
