"""The Tafel slope: potential against the logarithm of the current."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from slgui.api import Analysis, Chart, Curve, Findings, InputError, Mark
from slgui_plugins.analyses.sweeps import (
    ADVANCED,
    Celsius,
    Sweep,
    WaveSettings,
    line_fit,
    only,
    thermal_voltage,
    wave_of,
)


class TafelSettings(WaveSettings):
    fit_from: float | None = Field(None, title="Fit from (V)", json_schema_extra=ADVANCED)
    """Drag the two ends on the plot. Left empty, the straightest decade of current is fitted."""
    fit_to: float | None = Field(None, title="Fit to (V)", json_schema_extra=ADVANCED)
    """The other end of the fit."""
    equilibrium: float | None = Field(None, title="Equilibrium (V)")
    """Needed only for the exchange current."""
    temperature: Celsius = 25.0
    """For the transfer coefficient."""


class Tafel(Analysis):
    name = "tafel"
    title = "Tafel slope"
    help = "Fits how many millivolts raise the current tenfold."
    outputs: ClassVar = {
        "tafel_slope": "mV/dec",
        "transfer_coefficient": "",
        "exchange_current": "A",
        "r_squared": "",
    }
    settings: TafelSettings

    def analyse(self, curves: Sequence[Curve]) -> Findings:
        curve, notes = only(curves)
        settings = self.settings
        sweep = wave_of(curve, settings)
        placed = settings.fit_from is not None and settings.fit_to is not None
        a, b = (0.0, 0.0) if placed else _straightest(sweep)
        ends = np.array([sweep.given(settings.fit_from, a), sweep.given(settings.fit_to, b)])
        flowing = sweep.y > 0
        chosen = sweep.between(*ends) & flowing
        if chosen.sum() < 3:
            raise InputError("Fewer than three points of the wave lie between the ends of the fit.")
        decades = np.log10(sweep.y[chosen])
        slope, intercept, r_squared = line_fit(sweep.x[chosen], decades)
        if slope <= 0:
            raise InputError("The current does not rise between the ends of the fit.")
        if np.ptp(decades) < 0.9:
            notes.append(f"The fit spans only {np.ptp(decades):.1f} decades of current.")
        values = {
            "tafel_slope": 1e3 / slope,
            "transfer_coefficient": np.log(10) * thermal_voltage(settings.temperature) * slope,
            "r_squared": r_squared,
        }
        if settings.equilibrium is not None:
            power = slope * sweep.sign * settings.equilibrium + intercept
            values["exchange_current"] = 10.0 ** min(power, 300)
        x = sweep.x[chosen]
        points = Mark("points", np.log10(sweep.y[flowing]), sweep.sign * sweep.x[flowing])
        line = Mark("line", slope * ends + intercept, sweep.sign * ends)
        return Findings(
            values,
            [sweep.mark(x, 10 ** (slope * x + intercept))],
            [sweep.handle("fit_from", ends[0], "fit"), sweep.handle("fit_to", ends[1], "fit")],
            Chart("log |i / A|", "Potential (V)", [points, line]),
            notes,
        )


def _straightest(sweep: Sweep) -> tuple[float, float]:
    """The ends of the decade over which the slope changes least, noise counted against it."""
    top = int(np.argmax(sweep.smooth))
    least = max(10 * sweep.noise, 1e-7 * sweep.smooth[top], 0.0)
    # Only the final rise: an earlier peak is another process.
    rest = np.minimum.accumulate(sweep.smooth[top::-1])[::-1]
    before = np.flatnonzero((sweep.smooth[: top + 1] > 1.3 * rest) | (sweep.y[: top + 1] <= least))
    rise = slice(before[-1] + 1 if before.size else 0, top + 1)
    x, decades = sweep.x[rise], np.log10(sweep.y[rise])
    if x.size < 6 or np.ptp(decades) < 0.3:
        raise InputError("The current does not rise far enough above the noise for a Tafel slope.")
    span = min(1.0, 0.8 * np.ptp(decades))
    highest = np.maximum.accumulate(decades)
    best = (np.inf, float(x[0]), float(x[-1]))
    for low in np.linspace(highest[0], highest[-1] - span, 40):
        first, last = np.searchsorted(highest, [low, low + span])
        part = slice(max(first - 1, 0), last + 1)
        if np.unique(x[part]).size < 6:
            continue
        place = (x[part] - x[part].mean()) / np.ptp(x[part])
        (bend, _, _), covariance = np.polyfit(place, decades[part], 2, cov=True)
        best = min(best, (abs(bend) + 2 * np.sqrt(covariance[0, 0]), x[part][0], x[part][-1]))
    return best[1], best[2]
