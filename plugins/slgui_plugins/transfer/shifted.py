"""A belief about what the history leaves unexplained, added to what it explains."""

from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np

from slgui.api import Floats, Ints, Posterior


class Shifted(Posterior):
    """`rest` plus a known function, which is `shift` at the candidates and `shift_at` anywhere."""

    def __init__(
        self, rest: Posterior, shift: Floats, shift_at: Callable[[Floats], Floats]
    ) -> None:
        self._shift, self._shift_at = shift, shift_at
        self.candidates, self.noise = rest.candidates, rest.noise
        self._adopt(rest)

    def _adopt(self, rest: Posterior) -> None:
        self._rest, self.mean, self.sd = rest, rest.mean + self._shift, rest.sd

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        mean, sd = self._rest.predict(x)
        return mean + self._shift_at(x), sd

    def covariance(self, rows: Ints) -> Floats | None:
        return self._rest.covariance(rows)

    def assume(self, index: int, value: float | None = None) -> Self:
        after = copy(self)
        after._adopt(
            self._rest.assume(index, None if value is None else value - self._shift[index])
        )
        return after

    def sample(self, rng: np.random.Generator, count: int) -> Floats:
        return self._rest.sample(rng, count) + self._shift
