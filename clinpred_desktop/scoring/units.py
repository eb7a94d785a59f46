"""Other units that a number may be given in."""

import re

import numpy as np
from pydantic import Field

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.values import fold


class Unit(Frozen):
    """The model's own value is (this value + plus) * times / over."""

    name: str = Field(min_length=1)
    times: float = Field(default=1, gt=0)
    over: float = Field(default=1, gt=0)
    plus: float = 0

    @property
    def converts(self) -> bool:
        return (self.times, self.over, self.plus) != (1, 1, 0)

    def to_own(self, values: Floats) -> Floats:
        # Rounded, or a value on a cut-point could land a hair on the wrong side of it.
        converted = (values + self.plus) * self.times / self.over
        return np.round(converted, 9) if self.converts else values

    def from_own(self, value: float) -> float:
        return value * self.over / self.times - self.plus


def split_unit(text: str) -> tuple[str, str]:
    """A typed value as its number and what follows. A unit such as 10⁹/L needs a space."""
    found = re.fullmatch(
        r"\s*([-+−]?[\d.,]+(?:[eE][-+]?\d+)?)\s*([^\d.,\s].*|(?<=\s)10\D.*)", text.strip()
    )
    return (found[1], found[2].strip()) if found else (text, "")


def same_unit(first: str, second: str) -> bool:
    plain = {_plain(first), _plain(second)}
    return len(plain) == 1 or plain <= {"y", "yr", "yrs", "year", "years"}


def _plain(unit: str) -> str:
    return (
        re.sub(r"[ °º^]|(?<=10)\*", "", fold(unit))
        .replace("μ", "u")
        .replace("mcg", "ug")
        .removeprefix("x")
    )
