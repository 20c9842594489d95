"""The limiting current of an S-shaped wave, and the rate constant that it gives."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from slgui.api import FARADAY, Analysis, Curve, Findings, InputError
from slgui_plugins.analyses.sweeps import (
    ADVANCED,
    Diffusion,
    Electrons,
    Millimolar,
    Sweep,
    WaveSettings,
    area_of,
    line_fit,
    only,
    wave_of,
)


class PlateauSettings(WaveSettings):
    plateau_from: float | None = Field(None, title="Plateau from (V)", json_schema_extra=ADVANCED)
    """Drag the two ends on the plot. Left empty, the flattest stretch after the rise is taken."""
    plateau_to: float | None = Field(None, title="Plateau to (V)", json_schema_extra=ADVANCED)
    """The plateau's other end."""
    catalyst: Millimolar = Field(None, title="Catalyst")
    """With the diffusion coefficient and the area, it gives the turnover frequency."""
    diffusion: Diffusion = None
    """The catalyst's."""
    substrate: Millimolar = Field(None, title="Substrate")
    """Gives the second-order rate constant."""
    electrons: Electrons = 1
    """Taken from the electrode per turnover."""


class Plateau(Analysis):
    name = "plateau"
    title = "Plateau"
    help = "Measures the limiting current and half-wave potential of an S-shaped wave."
    outputs: ClassVar = {
        "plateau_current": "A",
        "half_wave_potential": "V",
        "tilt": "%",
        "turnover_frequency": "1/s",
        "rate_constant": "1/(M s)",
    }
    settings: PlateauSettings

    def analyse(self, curves: Sequence[Curve]) -> Findings:
        curve, notes = only(curves)
        settings = self.settings
        sweep = wave_of(curve, settings)
        floor = sweep.floor
        a, b = _flattest(sweep, floor)
        ends = sweep.given(settings.plateau_from, a), sweep.given(settings.plateau_to, b)
        chosen = sweep.between(*ends)
        if chosen.sum() < 2 or (height := float(sweep.y[chosen].mean()) - floor) <= 0:
            raise InputError("No part of the wave lies between the plateau's ends.")
        tilt = 100 * abs(line_fit(sweep.x[chosen], sweep.y[chosen])[0]) * 0.05 / height
        values = {"plateau_current": height, "tilt": tilt}
        marks = [sweep.mark(ends, [floor + height] * 2), sweep.mark(sweep.x[[0, -1]], [floor] * 2)]
        stop = int(np.argmax(chosen))
        if (half := sweep.crossing(floor + height / 2, stop)) is not None:
            values["half_wave_potential"] = sweep.sign * half
            marks.append(sweep.mark([half], [floor + height / 2], "E½"))
        peaked = sweep.smooth[: stop + 1].max() - floor > 1.1 * height + 3 * sweep.noise
        if peaked or tilt > 5:
            notes.append("The wave has no true plateau, so it gives no rate constant.")
        elif settings.catalyst and settings.diffusion:
            # i = nFAc√(Dk), with c in mol/cm³.
            charge = settings.electrons * FARADAY * area_of(curve) * settings.catalyst * 1e-6
            values["turnover_frequency"] = (height / charge) ** 2 / settings.diffusion
            if settings.substrate:
                values["rate_constant"] = values["turnover_frequency"] / (settings.substrate * 1e-3)
        handles = [
            sweep.handle(f"plateau_{end}", at, "plateau")
            for end, at in zip(("from", "to"), ends, strict=True)
        ]
        return Findings(values, marks, handles, notes=notes)


def _flattest(sweep: Sweep, floor: float) -> tuple[float, float]:
    y = sweep.smooth - floor
    if y.max() < 8 * sweep.noise:
        raise InputError("No wave rises out of the noise.")
    width = int(np.clip(0.1 / sweep.step, 2, max(y.size // 5, 2)))
    windows = np.lib.stride_tricks.sliding_window_view(y, width + 1)
    level = windows.mean(axis=1)
    if level.max() <= 0:
        raise InputError("No wave rises out of the noise.")
    high = np.flatnonzero(level > 0.1 * level.max())
    first = high[np.argmin(np.ptp(windows[high], axis=1) / level[high])]
    return float(sweep.x[first]), float(sweep.x[first + width])
