"""The rows that a recipe is fitted to, as arrays."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinpred_desktop.scoring.arrays import Cases, Flags, Ints


@dataclass(frozen=True)
class Cohort:
    cases: Cases  # NaN where a value is missing.
    levels: Mapping[str, tuple[str, ...]]  # For the categories among them.
    events: Flags
    patients: Ints | None = None  # Where rows repeat, each row's patient, numbered from 0.

    def __len__(self) -> int:
        return len(self.events)

    @cached_property
    def complete(self) -> bool:
        return not any(np.isnan(values).any() for values in self.cases.values())

    @property
    def rarer(self) -> int:
        return int(min(self.events.sum(), (~self.events).sum()))

    @cached_property
    def rarer_patients(self) -> int:
        """The same, counting each patient once: more rows of one patient say little more."""
        if self.patients is None:
            return self.rarer
        return min(len(np.unique(self.patients[rows])) for rows in (self.events, ~self.events))

    @cached_property
    def fingerprint(self) -> str:
        """Of the values used, whatever the file's format or the order of its rows."""
        mixed = self.events.astype(np.uint64)
        for name in sorted(self.cases):
            bits = (np.nan_to_num(self.cases[name].round(9), nan=-1e300) + 0.0).view(np.uint64)
            mixed = (mixed ^ bits ^ (bits >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        return hashlib.sha256(np.sort(mixed).astype("<u8").tobytes()).hexdigest()
