"""The rows that a recipe is fitted to, as arrays."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinpred_desktop.evaluation.follow_up import FollowUp
from clinpred_desktop.evaluation.resamples import patients_among
from clinpred_desktop.scoring.arrays import Cases, Flags, Floats, Ints


@dataclass(frozen=True)
class Cohort:
    cases: Cases  # NaN where a value is missing.
    levels: Mapping[str, tuple[str, ...]]  # For the categories among them.
    outcomes: NDArray[Any]  # Flags for events, whole numbers for levels, or else the values.
    patients: Ints | None = None  # Where rows repeat, each row's patient, numbered from 0.
    times: Floats | None = None  # Of each event or censoring.
    groups: Ints | None = None  # Each row's site or period, as its place in `group_names`.
    group_names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.outcomes)

    def take(self, rows: Ints) -> "Cohort":
        return replace(
            self,
            cases={name: values[rows] for name, values in self.cases.items()},
            outcomes=self.outcomes[rows],
            patients=patients_among(self.patients, rows),
            times=None if self.times is None else self.times[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    def only(self, names: Iterable[str]) -> "Cohort":
        return replace(self, cases={name: self.cases[name] for name in names})

    @property
    def cells(self) -> int:
        return len(self) * len(self.cases)

    @cached_property
    def complete(self) -> bool:
        return not any(np.isnan(values).any() for values in self.cases.values())

    @cached_property
    def complete_rows(self) -> Flags:
        return ~np.isnan(sum(self.cases.values(), np.zeros(len(self))))

    @property
    def numeric(self) -> bool:
        return self.outcomes.dtype.kind == "f"

    @property
    def event_count(self) -> int | None:
        return int(self.outcomes.sum()) if self.outcomes.dtype == bool else None

    @property
    def units(self) -> Ints:
        """What is drawn or dealt: patients, where rows repeat, and otherwise rows."""
        return np.arange(len(self)) if self.patients is None else self.patients

    @cached_property
    def unit_count(self) -> int:
        return int(self.units.max(initial=-1)) + 1

    @cached_property
    def rarest(self) -> int:
        """The patients with the rarest outcome. Each counts once: more rows say little more."""
        if self.numeric:
            return self.unit_count
        classes = range(int(self.times is not None), max(2, int(self.outcomes.max(initial=0)) + 1))
        return min(len(np.unique(self.units[self.outcomes == one])) for one in classes)

    @cached_property
    def follow_up(self) -> FollowUp:
        assert self.times is not None
        return FollowUp(self.times, self.outcomes)

    @cached_property
    def fingerprint(self) -> str:
        """Of the values used, whatever the file's format or the order of its rows."""
        mixed = np.zeros(len(self), dtype=np.uint64)
        columns = [self.outcomes.astype(float), *([] if self.times is None else [self.times])]
        for values in columns + [self.cases[name] for name in sorted(self.cases)]:
            bits = (np.nan_to_num(values.round(9), nan=-1e300) + 0.0).view(np.uint64)
            mixed = (mixed ^ bits ^ (bits >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        return hashlib.sha256(np.sort(mixed).astype("<u8").tobytes()).hexdigest()
