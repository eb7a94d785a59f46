"""How some predictions do in each of several groups, and which groups they let down."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.errors import Progress, unwatched
from clinpred_desktop.evaluation import calibration, discrimination, flags, influence
from clinpred_desktop.evaluation.among import Among
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.cuts import weight_of
from clinpred_desktop.evaluation.flags import FEWEST_EVENTS, FEWEST_VALUES, Check
from clinpred_desktop.evaluation.levels import LevelSample
from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.performance import Predictions, at_each, risks_in
from clinpred_desktop.evaluation.resamples import clustered_mean
from clinpred_desktop.evaluation.sample import log_wald, moved
from clinpred_desktop.scoring.arrays import Flags, Ints
from clinpred_desktop.scoring.estimate import Estimate

Measures = dict[str, Estimate]
_FEWEST_SHOWN = 5  # The figures of a smaller group would tell a patient's outcome.


@dataclass(frozen=True)
class Judging:
    sample: Predictions
    lead: int = 0  # For ordered levels, the chance that is acted on.
    threshold: float | None = None  # None for a raw score, or where there is no risk to act on.
    own_flags: Flags | None = None  # Where the model's thresholds differ from patient to patient.

    def among(self, rows: Ints) -> Among | None:
        risks = risks_in(self.sample, self.lead)
        return None if risks is None else Among(risks, rows)

    def flagged(self, group: Among) -> Flags:
        if self.own_flags is not None:
            return self.own_flags[group.rows]
        assert self.threshold is not None
        return group.sample.risks >= self.threshold


@dataclass(frozen=True)
class Subgroup:
    name: str
    rows: Ints
    events: int | None
    evidence: int  # Patients with the rarest outcome or, for a number, all of them.
    too_few: bool
    measures: Mapping[str, Estimate]  # Without those that there are too few to give.
    checks: tuple[Check, ...]

    @property
    def flags(self) -> list[Check]:
        return [check for check in self.checks if check.flagged]


def judge_groups(
    judging: Judging, groups: Sequence[tuple[str, Ints]], progress: Progress = unwatched
) -> list[Subgroup]:
    """With Holm's adjustment over every test in every group."""
    judged: list[Subgroup] = []
    for name, rows in groups:
        progress(len(judged) / len(groups))
        judged.append(judge_group(judging, name, rows))
    adjusted = iter(flags.holm([check.p for one in judged for check in one.checks]).tolist())
    return [
        replace(one, checks=tuple(replace(c, adjusted_p=next(adjusted)) for c in one.checks))
        for one in judged
    ]


def judge_group(judging: Judging, name: str, rows: Ints) -> Subgroup:
    if len(rows) < _FEWEST_SHOWN:
        return Subgroup(name, rows, None, 0, True, {}, ())
    sample, group = judging.sample, judging.among(rows)
    if isinstance(sample, NumberSample):
        return _of_numbers(sample, name, rows)
    if group is None:
        assert isinstance(sample, LevelSample)
        return _of_levels(sample, name, rows)
    measures, checks = _of_risks(judging, group)
    if isinstance(sample, LevelSample):
        checks += _each_level(sample, rows)
    too_few, events = group.rarer < FEWEST_EVENTS, int(group.events.sum())
    return Subgroup(name, rows, events, group.rarer, too_few, measures, tuple(checks))


def _of_numbers(whole: NumberSample, name: str, rows: Ints) -> Subgroup:
    sample = whole.take(rows)
    patients = len(rows) if sample.patients is None else int(sample.patients.max()) + 1
    too_few, measures = patients < FEWEST_VALUES, {}
    if not too_few:
        measures = sample.measures() | {"mean": clustered_mean(sample.values, sample.patients)}
    checks = flags.number_checks(sample, float(whole.values.std()))
    return Subgroup(name, rows, None, patients, too_few, measures, tuple(checks))


def _of_levels(whole: LevelSample, name: str, rows: Ints) -> Subgroup:
    sample = whole.take(rows)
    counts = np.sort(sample.confusion.sum(axis=1))
    # One rare level leaves the others to be judged.
    too_few = bool(counts[-2] < FEWEST_EVENTS)
    measures = {} if too_few else sample.measures()
    checks = _each_level(whole, rows)
    return Subgroup(name, rows, None, int(counts[0]), too_few, measures, tuple(checks))


def _each_level(whole: LevelSample, rows: Ints) -> list[Check]:
    parts = enumerate(whole.parts[-whole.level_count :])
    return [check for at, part in parts for check in flags.level_checks(Among(part, rows), at)]


def _of_risks(judging: Judging, group: Among) -> tuple[Measures, list[Check]]:
    measures, threshold = {"base_rate": group.observed}, judging.threshold
    enough = group.rarer >= FEWEST_EVENTS
    if enough:
        area, terms = influence.average_precision(group.sample.risks, group.events, group.weights)
        measures["average_precision"] = influence.logit_wald(area, group.error(terms))
    if threshold is None:
        if enough and isinstance(group.sample, BinarySample):
            measures["auc"] = discrimination.auc(group.sample)
        return measures, []
    measures |= {"mean_risk": Estimate.of(group.expected), "oe_ratio": _oe_ratio(group)}
    flagged = judging.flagged(group)
    checks = flags.level_checks(group)
    if enough:
        measures |= _auc_and_slope(group)
        checks += flags.slope_checks(group, measures["calibration_slope"].estimate)
    if enough or checks:
        measures |= _decisions(group, flagged, threshold)
        checks += flags.harm_checks(group, flagged, threshold)
    return measures, checks


def _auc_and_slope(group: Among) -> Measures:
    sample = group.sample
    if isinstance(sample, BinarySample):
        return {"auc": discrimination.auc(sample), "calibration_slope": calibration.slope(sample)}
    return {"auc": sample.auc(), "calibration_slope": sample.slope()}


def _oe_ratio(group: Among) -> Estimate:
    """The interval is the base rate's, which holds with few events or none."""
    observed, expected = group.observed, group.expected
    if observed.estimate is None or not expected:
        return Estimate(estimate=None)
    if group.case_control and group.rarer:  # The expected rate too rests on few, heavy, controls.
        gaps = group.events / observed.estimate - group.sample.risks / expected
        error = group.error(group.weights * gaps) / len(group)
        return log_wald(observed.estimate / expected, error)
    return Estimate.of(*np.array([figure for _, figure in observed], dtype=float) / expected)


def _decisions(group: Among, flagged: Flags, threshold: float) -> Measures:
    [row] = at_each(replace(group.sample, risks=flagged.astype(float)), [threshold])
    gains = np.where(group.events, 1.0, -weight_of(threshold))
    # A group's base rate is not known, as the whole case-control sample's is.
    benefit = group.mean(np.where(flagged, gains, 0.0)) if group.case_control else row.net_benefit
    measures = {
        "flagged": row.flagged,
        "miss_rate": _complement(row.sensitivity),
        "false_alarm_rate": _complement(row.specificity),
        "net_benefit": benefit,
        "treat_all": Estimate.of(row.treat_all),
    }
    if benefit.estimate is not None:
        paired = group.mean((flagged - float(row.treat_all > 0)) * gains)
        measures["gain"] = moved(paired, benefit.estimate - max(0, row.treat_all))
    return measures


def _complement(share: Estimate) -> Estimate:
    return Estimate.of(*1 - np.array([share.estimate, share.upper, share.lower], dtype=float))
