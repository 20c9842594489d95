"""The workbook that ESCALATE's method for the Hamilton NIMBUS reads."""

import io
import re
from collections.abc import Sequence
from typing import Any

from slgui.api import (
    Filling,
    InputError,
    Number,
    RobotLimits,
    Worklist,
    WorklistFormat,
    WorklistSettings,
    convert,
    setting,
)

REAGENTS = 9
LARGEST_TIP = 1000
# Its four channels reach every other row.
VIALS = [f"{row}{column}" for column in range(1, 13) for row in "ACEGBDFH"]


class NimbusSettings(WorklistSettings):
    temperature: float = setting(105, "Temperature", "°C")
    """A parameter called temperature replaces it, if that is the same for the whole plate."""
    stir_rate: float = setting(750, "Stir rate", "rpm", ge=0)
    """Of the shaker."""
    mixing_time_1: float = setting(900, "First mixing", "s", ge=0)
    """The method's first mixing time."""
    mixing_time_2: float = setting(1200, "Second mixing", "s", ge=0)
    """The method's second mixing time."""
    reaction_time: float = setting(21600, "Reaction time", "s", ge=0)
    """At the reaction's temperature."""
    preheat: float = setting(80, "Preheat", "°C")
    """Of the vials, while they are filled."""
    reagent_temperature: float = setting(45, "Reagents at", "°C")
    """Of the stocks."""
    labware: str = setting("Symyx_96_well_0003", "Labware ID", max_length=255)
    """As the method knows the vial block."""
    reagents: str = setting("", "Reagent numbers", pattern=r"^[1-9, ]*$")
    """The reagent that each liquid stock is, in order, such as 1, 2, 3, 6. If empty, 1, 2, 3..."""


class Nimbus(WorklistFormat):
    name = "nimbus"
    title = "Hamilton NIMBUS (ESCALATE)"
    help = "The .xls workbook of ESCALATE's method: 96 vials and up to nine reagents."
    settings: NimbusSettings

    def limits(self) -> RobotLimits:
        return RobotLimits(step=1)

    def write(self, worklist: Worklist) -> dict[str, bytes]:
        if (worklist.plate.rows, worklist.plate.columns) != (8, 12):
            raise InputError(f"The NIMBUS fills 96 vials, not a {worklist.plate.name}. Use 96.")
        files = {}
        for number, plate in enumerate(worklist.plates, 1):
            # Numbered too, since two names may differ only in what a file's name cannot hold.
            stem = f"{number}-" * (len(worklist.plates) > 1) + re.sub(r"\W+", "_", plate)[:60]
            files[f"nimbus-{stem}.xls"] = _workbook(self._columns(worklist, _on(plate, worklist)))
        return files

    def notes(self, worklist: Worklist) -> list[str]:
        reagents = ", ".join(
            f"Reagent{n} is {name}" for n, name in self._reagents(worklist).items()
        )
        heats = (
            f"{plate} is heated to {self._temperature(worklist, _on(plate, worklist)):g} °C."
            for plate in worklist.plates
        )
        return [f"{reagents}.", *heats]

    def _reagents(self, worklist: Worklist) -> dict[int, str]:
        liquids = [stock.name for stock in worklist.design.stocks if not stock.solid]
        if len(liquids) > REAGENTS:
            raise InputError(f"The NIMBUS takes nine stocks, not {len(liquids)}. Remove some.")
        given = [int(text) for text in self.settings.reagents.replace(",", " ").split()]
        numbers = given or list(range(1, len(liquids) + 1))
        if (
            len(numbers) != len(liquids)
            or numbers != sorted(set(numbers))
            or numbers[-1] > REAGENTS
        ):
            raise InputError(f"Give {len(liquids)} rising reagent numbers from 1 to 9, or none.")
        return dict(zip(numbers, liquids, strict=True))

    def _columns(self, worklist: Worklist, here: Sequence[Filling]) -> dict[str, Sequence[Any]]:
        settings, reagents = self.settings, self._reagents(worklist)
        by_vial = {filling.experiment.well: filling.volumes for filling in here}
        for vial, amounts in by_vial.items():
            if (most := max(amounts.values())) > LARGEST_TIP:
                raise InputError(
                    f"Vial {vial} needs {most:g} µL of one stock, and the NIMBUS's largest tip "
                    f"holds {LARGEST_TIP}. Lower the total."
                )
        numbers = range(1, REAGENTS + 1)
        volumes = {
            f"Reagent{n} (ul)": [
                round(by_vial.get(v, {}).get(reagents.get(n, ""), 0)) for v in VIALS
            ]
            for n in numbers
        }
        reaction = {
            "Temperature (C):": self._temperature(worklist, here),
            "Stir Rate (rpm):": settings.stir_rate,
            "Mixing time1 (s):": settings.mixing_time_1,
            "Mixing time2 (s):": settings.mixing_time_2,
            "Reaction time (s):": settings.reaction_time,
            "Preheat Temperature (C):": settings.preheat,
        }
        return {
            "Vial Site": VIALS,
            **volumes,
            "Labware ID:": [settings.labware] * len(VIALS),
            "Reaction Parameters": list(reaction),
            "Parameter Values": list(reaction.values()),
            "Reagents": [f"Reagent{n}" for n in numbers],
            "Reagent identity": [str(n) for n in numbers],
            "Liquid Class": [_liquid_class(max(column)) for column in volumes.values()],
            "Reagent Temperature": [settings.reagent_temperature] * REAGENTS,
        }

    def _temperature(self, worklist: Worklist, here: Sequence[Filling]) -> float:
        for parameter in worklist.design.parameters:
            if isinstance(parameter, Number) and parameter.name.casefold() == "temperature":
                values = {filling.experiment.conditions.get(parameter.name) for filling in here}
                if len(values) == 1 and (value := values.pop()) is not None:
                    return round(convert(float(value), parameter.unit or "°C", "°C"), 6)
        return self.settings.temperature


def _on(plate: str, worklist: Worklist) -> list[Filling]:
    return [filling for filling in worklist.fillings if filling.experiment.plate == plate]


def _liquid_class(largest: float) -> str:
    tip = "Tip_50ul" if largest < 50 else "StandardVolume" if largest < 300 else "HighVolume"
    return f"{tip}_Water_DispenseJet_Empty"


def _workbook(columns: dict[str, Sequence[Any]]) -> bytes:
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("NIMBUS_reaction")
    for column, (header, cells) in enumerate(columns.items()):
        for row, cell in enumerate([header, *cells]):
            sheet.write(row, column, cell)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
