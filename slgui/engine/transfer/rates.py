"""Success rates as Beta posteriors, and how two of them compare."""

from dataclasses import dataclass

import numpy as np

from slgui.core.errors import InputError
from slgui.core.value import Floats

MAX_TRIALS = 10**6


@dataclass(frozen=True)
class SuccessRate:
    """m successes in n experiments: from a flat prior, the rate is Beta(m + 1, n − m + 1)."""

    successes: int
    trials: int

    def __post_init__(self) -> None:
        if not 0 <= self.successes <= self.trials <= MAX_TRIALS:
            raise InputError(
                f"There cannot be {self.successes} successes in {self.trials} experiments."
                if self.trials <= MAX_TRIALS
                else f"A rate can be of at most {MAX_TRIALS:,} experiments."
            )

    @property
    def shape(self) -> tuple[int, int]:
        return self.successes + 1, self.trials - self.successes + 1

    @property
    def mean(self) -> float:
        return (self.successes + 1) / (self.trials + 2)

    def interval(self, share: float = 0.95) -> tuple[float, float]:
        from scipy.special import betaincinv

        low, high = betaincinv(*self.shape, [(1 - share) / 2, (1 + share) / 2])
        return float(low), float(high)

    def density(self, rates: Floats) -> Floats:
        from scipy.special import betaln, xlog1py, xlogy

        a, b = self.shape
        return np.exp(xlogy(a - 1, rates) + xlog1py(b - 1, -rates) - betaln(a, b))

    def beats(self, other: "SuccessRate") -> float:
        """The probability that this rate is the higher one.

        With whole shapes, P(rate > x) is a finite binomial sum, whose mean over `other` is exact.
        """
        from scipy.special import betaln

        (a, b), (c, d) = self.shape, other.shape
        i = np.arange(a)
        terms = betaln(c + i, b + d) - np.log(b + i) - betaln(1 + i, b) - betaln(c, d)
        return min(1.0, float(np.exp(terms).sum()))
