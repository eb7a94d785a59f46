"""Judging a validation, or a fit, in each subgroup that the user asks for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation.among import Among
from clinpred_desktop.evaluation.breakdown import Breakdown
from clinpred_desktop.evaluation.cuts import Cuts, weight_of
from clinpred_desktop.evaluation.lines import LOGISTIC, RiskLink
from clinpred_desktop.evaluation.performance import Evaluation, risks_in
from clinpred_desktop.evaluation.policies import Policies, policies
from clinpred_desktop.evaluation.subgroups import Judging, Subgroup, judge_group, judge_groups
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.reports.sections.decisions import risk_thresholds
from clinpred_desktop.scoring.arrays import Ints
from clinpred_desktop.scoring.links import HazardLink
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import LevelsOutcome, Outcome
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import DecimalMark, parse_number
from clinpred_desktop.workflows.grouping import By, Grouping, groupings_of
from clinpred_desktop.workflows.mix import OtherMix, what_if


@dataclass(frozen=True)
class Asked:
    by: tuple[By, ...] = ()
    threshold: float | None = None  # By default, the model's first, or else the base rate.
    mix: OtherMix | None = None


NOT_ASKED = Asked()


@dataclass(frozen=True)
class Judged:
    """Some predictions, and the rows of the sheet that they are for."""

    evaluation: Evaluation
    table: Table
    positions: Ints
    outcome: Outcome  # As the sheet has it.
    model: Model | None
    raw_score: bool = False

    @property
    def lead(self) -> int:
        return self.model.outcome.lead if self.model else 0

    @property
    def usual_threshold(self) -> float | None:
        """None where there is no risk to act on."""
        risks = risks_in(self.evaluation.sample, self.lead)
        if risks is None or self.raw_score:
            return None
        rate = risks.kaplan_meier.risk if isinstance(risks, SurvivalSample) else risks.rate
        rounded = float(f"{np.clip(rate, 0.001, 0.99):.2g}")
        return next(iter(risk_thresholds(self.model)), rounded)

    def groupings(self, by: Sequence[By]) -> list[Grouping]:
        return groupings_of(self.table, self.positions, self.outcome, by)


def parse_cost_ratio(text: str, mark: DecimalMark = ".") -> float:
    weight = parse_number(text, mark=mark)
    if not 0.0001 <= weight <= 1000:
        raise UserError(
            "The cost of a false alarm over that of a miss must be from 0.0001 to 1000.",
            "If one miss is as bad as five false alarms, it is 0.2.",
        )
    return weight


def break_down(judged: Judged, asked: Asked, progress: Progress = unwatched) -> Breakdown | None:
    if not asked.by:
        return None
    groupings, judging = judged.groupings(asked.by), _judging(judged, asked.threshold)
    named = [(group.name, group.rows) for grouping in groupings for group in grouping.groups]
    results = judge_groups(judging, named, lambda share: progress(share / 2))
    found: dict[str, Policies] = {}
    for done, result in enumerate(results):
        progress((1 + done / len(results)) / 2)
        if each := _policies(judged, judging, result):
            found[result.name] = each
    in_turn = iter(results)
    by_title = {g.title: [next(in_turn) for _ in g.groups] for g in groupings}
    outcome = judged.model.outcome if judged.model else judged.outcome
    return Breakdown(
        judged.evaluation,
        judging,
        judge_group(judging, "Everyone", np.arange(len(judged.positions))),
        by_title,
        found,
        level_names=outcome.levels if isinstance(outcome, LevelsOutcome) else (),
        event=outcome.phrase if outcome.kind == "ordered" else "",
        what_if=what_if(judging, by_title, asked.mix) if asked.mix else None,
    )


def _judging(judged: Judged, threshold: float | None) -> Judging:
    evaluation, model, usual = judged.evaluation, judged.model, judged.usual_threshold
    threshold = usual and (threshold or usual)
    own, flagged = risk_thresholds(model), None
    if model and model.band_rules and evaluation.bands is not None and threshold in own:
        flagged = evaluation.bands > own.index(threshold)
    return Judging(evaluation.sample, judged.lead, threshold, flagged)


def _policies(judged: Judged, judging: Judging, result: Subgroup) -> Policies | None:
    group: Among | None = judging.among(result.rows)
    if group is None or judging.threshold is None or result.too_few:
        return None
    of_time = (judged.model.outcome if judged.model else judged.outcome).kind == "survival"
    link: RiskLink = HazardLink() if of_time else LOGISTIC
    return policies(Cuts.of(group.sample), weight_of(judging.threshold), link)
