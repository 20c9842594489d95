"""A person at the bench."""

from collections.abc import Iterator, Sequence

from slgui.api import Bench, Experiment, Instrument, Measurement


class ByHand(Instrument):
    name = "by-hand"
    title = "By hand"
    help = "You run the experiments, then type, paste or import the results."
    supports = frozenset({"manual"})

    def measure(self, batch: Sequence[Experiment], bench: Bench) -> Iterator[Measurement]:
        return iter(())
