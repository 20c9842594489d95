"""The default acquisition."""

from slgui.api import Acquisition, Floats, Posterior, Situation


class AutoAcquisition(Acquisition):
    name = "auto"
    title = "Automatic"
    help = "The rule that served your goal best in our tests."

    def score(self, posterior: Posterior, situation: Situation) -> Floats:
        if situation.aim == "map":
            return posterior.sd
        if situation.data.threshold is not None:
            return posterior.chance(situation.data.threshold)
        return posterior.mean + 2 * posterior.sd
