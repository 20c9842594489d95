"""Uncertainty sampling (Lewis and Gale 1994)."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from slgui.api import Acquisition, Floats, Posterior, Settings, Situation, verdict


class LeastConfidentSettings(Settings):
    balanced: bool = Field(True, title="Weigh rare successes up")
    """Ask where the call is closest, with successes and failures counting alike however rare.
    Without it, ask where the plain chance of a success is nearest to a half."""


class LeastConfident(Acquisition):
    name = "least-confident"
    title = "Least confident"
    help = "Asks where the model is least sure between success and failure, to map the boundary."
    supports: ClassVar[frozenset[str]] = frozenset({"map"})
    settings: LeastConfidentSettings

    def score(self, posterior: Posterior, situation: Situation) -> Floats:
        data = situation.data
        if data.threshold is None:
            return posterior.sd
        if self.settings.balanced:
            success = verdict(posterior, data, situation.available)
        else:
            success = posterior.chance(data.threshold)
        return np.minimum(success, 1 - success)
