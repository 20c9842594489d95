"""From a belief to a call of success or failure, when both kinds of mistake count alike."""

from slgui.api.model import Dataset, Posterior
from slgui.core.errors import InputError
from slgui.core.value import Floats, Mask

__all__ = ["verdict"]


def verdict(posterior: Posterior, data: Dataset, untried: Mask) -> Floats:
    """(m,) the probability of the class "success"; above 0.5, a candidate is called one.

    Classifiers give their own. A model of the true chance has its odds divided by those of the
    success rate that it expects, which is the call that maximises the balanced classification
    rate; `untried` are the candidates with no result in `data`.
    """
    if data.threshold is None:
        raise InputError("Telling successes from failures needs one objective with goal 'success'.")
    if (vote := posterior.vote(data.threshold)) is not None:
        return vote
    chance = posterior.chance(data.threshold).clip(1e-12, 1 - 1e-12)
    successes = chance[untried].sum() + (data.y >= data.threshold).sum()
    rate = min(max(successes / (untried.sum() + len(data.y)), 1e-12), 1 - 1e-12)
    return chance * (1 - rate) / (chance * (1 - rate) + (1 - chance) * rate)
