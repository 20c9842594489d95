"""Builds planners from designs, and a campaign's evidence from its record."""

from collections.abc import Iterator, MutableMapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from slgui.api import Acquisition, Feature, Model
from slgui.core.design import Design
from slgui.core.errors import InputError
from slgui.engine.candidates.listing import Size, size
from slgui.engine.encoding import Encoding
from slgui.engine.evidence import Evidence, conditions_table
from slgui.engine.planner import Planner
from slgui.plugin_host.registry import registry
from slgui.storage.record import Change, Record

__all__ = ["Kept", "Size", "encoding_of", "evidence_of", "make_planner", "size"]

MAX_RESULTS = 20_000


def make_planner(design: Design, features: tuple[Feature, ...], seed: int | None = None) -> Planner:
    """With the design's model and acquisition, and its seed unless another is given."""
    make_model = partial(registry().make, Model, design.model)
    acquisition = registry().make(Acquisition, design.acquisition)
    return Planner(design, features, make_model, acquisition, seed)


def encoding_of(record: Record, *tables: pd.DataFrame) -> Encoding:
    return Encoding(record.design, conditions_table(record.design, record.experiments), *tables)


def evidence_of(record: Record, encoding: Encoding) -> Evidence:
    if len(record.finished) > MAX_RESULTS:
        raise InputError(
            f"A campaign is planned from at most {MAX_RESULTS:,} results, and this one has "
            f"{len(record.finished):,}. Exclude some, or start a campaign from a part of them."
        )
    evidence = Evidence.of(record.design, encoding, record.finished)
    if not record.all("history"):
        return evidence
    from slgui.app.transfer.history import history_for

    history, descriptors = history_for(record, encoding)
    return replace(evidence, history=history, descriptors=descriptors)


class Kept(MutableMapping[str, dict[str, np.ndarray]]):
    """The arrays that models keep: read from the file when asked for, and saved with a batch."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self._new: dict[str, dict[str, np.ndarray]] = {}

    def __getitem__(self, key: str) -> dict[str, np.ndarray]:
        return (
            self._new[key] if key in self._new else self.record.arrays(self.record.all("kept")[key])
        )

    def __setitem__(self, key: str, arrays: dict[str, np.ndarray]) -> None:
        self._new[key] = arrays

    def __delitem__(self, key: str) -> None:
        del self._new[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.record.all("kept") | self._new)

    def __len__(self) -> int:
        return len(list(iter(self)))

    def save(self, change: Change) -> None:
        for key in self._new.keys() - change.record.all("kept").keys():
            change.put("kept", key, change.put_arrays(self._new[key]))
