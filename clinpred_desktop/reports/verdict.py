"""A validation's verdict, by rules that are printed beside it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.performance import ENOUGH_EVENTS, Basis, Evaluation, evidence
from clinpred_desktop.reports.content import Block, Text, heading
from clinpred_desktop.reports.measures import leading, measure
from clinpred_desktop.scoring.arrays import Z95
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.wording import count, listed

Code = Literal["fit", "recalibrate", "fails", "too-few", "ranks", "apparent", "uneven"]
_TITLES: dict[Code, str] = {
    "fit": "Fit for use here",
    "recalibrate": "Ranks patients usefully, but needs recalibrating",
    "fails": "Does not work here",
    "too-few": "Too few events to tell",
    "ranks": "Ranks patients usefully",
    "apparent": "No verdict: these patients helped to build it",
}
_LEAST_AUC, _LEAST_CORRELATION = 0.6, 0.3
_FEWEST_FOR_INTERVALS = 20  # With fewer, an interval is not to be trusted to settle anything.
_RULES = (
    "How the verdict is reached. It does not work if {ranking} is under {floor}. It needs "
    "recalibrating if the calibration slope is outside 0.8 to 1.2, or {overall}, and the interval "
    "leaves out the ideal; or if {last}. With fewer than {enough} {few}, only a whole interval "
    "past a limit counts, and with fewer than {fewest}, nothing does. The limits are conventions: "
    "whether to use it is a clinical decision."
)


@dataclass(frozen=True)
class Verdict:
    code: Code
    title: str
    reason: str
    rules: str

    @property
    def blocks(self) -> list[Block]:
        style = "body" if self.code in ("fit", "ranks") else "warning"
        return [heading(f"Verdict: {self.title}"), Text(text=self.reason, style=style)]


@dataclass(frozen=True)
class _Limit:
    """The range in which a measure of calibration is good enough."""

    name: str
    figure: Estimate
    ideal: float
    low: float
    high: float

    @property
    def met(self) -> bool:
        return self.figure.estimate is not None and self.low <= self.figure.estimate <= self.high

    def broken(self, *, enough: bool) -> bool:
        lower, upper = self.figure.lower, self.figure.upper
        if self.met or lower is None or upper is None:
            return False
        return not lower <= self.ideal <= upper if enough else lower > self.high or upper < self.low

    @property
    def text(self) -> str:
        return f"{self.name} is {self.figure.text()}"


def verdict_on(evaluation: Evaluation) -> Verdict:
    number = evaluation.kind == "number"
    name, ranking, floor = _ranking(evaluation)
    code, reason = _decide(evaluation, f"{name} is {ranking.text()}", ranking, floor)
    rules = _RULES.format(
        ranking=name,
        floor=floor,
        overall="the mean error is over a tenth of the outcome's SD"
        if number
        else "the O/E ratio is outside 0.9 to 1.1",
        last="the prediction interval surely covers under 90%"
        if number
        else "the ICI is surely over 0.05",
        enough=ENOUGH_EVENTS,
        few="rows" if number else "events",
        fewest=_FEWEST_FOR_INTERVALS,
    )
    title = _TITLES[code].replace("events", "patients") if number else _TITLES[code]
    return Verdict(code, title, reason, rules)


def shortfall(evaluation: Evaluation) -> str:
    size, what = evidence(evaluation.sample)
    counted = count(size, "event" if evaluation.kind == "survival" else "row")
    return f"The sheet has {counted} {what}, where about {ENOUGH_EVENTS} are needed."


def _decide(
    evaluation: Evaluation, ranks: str, ranking: Estimate, floor: float
) -> tuple[Code, str]:
    if evaluation.basis is Basis.APPARENT:
        return "apparent", "The figures flatter it. Validate it on other patients."
    size = evidence(evaluation.sample)[0]
    enough = size >= ENOUGH_EVENTS
    few = shortfall(evaluation)
    best, worst = (ranking.estimate,) * 2 if enough else (ranking.upper, ranking.lower)
    if size < _FEWEST_FOR_INTERVALS or best is None or worst is None or worst < floor <= best:
        return "too-few", few
    if best < floor:
        return "fails", f"Here {ranks}, under the {floor} needed. Recalibrating cannot mend that."
    limits = _limits(evaluation)
    if not limits:
        return "ranks", f"Here {ranks}. It is not a risk, so it has no calibration to check."
    if broken := [limit.text for limit in limits if limit.broken(enough=enough)] + _gaps(
        evaluation
    ):
        return "recalibrate", f"Here {ranks}, but {listed(broken)}. Update it before it is used."
    if not enough:
        return "too-few", f"Here {ranks}, but its calibration is not settled. {few}"
    if unsure := [limit.text for limit in limits if not limit.met]:
        return "too-few", f"Here {ranks}, but {listed(unsure)}, which may or may not be chance."
    return "fit", f"Here {ranks}, and its predictions match what happened."


def _ranking(evaluation: Evaluation) -> tuple[str, Estimate, float]:
    sample, kind = evaluation.sample, evaluation.kind
    if not isinstance(sample, NumberSample):
        key = leading(kind)[0]
        name = measure(kind, key).name.replace("Mean", "mean")
        return "the " * (key == "auc") + name, evaluation.measures[key], _LEAST_AUC
    # Not R², which a wrong mean alone can send below 0.
    varies = np.ptp(sample.predicted) > 0
    r = np.corrcoef(sample.predicted, sample.values)[0, 1] if varies else 0.0
    patients = len(sample) if sample.patients is None else int(sample.patients.max()) + 1
    margins = np.array([0, -Z95, Z95]) / np.sqrt(max(1, patients - 3))
    figure = Estimate.of(*np.tanh(np.arctanh(np.clip(r, -0.999999, 0.999999)) + margins))
    return "its correlation with the outcome", figure, _LEAST_CORRELATION


def _limits(evaluation: Evaluation) -> list[_Limit]:
    limits, sample = [], evaluation.sample
    for key, figure in evaluation.measures.items():
        if key == "calibration_slope":
            limits.append(_Limit("the calibration slope", figure, 1, 0.8, 1.2))
        elif key.startswith("oe_ratio"):
            name = "the O/E ratio" if key == "oe_ratio" else "one level's O/E ratio"
            limits.append(_Limit(name, figure, 1, 0.9, 1.1))
        elif key == "mean_error" and isinstance(sample, NumberSample):
            room = float(sample.values.std()) / 10
            limits.append(_Limit("the mean error", figure, 0, -room, room))
    return limits


def _gaps(evaluation: Evaluation) -> list[str]:
    """Faults that a right mean and slope can hide."""
    ici, coverage = map(evaluation.measures.get, ("ici", "coverage"))
    if ici and ici.lower is not None and ici.lower > 0.05:
        return [f"the average gap between risk and outcome (ICI) is {ici.text(3)}"]
    if coverage and coverage.upper is not None and coverage.upper < 0.9:
        return [f"its 95% interval held the value for only {coverage.estimate:.0%}"]
    return []
