"""A CSV for a Hamilton VENUS method, in whatever columns that method reads."""

import re
from typing import Literal

from pydantic import field_validator

from slgui.api import (
    InputError,
    Labware,
    RobotLimits,
    Worklist,
    WorklistFormat,
    WorklistSettings,
    parse_well,
    row_name,
    setting,
)
from slgui_plugins.worklists import fields

FIELDS = ("source_plate", "source_well", "plate", "well", "volume", "stock", "id")
_FIELD = re.compile(r"\{([^{}]*)\}")
_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t"}


class HamiltonSettings(WorklistSettings):
    columns: str = setting(
        "SourcePlateID={source_plate}, SourceWellID={source_well}, DestinationPlateID={plate}, "
        "DestinationWellID={well}, Volume={volume}, Stock={stock}",
        "Columns",
    )
    """Header=content, with commas between. Content is fixed text or one of {source_plate},
    {source_well}, {plate}, {well}, {volume}, {stock} and {id}."""
    delimiter: Literal["comma", "semicolon", "tab"] = setting("comma", "Delimiter")
    """What stands between the columns."""
    wells: Literal["A1", "A01", "number"] = setting("A1", "Wells as")
    """A number counts from 1, down each column."""
    source: Literal["troughs", "reservoir-12", "tubes-24", "tubes-15", "plate-96-deep"] = setting(
        "troughs", "Stocks are in", labels=fields.SOURCES
    )
    """The labware that holds the stocks."""
    source_label: str = setting("Stocks", "Source label")
    """Its name or barcode in the method."""
    tip: float = setting(1000, "Tip holds", "µL", gt=0)
    """Larger volumes are split evenly."""

    @field_validator("columns")
    @classmethod
    def _complete(cls, text: str) -> str:
        used = {name for _, content in _columns(text) for name in _FIELD.findall(content)}
        if strange := used - set(FIELDS):
            raise ValueError(f"{{{min(strange)}}} is none of {', '.join(FIELDS)}.")
        if not {"well", "volume"} <= used or not used & {"source_well", "stock"}:
            raise ValueError("they must hold {well}, {volume}, and {source_well} or {stock}.")
        return text


def _columns(text: str) -> list[tuple[str, str]]:
    pairs = [part.partition("=") for part in text.split(",")]
    if bad := [header.strip() for header, sign, _ in pairs if not (sign and header.strip())]:
        raise ValueError(f"write '{bad[0]}' as Header=content, such as Volume={{volume}}.")
    return [(header.strip(), content.strip()) for header, _, content in pairs]


class Hamilton(WorklistFormat):
    name = "hamilton"
    title = "Hamilton VENUS"
    help = "A CSV with a row per transfer, in the columns that your method reads."
    settings: HamiltonSettings

    def limits(self) -> RobotLimits:
        return RobotLimits(
            ranges=[(0.1, self.settings.tip)], step=0.01, source=self.settings.source
        )

    def write(self, worklist: Worklist) -> dict[str, bytes]:
        settings, rack = self.settings, worklist.rack
        assert rack is not None
        racks = fields.rack_labels(settings.source_label, worklist)
        delimiter, columns = _DELIMITERS[settings.delimiter], _columns(settings.columns)
        banned = delimiter + '"'
        used = set(_FIELD.findall(settings.columns))
        # Where the method finds the source by the stock's name, that name has to be exact.
        names = fields.stock_labels(worklist, banned) if "source_well" in used else {}
        if len(worklist.plates) > 1 and "plate" not in used:
            raise InputError("There are several plates. Add a column with {plate}.")
        if worklist.racks > 1 and "source_well" in used and "source_plate" not in used:
            raise InputError("There are several source racks. Add a column with {source_plate}.")
        rows = [[header for header, _ in columns]]
        for t in worklist.transfers:
            values = {
                "source_plate": racks[t.source.rack],
                "source_well": self._well(t.source.well, rack),
                "plate": t.plate,
                "well": self._well(t.well, worklist.plate),
                "volume": fields.decimal(t.volume),
                "stock": names.get(t.stock, t.stock),
                "id": t.id,
            }
            rows.append([_filled(content, values) for _, content in columns])
        for text in dict.fromkeys(text for row in rows for text in row):
            fields.checked(text, "name", banned)
        return {"hamilton.csv": fields.delimited(rows, delimiter)}

    def notes(self, worklist: Worklist) -> list[str]:
        return ["Your method must keep the order of the rows, and take a new tip for each."]

    def _well(self, well: str, labware: Labware) -> str:
        if self.settings.wells == "number":
            return str(fields.position(well, labware))
        row, column = parse_well(well)
        return f"{row_name(row)}{column + 1:02d}" if self.settings.wells == "A01" else well


def _filled(content: str, values: dict[str, str]) -> str:
    return _FIELD.sub(lambda match: values[match[1]], content)
