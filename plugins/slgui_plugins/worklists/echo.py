"""A pick list for the Echo acoustic dispensers."""

import math
from typing import Literal

from slgui.api import RobotLimits, Worklist, WorklistFormat, WorklistSettings, setting
from slgui_plugins.worklists import fields

_BANNED = ',"'


class EchoSettings(WorklistSettings):
    drop: Literal["2.5", "25"] = setting("2.5", "Drop (nL)")
    """25 on the Echo 525."""
    source: Literal["echo-384pp", "echo-384ldv", "echo-reservoir"] = setting(
        "echo-384pp", "Stocks are in", labels=fields.SOURCES
    )
    """A stock takes as many wells of it as it needs."""
    source_label: str = setting("Stocks", "Source plate name")
    """Further plates are numbered."""
    source_type: str = setting("", "Source plate type")
    """With its calibration, such as 384PP_AQ_BP. If empty, the Echo's protocol sets it."""
    plate_type: str = setting("", "Destination plate type")
    """If empty, the Echo's protocol sets it."""


class Echo(WorklistFormat):
    name = "echo"
    title = "Echo"
    help = "A pick list in nanolitres, in whole drops."
    settings: EchoSettings

    def limits(self) -> RobotLimits:
        drop = float(self.settings.drop) / 1000
        return RobotLimits(ranges=[(drop, math.inf)], step=drop, source=self.settings.source)

    def write(self, worklist: Worklist) -> dict[str, bytes]:
        settings = self.settings
        racks = fields.rack_labels(settings.source_label, worklist)
        names = fields.stock_labels(worklist, _BANNED)
        types = {
            header: fields.checked(text, "plate type", _BANNED)
            for header, text in (
                ("Source Plate Type", settings.source_type),
                ("Destination Plate Type", settings.plate_type),
            )
            if text
        }
        headers = ["Source Plate Name", "Source Well", "Destination Plate Name", "Destination Well"]
        rows = [[*headers, "Transfer Volume", "Sample Name", *types]]
        for t in worklist.transfers:
            rack, plate = (
                fields.checked(name, "plate name", _BANNED)
                for name in (racks[t.source.rack], t.plate)
            )
            volume = fields.decimal(t.volume * 1000)
            rows.append(
                [rack, t.source.well, plate, t.well, volume, names[t.stock], *types.values()]
            )
        return {"echo.csv": fields.delimited(rows)}

    def notes(self, worklist: Worklist) -> list[str]:
        largest = max(sum(filling.volumes.values()) for filling in worklist.fillings)
        if largest <= 50:
            return []
        return [f"An Echo fills a plate upside down: check that {largest:g} µL stays in a well."]
