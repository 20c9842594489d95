"""Unit conversion. pint loads only when two units really differ."""

import re
from functools import cache
from typing import Any

from slgui.core.errors import InputError

_QUANTITY = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*")


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def convert(value: Any, unit: str, to: str) -> Any:
    """A number or array in `unit`, expressed in `to`."""
    if unit == to:
        return value
    try:
        return _registry().Quantity(value, unit).to(to).magnitude
    except Exception as error:  # pint's parser raises many unrelated types
        raise InputError(f"'{unit}' cannot be converted to '{to}'.") from error


def split_quantity(text: str) -> tuple[float, str]:
    """'1.5 M' as (1.5, 'M')."""
    if not (match := _QUANTITY.fullmatch(text)):
        raise InputError(f"'{text}' is not a number with a unit, such as '500 uL'.")
    return float(match[1]), match[2]
