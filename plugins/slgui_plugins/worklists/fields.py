"""Names and numbers as the fields of a robot's text file."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from slgui.api import InputError, Labware, Worklist, parse_well

# Robot software reads ASCII and seldom honours quotes; a spreadsheet runs what starts with =+-@.
_HOLDABLE = re.compile(r"(?![=+\-@ ])[ -~]*")
SOURCES = {
    "troughs": "Troughs of 100 mL",
    "reservoir-12": "12-channel reservoir",
    "tubes-24": "24 tubes of 1.5 mL",
    "tubes-16": "16 tubes of 5 mL",
    "tubes-15": "15 tubes of 15 mL",
    "tubes-6": "6 tubes of 50 mL",
    "plate-96-deep": "96 deep wells",
    "echo-384pp": "384PP plate",
    "echo-384ldv": "384LDV plate",
    "echo-reservoir": "Reservoir",
}


def _fits(text: str, separators: str, longest: int) -> bool:
    return (
        bool(_HOLDABLE.fullmatch(text)) and len(text) <= longest and not set(text) & set(separators)
    )


def checked(text: str, what: str, separators: str, longest: int = 255) -> str:
    """A name that the robot goes by, so that it must be written as it is or not at all."""
    if not _fits(text, separators, longest):
        raise InputError(
            f"This robot's file cannot hold the {what} {text!r}. Rename it: at most {longest} "
            f"unaccented characters, without {' or '.join(separators)}, and not starting with "
            "= + - or @."
        )
    return text


def stock_labels(worklist: Worklist, separators: str, longest: int = 255) -> dict[str, str]:
    """Each stock's name, or its number where the file cannot hold it: the robot needs neither."""
    return {
        stock.name: stock.name if _fits(stock.name, separators, longest) else f"Stock no. {number}"
        for number, stock in enumerate(worklist.design.stocks, 1)
    }


def rack_label(label: str, rack: int) -> str:
    """`rack` counts from 0."""
    if not label.strip():
        raise InputError("The source label is empty. Give it as the robot's software has it.")
    return f"{label}{rack + 1}" if rack else label


def require_own_labels(labels: Iterable[str], worklist: Worklist) -> None:
    """A plate that shared a source rack's label would be dispensed into the stocks."""
    plates = {plate.casefold() for plate in worklist.plates}
    if shared := [label for label in labels if label.casefold() in plates]:
        raise InputError(f"The source label '{shared[0]}' is also a plate's name. Change it.")


def rack_labels(label: str, worklist: Worklist) -> list[str]:
    labels = [rack_label(label, rack) for rack in range(worklist.racks)]
    require_own_labels(labels, worklist)
    return labels


def position(well: str, labware: Labware) -> int:
    """Counted from 1, down each column."""
    row, column = parse_well(well)
    return column * labware.rows + row + 1


def decimal(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")


def delimited(rows: Iterable[Sequence[str]], delimiter: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\r\n").writerows(rows)
    return text.getvalue().encode("ascii")
