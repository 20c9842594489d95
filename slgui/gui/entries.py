"""Numbers and lists as people type them."""

import math
import re
from collections.abc import Iterable

from PySide6.QtWidgets import QLineEdit

from slgui.core.errors import InputError


def parse_number(text: str, what: str = "") -> float | None:
    """With a decimal point or comma; None if empty. `what` names the entry in an error."""
    typed, place = text.strip().replace("−", "-"), f"{what}: " if what else ""
    if not typed:
        return None
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", typed):
        either = f"{typed.replace(',', '')} or {typed.replace(',', '.')}"
        raise InputError(f"{place}'{typed}' could be {either}. Type one of those.")
    try:
        if math.isfinite(number := float(typed.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise InputError(f"{place}'{typed}' is not a number.")


def split_list(text: str) -> list[str]:
    """Items parted by lines, tabs or semicolons; failing those, by a comma and a space.

    A bare comma parts items too, but not between digits: '1,4-dioxane' and '0,5' are one each,
    and so is 'N,N-dimethylaniline'.
    """
    marks = r"[\n\t;]" if re.search(r"[\n\t;]", text) else r",\s"
    if not re.search(marks, text) and not re.search(r"\d'?,\d|,\w'?-", text):
        marks = ","
    return [item for part in re.split(marks, text) if (item := part.strip().removesuffix(","))]


def join_list(items: Iterable[object]) -> str:
    """The text that `split_list` reads back."""
    texts = [as_typed(item) for item in items]
    return "; ".join(texts) + ";" if any("," in text for text in texts) else ", ".join(texts)


def as_typed(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    return "" if value is None else str(value)


class NumberEdit(QLineEdit):
    """A number of any size, or nothing. `what` names it in errors."""

    def __init__(self, value: float | None = None, what: str = "", hint: str = "") -> None:
        super().__init__(as_typed(value))
        self.setAccessibleName(what)
        self.setPlaceholderText(hint)
        self.setMinimumWidth(56)
        self.setMaximumWidth(110)
        self._given = value

    def value(self) -> float | None:
        # Untouched, it keeps the digits that are not shown.
        if self.text() == as_typed(self._given):
            return self._given
        return parse_number(self.text(), self.accessibleName())

    def set_value(self, value: float | None) -> None:
        self._given = value
        self.setText(as_typed(value))
