"""Tecan's .gwl worklist, for EVOware and FluentControl."""

from itertools import groupby
from typing import Literal

from pydantic import Field

from slgui.api import Limits, Source, Worklist, WorklistFormat, WorklistSettings, parse_well
from slgui_plugins.worklists import fields

LONGEST = 32
EVO_TROUGH_ROWS = 8
"""An EVO addresses a trough once for each of its eight tips."""


class TecanSettings(WorklistSettings):
    model: Literal["evo", "fluent"] = Field("evo", title="Model")
    """The two number their troughs differently."""
    source: Literal["troughs", "reservoir-12", "tubes-16", "tubes-24", "plate-96-deep"] = Field(
        "troughs", title="Stocks are in"
    )
    """The labware that holds the stocks."""
    source_label: str = Field("Stocks", title="Source label")
    """As on the worktable. Plates go by their own names."""
    tip: float = Field(950, gt=0, title="Tip holds", json_schema_extra={"unit": "µL"})
    """Larger volumes are split evenly."""
    liquid_class: str = Field("", title="Liquid class")
    """If empty, that of the script's worklist command."""
    wash: Literal["W", "W1", "W2", "W3", "W4"] = Field(
        "W", title="Wash scheme", json_schema_extra={"advanced": True}
    )
    """Follows every transfer. Disposable tips on an EVO need W."""


class Tecan(WorklistFormat):
    name = "tecan"
    title = "Tecan EVO or Fluent"
    help = "A .gwl worklist, with a wash or a new tip after every transfer."
    settings: TecanSettings

    def limits(self) -> Limits:
        return Limits([(0.01, self.settings.tip)], step=0.01, source=self.settings.source)

    def write(self, worklist: Worklist) -> dict[str, bytes]:
        settings = self.settings
        fields.require_own_labels(settings.source_label, worklist)
        liquid = fields.checked(settings.liquid_class, "liquid class", ";", LONGEST)
        names = fields.stock_labels(worklist, ";", LONGEST)

        def record(kind: str, label: str, position: int, volume: float) -> str:
            label = fields.checked(label, "labware label", ";", LONGEST)
            return f"{kind};{label};;;{position};;{volume:.2f};{liquid};;;"

        lines = []
        for stock, transfers in groupby(worklist.transfers, lambda transfer: transfer.stock):
            lines.append(f"C;{names[stock]}")
            for t in transfers:
                rack = fields.rack_label(settings.source_label, t.source)
                lines += [
                    record("A", rack, self._position(t.source, worklist), t.volume),
                    record("D", t.plate, fields.position(t.well, worklist.plate), t.volume),
                    f"{settings.wash};",
                ]
            lines.append("B;")
        return {"worklist.gwl": "".join(f"{line}\r\n" for line in lines).encode("ascii")}

    def notes(self, worklist: Worklist) -> list[str]:
        if not (worklist.rack and worklist.rack.trough):
            return []
        mine, other = ("an EVO", "fluent") if self.settings.model == "evo" else ("a Fluent", "evo")
        return [f"Troughs are numbered for {mine}. For the other robot, set model={other}."]

    def _position(self, source: Source, worklist: Worklist) -> int:
        assert worklist.rack is not None
        if worklist.rack.trough and self.settings.model == "evo":
            return parse_well(source.well)[1] * EVO_TROUGH_ROWS + 1
        return fields.position(source.well, worklist.rack)
