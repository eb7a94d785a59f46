"""How often a model that is right in each of ten groups gets a flag; and one that is not.

Run it as `python benchmarks/subgroups.py [RUNS]`.
"""

import sys

import numpy as np

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.cuts import Cuts, common_cut
from clinpred_desktop.evaluation.follow_up import FollowUp
from clinpred_desktop.evaluation.performance import RiskSample
from clinpred_desktop.evaluation.policies import policies
from clinpred_desktop.evaluation.subgroups import Judging, Subgroup, judge_groups
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.scoring.arrays import Ints, expit

WEIGHT, GROUPS = 0.2, 10
DESIGNS = [
    ("plain", 500),
    ("plain", 60),
    ("repeated", 150),
    ("case-control", 1000),
    ("censored", 150),
]


def calibrated(design: str, size: int, random: np.random.Generator) -> tuple[RiskSample, Ints]:
    groups = np.arange(size * GROUPS) % GROUPS
    risks = expit(random.normal(-2.2 + groups / 8, 1.1))
    events = random.random(len(risks)) < risks
    if design == "repeated":  # The worst case: a patient's three rows are all the same.
        rows = np.arange(len(risks)).repeat(3)
        return BinarySample(events[rows], risks[rows], rows), groups[rows]
    if design == "case-control":
        rows = np.flatnonzero(random.random(len(risks)) < np.where(events, 0.4, 0.1))
        return BinarySample(events[rows], risks[rows], None, float(risks.mean())), groups[rows]
    if design == "censored":
        times, lost = random.exponential(-1 / np.log1p(-risks)), random.exponential(2, len(risks))
        return SurvivalSample(FollowUp(np.minimum(times, lost), times <= lost), 1, risks), groups
    return BinarySample(events, risks), groups


def judged(sample: RiskSample, groups: Ints) -> list[Subgroup]:
    named = [(str(group), np.flatnonzero(groups == group)) for group in np.unique(groups)]
    return judge_groups(Judging(sample, threshold=common_cut(WEIGHT)), named)


def planted(random: np.random.Generator) -> list[bool]:
    """A tenth of 5,000 patients have log odds 1.5 higher than the model says."""
    minority, readings = np.arange(5000) < 500, random.normal(-2.2, 1.1, 5000)
    sample = BinarySample(random.random(5000) < expit(readings + 1.5 * minority), expit(readings))
    found = policies(Cuts.of(sample.take(np.flatnonzero(minority))), WEIGHT)
    assert found is not None
    saved = [(policy.saving.estimate or 0) > 0 for policy in (found.own_cut, found.recalibrated)]
    return [bool(judged(sample, minority.astype(int))[1].flags), *saved]


def main(runs: int) -> None:
    for design, size in DESIGNS:
        random = np.random.default_rng(1)
        each = (judged(*calibrated(design, size, random)) for _ in range(runs))
        share = np.mean([any(group.flags for group in groups) for groups in each])
        print(f"{design}, {size} to a group: any flag in {share:.1%} of {runs} runs", flush=True)
    flagged, own, recalibrated = np.mean([planted(random) for _ in range(runs // 10)], axis=0)
    print(
        f"planted, {runs // 10} runs: flagged in {flagged:.0%}; its own cut saves in {own:.0%}, "
        f"and recalibrating in {recalibrated:.0%}"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
