"""Stocks, and how they are dosed."""

from pydantic import Field

from slgui.core.parameters import Name
from slgui.core.value import Value


class Stock(Value):
    name: Name
    contains: dict[str, str] = Field(default_factory=dict)


class Dosing(Value):
    total: str
    resolution: str = "1 uL"
    minimum: str = "0 uL"
    maximum: str | None = None
    plate: int = 96
