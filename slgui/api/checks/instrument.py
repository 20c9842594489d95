"""The contract of an instrument."""

import math
from collections.abc import Sequence

from slgui.api.instrument import Bench, Instrument, Measurement
from slgui.core.experiment import Experiment

_WORDS = {"manual", "simulated", "repeatable", "one-at-a-time"}


def check(instrument: Instrument) -> None:
    """What can be checked without touching a device. `check_measuring` does the rest."""
    assert instrument.supports <= _WORDS, f"`supports` may hold only {sorted(_WORDS)}"


def check_measuring(
    instrument: Instrument, batch: Sequence[Experiment], bench: Bench
) -> list[Measurement]:
    """Really measure `batch`, so point the instrument at a stand-in. Returns its answers."""
    assert instrument.test_connection(bench), "`test_connection` must say what answered"
    instrument.check(batch, bench)
    lots = [[e] for e in batch] if "one-at-a-time" in instrument.supports else [list(batch)]
    answers = [answer for lot in lots for answer in instrument.measure(lot, bench)]
    assert sorted(a.id for a in answers) == sorted(e.id for e in batch), (
        "each experiment must be answered exactly once"
    )
    objectives = {objective.name for objective in bench.design.measured_objectives}
    for answer in answers:
        assert answer.results or answer.curves or answer.failed or answer.lost, (
            "an answer must hold a result or a curve, or say that the experiment failed"
        )
        assert answer.results.keys() <= objectives, "results must be named after objectives"
        assert all(math.isfinite(r.value) for r in answer.results.values()), (
            "a result that is not known must be left out"
        )
        assert answer.conditions.keys() <= set(bench.design.columns), (
            "conditions must be named after parameters"
        )
    assert isinstance(instrument.switch_off(bench), str), "`switch_off` must also work when idle"
    return answers
