"""The contract of a curve reader."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from slgui.api.reader import Reader
from slgui.core.curve import Curve
from slgui.core.errors import InputError

_FOREIGN = (b"", b"\0" * 4000, b"%PDF-1.7\n", b"id,yield\n1,85\n2,91\n", bytes(range(256)) * 20)


def check(reader: Reader, samples: Sequence[bytes] = (), rounds: int = 30) -> None:
    """With `samples` of its format, the reader is also given them cut short and damaged."""
    for data in _FOREIGN:
        assert not reader.recognises(data), f"it claims a file of another kind: {data[:20]!r}"
    random = np.random.default_rng(0)
    for sample in samples:
        assert reader.recognises(sample), "it does not recognise its own sample"
        _check_curves(reader.read(sample))
        for _ in range(rounds):
            _check_damaged(reader, sample[: random.integers(len(sample))])
            # Headers are small and matter most, so early places are the likelier.
            places = (len(sample) ** random.random(4)).astype(int) - 1
            damaged = np.frombuffer(sample, np.uint8).copy()
            damaged[places] = random.integers(256, size=4)
            _check_damaged(reader, damaged.tobytes())
            start, stop = sorted(places[:2])
            _check_damaged(reader, sample[:start] + sample[stop:])


def _check_damaged(reader: Reader, data: bytes) -> None:
    """Curves or an `InputError`; any other error is let through."""
    with suppress(InputError), np.errstate(all="ignore"):
        if reader.recognises(data):
            _check_curves(reader.read(data))


def _check_curves(curves: Sequence[Curve]) -> None:
    assert curves, "a file without curves must raise InputError"
    for curve in curves:
        shapes = {x.shape for x in (curve.time, curve.potential, curve.current, curve.cycle)}
        assert shapes == {(curve.potential.size,)}, "a curve's arrays must be equally long"
        assert curve.potential.size, "a curve must have points"
        assert np.isfinite(curve.potential + curve.current).all(), "points must be finite"
        assert curve.cycle.dtype.kind in "iu" and curve.cycle.min() >= 1, "cycles count from 1"
