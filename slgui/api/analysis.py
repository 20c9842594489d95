"""Curve analyses: from curves to numbers."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from slgui.api.component import Component
from slgui.core.curve import Curve

__all__ = ["Analysis", "Findings"]


@dataclass(frozen=True)
class Findings:
    values: Mapping[str, float]
    """By output name."""


class Analysis(Component):
    kind = "analysis"
    outputs: ClassVar[Mapping[str, str]]
    """Each output's name, with its unit. The first is the default objective."""

    @abstractmethod
    def analyse(self, curves: Sequence[Curve]) -> Findings:
        """The findings for one experiment's curves, anodic current positive; usually one curve."""
