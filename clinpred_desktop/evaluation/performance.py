"""The measures that every report leads with, and what kind of evidence they are."""

from dataclasses import dataclass
from enum import StrEnum

from clinpred_desktop.evaluation import calibration, discrimination
from clinpred_desktop.evaluation.sample import Sample
from clinpred_desktop.scoring.model import Estimate
from clinpred_desktop.wording import count

# Fewer of either outcome than this cannot pin down calibration (Vergouwe et al., 2005).
ENOUGH_EVENTS = 100


class Basis(StrEnum):
    APPARENT = "apparent"
    INTERNAL = "internal"
    EXTERNAL = "external"


@dataclass(frozen=True)
class Measures:
    auc: Estimate
    brier: Estimate
    calibration_intercept: Estimate
    calibration_slope: Estimate
    oe_ratio: Estimate
    curve: calibration.Curve

    @classmethod
    def of(cls, sample: Sample) -> "Measures":
        return cls(
            discrimination.auc(sample),
            calibration.brier(sample),
            calibration.intercept(sample),
            calibration.slope(sample),
            calibration.oe_ratio(sample),
            calibration.curve(sample),
        )

    @property
    def ici(self) -> Estimate:
        return self.curve.ici


@dataclass(frozen=True)
class Evaluation:
    basis: Basis
    method: str  # Completes "Checked by ...".
    measures: Measures
    sample: Sample  # For a fit, the out-of-fold risks.
    apparent: Measures | None = None
    notes: tuple[str, ...] = ()

    @property
    def rarer(self) -> int:
        return min(self.sample.event_count, len(self.sample) - self.sample.event_count)

    @property
    def warnings(self) -> list[str]:
        found = []
        auc = self.measures.auc.estimate
        if self.basis is not Basis.INTERNAL and auc is not None and auc < 0.5:
            found.append(
                "The AUC is below 0.5: people with the event were given lower risks than people "
                "without it. Check that the event is the right level."
            )
        if self.basis is Basis.APPARENT:
            found.append(
                "Some or all of these patients were used to develop the model, "
                "so the figures are apparent and "
                "flatter it. Validate on other patients."
            )
        if self.basis is Basis.EXTERNAL and self.rarer < ENOUGH_EVENTS:
            found.append(
                f"Too few events to tell how well it is calibrated: {self.rarer} with the rarer "
                f"outcome, where about {ENOUGH_EVENTS} are needed."
            )
        if self.sample.clipped:
            found.append(
                f"{count(self.sample.clipped, 'risk')} of 0 or 1 had to be clipped to give log "
                "odds for the calibration intercept and slope. Other measures use them unchanged."
            )
        return found
