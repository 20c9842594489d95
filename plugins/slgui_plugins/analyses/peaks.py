"""Peak potentials and currents above their baselines, E½ and ΔEp."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from slgui.api import Analysis, Curve, Findings, Floats, Handle, InputError, Mark
from slgui_plugins.analyses.filters import prominent_peaks
from slgui_plugins.analyses.sweeps import ADVANCED, Sweep, SweepSettings, line_fit, only, sweep_of

_SIDES = {1: "anodic", -1: "cathodic"}


class PeakSettings(SweepSettings):
    anodic_from: float | None = Field(None, title="Anodic from (V)", json_schema_extra=ADVANCED)
    """The baseline is fitted between two potentials before the peak; drag them on the plot."""
    anodic_to: float | None = Field(None, title="Anodic to (V)", json_schema_extra=ADVANCED)
    """Left empty, it is placed where the wave has not yet begun."""
    cathodic_from: float | None = Field(None, title="Cathodic from (V)", json_schema_extra=ADVANCED)
    """As for the anodic peak."""
    cathodic_to: float | None = Field(None, title="Cathodic to (V)", json_schema_extra=ADVANCED)
    """As for the anodic peak."""


@dataclass(frozen=True)
class Peak:
    sweep: Sweep
    index: int
    x: float
    y: float
    prominence: float

    @property
    def potential(self) -> float:
        return self.sweep.sign * self.x

    @property
    def width(self) -> float:
        """|Ep − Ep/2|, V."""
        base = np.percentile(self.sweep.smooth[: self.index], 25)
        half = self.sweep.crossing((self.y + float(base)) / 2, self.index)
        return max(self.x - (self.sweep.x[0] if half is None else half), self.sweep.step)


class Peaks(Analysis):
    name = "peaks"
    title = "Peaks, E½ and ΔEp"
    help = "Finds the largest peak and its partner, and measures each from its baseline."
    outputs: ClassVar = {
        "peak_current": "A",
        "half_wave_potential": "V",
        "peak_separation": "V",
        "anodic_potential": "V",
        "anodic_current": "A",
        "cathodic_potential": "V",
        "cathodic_current": "A",
        "current_ratio": "",
    }
    settings: PeakSettings

    def analyse(self, curves: Sequence[Curve]) -> Findings:
        curve, notes = only(curves)
        couple = find_couple(curve, self.settings)
        values: dict[str, float] = {}
        marks: list[Mark] = []
        handles: list[Handle] = []
        heights = []
        for peak in couple:
            sweep, side = peak.sweep, _SIDES[peak.sweep.sign]
            ends = self._baseline_ends(peak)
            x = np.linspace(min(*ends, peak.x), max(*ends, peak.x), 40)
            baseline = _baseline(peak, ends, couple[0], np.append(x, peak.x))
            heights.append(peak.y - float(baseline[-1]))
            values[f"{side}_potential"] = peak.potential
            values[f"{side}_current"] = sweep.sign * heights[-1]
            marks += [
                sweep.mark(x, baseline[:-1]),
                sweep.mark([peak.x, peak.x], [baseline[-1], peak.y]),
                sweep.mark([peak.x], [peak.y], f"Ep{side[0]}"),
            ]
            handles += [
                sweep.handle(f"{side}_{end}", at, side)
                for end, at in zip(("from", "to"), ends, strict=True)
            ]
            if 0 < peak.x - max(ends) < 2.5 * peak.width:
                notes.append(f"The {side} baseline is close to its peak: the height is rough.")
        values["peak_current"] = heights[0]
        if len(couple) == 2:
            anodic, cathodic = values["anodic_potential"], values["cathodic_potential"]
            values["half_wave_potential"] = (anodic + cathodic) / 2
            values["peak_separation"] = anodic - cathodic
            if heights[0] > 0:
                values["current_ratio"] = heights[1] / heights[0]
        else:
            notes.append("There is no return peak, so there is no E½ or ΔEp.")
        return Findings(values, marks, handles, notes=notes)

    def _baseline_ends(self, peak: Peak) -> tuple[float, float]:
        # Four half-widths before its peak, a reversible wave has reached 0.1% of its height.
        sweep, side, width = peak.sweep, _SIDES[peak.sweep.sign], peak.width
        first = sweep.x[0] + 0.06 * (peak.x - sweep.x[0])
        start = max(first, peak.x - 8 * width)
        stop = max(peak.x - 4 * width, start + max(0.1 * (peak.x - start), sweep.step))
        return (
            sweep.given(getattr(self.settings, f"{side}_from"), start),
            sweep.given(getattr(self.settings, f"{side}_to"), stop),
        )


def find_couple(curve: Curve, settings: SweepSettings) -> list[Peak]:
    """The most prominent peak and the one that undoes it, in the order they were measured."""
    sweeps = filter(None, (sweep_of(curve, sign, settings) for sign in _SIDES))
    peaks = [peak for sweep in sweeps for peak in _peaks(sweep)]
    if not peaks:
        raise InputError("The curve has no peak. For an S-shaped curve, use the plateau.")
    main = max(peaks, key=lambda peak: peak.prominence)
    # x + x' is Epa − Epc, which is not negative for a couple.
    others = [p for p in peaks if p.sweep is not main.sweep and p.x + main.x > -0.02]
    strongest = max((peak.prominence for peak in others), default=0.0)
    others = [peak for peak in others if peak.prominence >= 0.15 * strongest]
    partner = [min(others, key=lambda peak: peak.x)] if others else []
    return sorted([main, *partner], key=lambda peak: peak.sweep.start)


def _peaks(sweep: Sweep) -> list[Peak]:
    y = sweep.smooth
    least = max(4 * sweep.noise, 0.01 * np.ptp(y))
    peaks = []
    for index, prominence in zip(*prominent_peaks(y, least), strict=True):
        if index < max(2, 0.03 * y.size):
            continue  # The spike of charging at a sweep's start.
        if prominence < 0.05 * (y[index] - y[:index].min()):
            continue  # A bubble on a rising current.
        # The top of the parabola through the highest point and its neighbours.
        left, top, right = y[index - 1 : index + 2]
        shift = (left - right) / (2 * (left - 2 * top + right) or np.inf)
        x = sweep.x[index] + shift * (sweep.x[index + 1] - sweep.x[index - 1]) / 2
        height = top - (left - right) * shift / 4
        peaks.append(Peak(sweep, int(index), float(x), float(height), float(prominence)))
    return peaks


def _baseline(peak: Peak, ends: tuple[float, float], forward: Peak, x: Floats) -> Floats:
    """Straight before a first peak. Before a return peak, the first one's t^-½ decay goes on."""
    sweep, tail = peak.sweep, forward.sweep
    half_wave = forward.x - forward.width / 2
    beyond = tail.x[-1] - half_wave

    def shape(at: Floats) -> Floats:
        return at if peak is forward else (beyond + np.maximum(at - sweep.x[0], 0)) ** -0.5

    chosen = sweep.between(*ends)
    chosen[np.argmin(np.abs(sweep.x - ends[0]))] = True
    known, y = shape(sweep.x[chosen]), sweep.y[chosen]
    slope = line_fit(known, y)[0]
    if abs(ends[1] - ends[0]) < peak.width and peak.x - max(ends) < 4 * peak.width:
        # Too short, and too near the wave, to show a slope of its own.
        late = tail.x > max(forward.x, tail.x[-1] - 0.3 * beyond)
        decays = peak is not forward and late.sum() > 2
        slope = -line_fit((tail.x[late] - half_wave) ** -0.5, tail.y[late])[0] if decays else 0.0
    return y.mean() + slope * (shape(x) - known.mean())
