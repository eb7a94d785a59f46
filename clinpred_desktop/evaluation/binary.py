"""Risks beside yes/no outcomes, with the measures that validation asks of every kind of sample."""

from dataclasses import dataclass
from functools import cached_property

from clinpred_desktop.evaluation import calibration, discrimination
from clinpred_desktop.evaluation.resamples import differences, drawn_rows, patients_among, points_of
from clinpred_desktop.evaluation.sample import Sample
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate


@dataclass(frozen=True)
class BinarySample(Sample):
    def take(self, rows: Ints) -> "BinarySample":
        patients = patients_among(self.patients, rows)
        return BinarySample(self.events[rows], self.risks[rows], patients, self.base_rate)

    @cached_property
    def smooth(self) -> calibration.Curve:
        return calibration.curve(self)

    def measures(self) -> dict[str, Estimate]:
        return {
            "auc": discrimination.auc(self),
            "calibration_slope": calibration.slope(self),
            "calibration_intercept": calibration.intercept(self),
            "oe_ratio": calibration.oe_ratio(self),
            "ici": self.smooth.ici,
            "brier": calibration.brier(self),
        }

    def ranking(self) -> dict[str, float]:
        return {"auc": discrimination.auc_of(self.events, self.risks)}

    def points(self) -> dict[str, float]:
        if self.event_count in (0, len(self)):
            return {}
        figures = {
            "calibration_slope": calibration.slope(self),
            "calibration_intercept": calibration.intercept(self),
            "oe_ratio": calibration.oe_ratio(self),
            "brier": calibration.brier(self),
        }
        return self.ranking() | points_of(figures)

    def optimism(self, weights: Floats) -> dict[str, float]:
        return differences(self.take(drawn_rows(weights)).points(), self.points())

    def losses(self) -> Floats:
        return self.weights * (self.events - self.risks) ** 2

    @property
    def null_loss(self) -> float:
        return self.rate * (1 - self.rate)
