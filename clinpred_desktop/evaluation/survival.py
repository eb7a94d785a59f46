"""Risks by a horizon beside what happened in follow-up, and how well they agree."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinpred_desktop.evaluation import concordance
from clinpred_desktop.evaluation.calibration import Group
from clinpred_desktop.evaluation.follow_up import FollowUp, KaplanMeier, standard_error
from clinpred_desktop.evaluation.newton import maximise, maximise_or_steady
from clinpred_desktop.evaluation.partial_likelihood import Hazards, PartialLikelihood
from clinpred_desktop.evaluation.sample import log_wald, wald
from clinpred_desktop.scoring.arrays import Z95, Flags, Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.terms import spline_basis

_CURVE_POINTS = 101
_CURVE_DRAWS = 400


@dataclass(frozen=True)
class SurvivalCurve:
    """Observed against predicted risk, and the mean gap between them. NaN if there is none."""

    risks: Floats
    observed: Floats
    lower: Floats
    upper: Floats
    ici: Estimate


@dataclass(frozen=True)
class SurvivalSample:
    follow_up: FollowUp
    horizon: float
    risks: Floats
    patients: Ints | None = None  # Where rows repeat, each row's patient, numbered from 0.

    def __len__(self) -> int:
        return len(self.risks)

    def take(self, rows: Ints) -> "SurvivalSample":
        patients = self.patients
        if patients is not None:
            patients = np.unique(patients[rows], return_inverse=True)[1]
        return SurvivalSample(self.follow_up.take(rows), self.horizon, self.risks[rows], patients)

    @cached_property
    def linear_predictor(self) -> Floats:
        return _log_hazard(self.risks).round(10)

    @cached_property
    def had_event(self) -> Flags:
        return self.follow_up.had_event(self.horizon)

    @cached_property
    def kaplan_meier(self) -> KaplanMeier:
        return self.follow_up.kaplan_meier(self.horizon)

    @cached_property
    def _ranks(self) -> Ints:
        return np.unique(self.linear_predictor, return_inverse=True)[1]

    @property
    def observed(self) -> Estimate:
        return self.kaplan_meier.estimate(self.patients)

    def observed_in(self, rows: Flags) -> Estimate:
        patients = None if self.patients is None else self.patients[rows]
        return self.kaplan_meier.take(rows).estimate(patients)

    @property
    def null_loss(self) -> float:
        return self.kaplan_meier.risk * (1 - self.kaplan_meier.risk)

    def losses(self) -> Floats:
        return self.kaplan_meier.censoring_weights * (self.had_event - self.risks) ** 2

    def ranking(self) -> dict[str, float]:
        [c] = concordance.harrell_c(self.follow_up, self._ranks, np.ones((1, len(self))))
        return {"c_index": float(c), "auc": self._auc(self.kaplan_meier.censoring_weights)}

    def _auc(self, weights: Floats) -> float:
        return concordance.time_dependent_auc(self._ranks, self.had_event, weights)

    def points(self) -> dict[str, float]:
        return self._points(np.ones((1, len(self))))[0]

    def optimism(self, weights: Floats) -> dict[str, float]:
        resampled, whole = self._points(np.array([weights, np.ones(len(self))]))
        return {name: resampled[name] - whole[name] for name in whole}

    def _points(self, weightings: Floats) -> list[dict[str, float]]:
        points = []
        concordances = concordance.harrell_c(self.follow_up, self._ranks, weightings)
        for weights, c in zip(weightings, concordances.tolist(), strict=True):
            observed, rows = self.follow_up.kaplan_meier(self.horizon, weights), weights.sum()
            known = weights * observed.censoring_weights
            line = PartialLikelihood(self.linear_predictor[:, None], self.follow_up, weights)
            slope = maximise(line, line.scales, line.last_step(1e-6)).parameters / line.scales
            points.append(
                {
                    "c_index": c,
                    "auc": self._auc(known),
                    "calibration_slope": float(slope[0]),
                    "oe_ratio": float(observed.risk * rows / (weights @ self.risks or math.nan)),
                    "brier": float(known @ (self.had_event - self.risks) ** 2 / rows),
                }
            )
        return points

    def measures(self) -> dict[str, Estimate]:
        observed, patients, losses = self.kaplan_meier, self.patients, self.losses()
        c, on_c = concordance.harrell_c_influence(self.follow_up, self._ranks)
        brier = float(losses.mean())
        on_brier = (observed.through_censoring(losses) - brier) / len(self)
        ratio = observed.risk / (float(self.risks.mean()) or math.nan)
        return {
            "c_index": wald(c, standard_error(on_c, patients), 0, 1),
            "auc": self.auc(),
            "calibration_slope": self.slope(),
            "oe_ratio": log_wald(ratio, observed.error(patients) / (observed.risk or math.nan)),
            "ici": self.curve().ici,
            "brier": wald(brier, standard_error(on_brier, patients), 0, 1),
        }

    def auc(self) -> Estimate:
        auc = self._auc(self.kaplan_meier.censoring_weights)
        on_auc = concordance.auc_influence(auc, self._ranks, self.had_event, self.kaplan_meier)
        return wald(auc, standard_error(on_auc, self.patients), 0, 1)

    def slope(self) -> Estimate:
        line = PartialLikelihood(self.linear_predictor[:, None], self.follow_up)
        found = maximise(line, line.scales)
        if math.isnan(found.log_likelihood):
            return Estimate(estimate=None)
        variance = Hazards(line, found.parameters).covariance([], found.information, self.patients)
        return wald(found.parameters[0] / line.scales[0], variance.item() ** 0.5 / line.scales[0])

    def curve(self) -> SurvivalCurve:
        return self._curve

    @cached_property
    def _curve(self) -> SurvivalCurve:
        """A Cox model on a spline of the linear predictor. Later events have no say in it."""
        predictor = self.linear_predictor
        grid = np.linspace(self.risks.min(), self.risks.max(), _CURVE_POINTS)
        knots = np.unique(np.quantile(predictor, [0.1, 0.5, 0.9])).tolist()

        def basis(x: Floats) -> Floats:
            return spline_basis(x, knots) if len(knots) == 3 else x[:, None]

        spline = PartialLikelihood(basis(predictor), FollowUp(self.follow_up.times, self.had_event))
        found = maximise_or_steady(spline, np.zeros(len(spline.x)), np.ones(len(spline.x)))
        if math.isnan(found.log_likelihood) or not self.kaplan_meier.risk > 0:
            blank = np.full(_CURVE_POINTS, np.nan)
            return SurvivalCurve(grid, blank, blank, blank, Estimate(estimate=None))
        hazards = Hazards(spline, found.parameters)
        fitted = np.concatenate([np.log(hazards.baselines([self.horizon])), found.parameters])
        covariance = hazards.covariance([self.horizon], found.information, self.patients)

        def design(risks: Floats) -> Floats:
            columns = (basis(_log_hazard(risks).round(10)) - spline.centres) / spline.scales
            return np.column_stack([np.ones(len(risks)), columns])

        on_grid = design(grid)
        errors = np.sqrt(np.vecdot(on_grid @ covariance, on_grid).clip(0))
        observed, lower, upper = _risk(on_grid @ fitted + np.outer([0, -Z95, Z95], errors))
        ici = float(np.abs(_risk(design(self.risks) @ fitted) - self.risks).mean())
        typical = np.quantile(self.risks, (np.arange(_CURVE_POINTS) + 0.5) / _CURVE_POINTS)
        drawn = np.random.default_rng(0).multivariate_normal(
            fitted, covariance, _CURVE_DRAWS, check_valid="ignore"
        )
        error = np.abs(_risk(drawn @ design(typical).T) - typical).mean(axis=1).std()
        return SurvivalCurve(grid, observed, lower, upper, wald(ici, error, 0, 1))

    def tenths(self) -> list[Group]:
        """Each at its own mean risk. Tied risks stay together, so there may be fewer than ten."""
        tenth = np.quantile(self.risks, np.arange(1, 10) / 10).searchsorted(self.risks, "left")
        groups = []
        for index in np.flatnonzero(np.bincount(tenth)):
            inside = tenth == index
            rows, events = int(inside.sum()), int(self.had_event[inside].sum())
            mean_risk = float(self.risks[inside].mean())
            groups.append(Group(rows, events, mean_risk, self.observed_in(inside)))
        return groups


def _log_hazard(risks: Floats) -> Floats:
    """Risks of exactly 0 and 1 move in, by little enough that the others keep their order."""
    return np.log(-np.log1p(-risks.clip(1e-16, 1 - 1e-16)))


def _risk(log_hazards: Floats) -> Floats:
    return -np.expm1(-np.exp(log_hazards.clip(max=10)))
