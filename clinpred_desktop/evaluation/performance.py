"""How well some predictions did, and what kind of evidence that is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from clinpred_desktop.evaluation import survival_decisions, thresholds
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.calibration import Curve
from clinpred_desktop.evaluation.levels import LevelSample
from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.wording import count

# Fewer of either outcome than this cannot pin down calibration (Vergouwe et al., 2005).
ENOUGH_EVENTS = 100

# Each can be cut up (take), judged (measures, points, ranking, optimism) and compared (losses).
Predictions = BinarySample | NumberSample | LevelSample | SurvivalSample
RiskSample = BinarySample | SurvivalSample
AtAnyThreshold = thresholds.AtThreshold | survival_decisions.AtThreshold


class Basis(StrEnum):
    APPARENT = "apparent"
    INTERNAL = "internal"
    TEMPORAL = "temporal"
    HELD_OUT = "held-out"
    EXTERNAL = "external"

    @property
    def resampled(self) -> bool:
        """Whether the figures are of refits, so that their intervals are only approximate."""
        return self in (Basis.INTERNAL, Basis.TEMPORAL)


@dataclass(frozen=True)
class Part:
    """One site, period or horizon."""

    name: str
    rows: int
    measures: Mapping[str, Estimate]


@dataclass(frozen=True)
class Evaluation:
    basis: Basis
    method: str  # Completes "Checked by ...".
    measures: Mapping[str, Estimate]
    sample: Predictions  # For a fit, the out-of-fold predictions.
    apparent: Mapping[str, Estimate] | None = None
    notes: tuple[str, ...] = ()
    curve: Curve | None = None  # Where the bootstrap has corrected it.
    groups: tuple[Part, ...] = ()
    later_horizons: tuple[Part, ...] = ()
    bands: Ints | None = None  # Each row's, where they do not follow from the predictions alone.

    @property
    def kind(self) -> str:
        """Of outcome."""
        if isinstance(self.sample, LevelSample):
            return "ordered" if self.sample.ordered else "unordered"
        return {BinarySample: "binary", NumberSample: "number"}.get(type(self.sample), "survival")

    @property
    def approximate(self) -> bool:
        """Whether simulation has yet to show that all its intervals cover."""
        case_control = isinstance(self.sample, BinarySample) and self.sample.base_rate is not None
        return self.basis.resampled or case_control

    @property
    def headline(self) -> dict[str, Estimate]:
        """Without the figures for single levels."""
        return {key: figure for key, figure in self.measures.items() if " " not in key}

    @property
    def warnings(self) -> list[str]:
        found, sample = [], self.sample
        auc = self.measures["auc"].estimate if "auc" in self.measures else None
        if not self.basis.resampled and auc is not None and auc < 0.5:
            found.append(
                "The AUC is below 0.5: people with the event were given lower risks than people "
                "without it. Check that the event is the right level."
            )
        if self.basis is Basis.APPARENT:
            found.append(
                "Some or all of these patients were used to develop the model, so the figures are "
                "apparent and flatter it. Validate on other patients."
            )
        number, what = evidence(sample)
        if self.basis in (Basis.EXTERNAL, Basis.HELD_OUT) and number < ENOUGH_EVENTS:
            few = "rows" if isinstance(sample, NumberSample) else "events"
            found.append(
                f"Too few {few} to tell how well it is calibrated: {number} {what}, where about "
                f"{ENOUGH_EVENTS} are needed."
            )
        if isinstance(sample, BinarySample) and sample.clipped:
            found.append(
                f"{count(sample.clipped, 'risk')} of 0 or 1 had to be clipped to give log "
                "odds for the calibration intercept and slope. Other measures use them unchanged."
            )
        return found


def evidence(sample: Predictions) -> tuple[int, str]:
    if isinstance(sample, BinarySample):
        return min(sample.event_count, len(sample) - sample.event_count), "with the rarer outcome"
    if isinstance(sample, LevelSample):
        return int(sample.confusion.sum(axis=1).min()), "with the rarest level"
    if isinstance(sample, SurvivalSample):
        return sample.follow_up.events_by(sample.horizon), "by the horizon"
    return len(sample), "in all"


def risks_in(sample: Predictions, lead: int) -> RiskSample | None:
    """The risks that a threshold can be set on."""
    if isinstance(sample, LevelSample):
        return sample.parts[lead] if sample.ordered else None
    return None if isinstance(sample, NumberSample) else sample


def at_each(sample: RiskSample, cuts: Iterable[float]) -> Sequence[AtAnyThreshold]:
    if isinstance(sample, BinarySample):
        return thresholds.at_thresholds(sample, cuts)
    return survival_decisions.at_thresholds(sample, cuts)


def benefits_of(sample: RiskSample, threshold: float) -> Floats:
    if isinstance(sample, BinarySample):
        return thresholds.benefits(sample, threshold)
    return survival_decisions.benefits(sample, threshold)
