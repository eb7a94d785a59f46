"""Everything that was found about some subgroups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clinpred_desktop.evaluation.flags import Check
from clinpred_desktop.evaluation.mix import Mix
from clinpred_desktop.evaluation.performance import Evaluation
from clinpred_desktop.evaluation.policies import Policies
from clinpred_desktop.evaluation.subgroups import Judging, Subgroup


@dataclass(frozen=True)
class WhatIf:
    names: list[str]
    present: Mix
    other: Mix


@dataclass(frozen=True)
class Breakdown:
    evaluation: Evaluation
    judging: Judging
    everyone: Subgroup
    groupings: Mapping[str, Sequence[Subgroup]]  # By title. Each holds every row once.
    policies: Mapping[str, Policies]  # By group, where there are enough events.
    level_names: Sequence[str] = ()  # For an outcome that has levels.
    event: str = ""  # Completes "The event is to ...", where that is not plain.
    what_if: WhatIf | None = None

    @property
    def groups(self) -> list[Subgroup]:
        return [group for some in self.groupings.values() for group in some]

    @property
    def flags(self) -> list[tuple[Subgroup, Check]]:
        return [(group, check) for group in self.groups for check in group.flags]
