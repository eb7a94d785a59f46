"""The small regressions that update a model. Rows have a weight of 0 or 1.

Each gives NaN where it has no answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.evaluation.newton import maximise
from clinpred_desktop.evaluation.partial_likelihood import Hazards, PartialLikelihood, shifted
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.cox import Cox
from clinpred_desktop.fitting.design import standardising
from clinpred_desktop.fitting.distributions import student_quantiles
from clinpred_desktop.fitting.methods.common import sandwich
from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.scoring.arrays import Floats, expit, logit
from clinpred_desktop.scoring.outcomes import LevelsOutcome
from clinpred_desktop.scoring.uncertainty import NORMAL_SCORES, Residuals

_CERTAIN = 1e30  # The information of a slope that is held fixed.


@dataclass(frozen=True)
class Line:
    """An intercept for each score, and a slope for each column."""

    intercepts: Floats
    slopes: Floats
    # Of the intercepts and then the slopes. These two are only for a fit to every row.
    covariance: Callable[[], Floats | None] = lambda: None
    residuals: Callable[[], Residuals | None] = lambda: None


def binomial(cohort: Cohort, x: Floats, offset: Floats, weights: Floats, *, hazard: bool) -> Line:
    """On the log odds or, with `hazard`, on the log cumulative hazard."""
    matrix = np.column_stack([np.ones(len(x)), x])
    scaling = standardising(matrix, weights)
    matrix, events = matrix @ scaling, cohort.outcomes

    def parts(at: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Each row's log likelihood, its gradient, and its observed and expected information."""
        scores = offset + matrix @ at
        if not hazard:
            risks = expit(scores)
            variance = risks * (1 - risks)
            return events * scores - np.logaddexp(0, scores), events - risks, variance, variance
        total = np.exp(scores.clip(-40, 6))
        risks, ratio = -np.expm1(-total), total / np.expm1(total)
        height = np.where(events, np.log(risks), -total)
        observed = np.where(events, ratio * (total / risks - 1), total)
        return height, np.where(events, ratio, -total), observed, total * ratio

    def likelihood(at: Floats) -> tuple[float, Floats, Floats]:
        checkpoint()
        height, gradient, information, _ = (weights * part for part in parts(at))
        return float(height.sum()), gradient @ matrix, (matrix.T * information) @ matrix

    start = np.zeros(len(scaling))
    start[0] = logit(np.clip(np.average(events, weights=weights), 0.001, 0.6))
    start[0] -= np.average(offset, weights=weights)
    found = maximise(likelihood, start)

    def covariance() -> Floats:
        _, gradient, _, expected = parts(found.parameters)
        inverse: Floats = np.linalg.inv((matrix.T * expected) @ matrix)
        if cohort.patients is not None:
            inverse = sandwich(inverse, matrix * gradient[:, None], cohort.units)
        return scaling @ inverse @ scaling.T

    parameters = scaling @ found.parameters
    return Line(parameters[:1], parameters[1:], covariance)


def least_squares(cohort: Cohort, x: Floats, offset: Floats, weights: Floats) -> Line:
    matrix = np.column_stack([np.ones(len(x)), x])
    scaling = standardising(matrix, weights)
    matrix, values = matrix @ scaling, cohort.outcomes - offset
    found = np.linalg.lstsq(matrix[weights > 0], values[weights > 0], 1e-11)[0]
    errors, freedom = values - matrix @ found, max(1, len(x) - len(found))
    sd = max(float(np.sqrt(errors @ errors / freedom)), 1e-12)

    def covariance() -> Floats:
        inverse = np.linalg.inv(matrix.T @ matrix)
        own: Floats = sd**2 * inverse
        if cohort.patients is not None:
            own = sandwich(inverse, matrix * errors[:, None], cohort.units)
        return scaling @ own @ scaling.T

    def residuals() -> Residuals:
        quantiles = student_quantiles(NORMAL_SCORES, min(freedom, max(1, cohort.unit_count - 1)))
        return Residuals(quantiles=(sd * quantiles).tolist(), sd=sd)

    parameters = scaling @ found
    return Line(parameters[:1], parameters[1:], covariance, residuals)


def cox(cohort: Cohort, x: Floats, horizons: Sequence[float], weights: Floats) -> Line:
    model = Cox(x, cohort.follow_up, horizons)
    found = model.fit(weights)
    slopes = found.slopes * (np.nan if found.steadied else 1)
    return Line(found.log_baselines, slopes, lambda: model.covariance(found, cohort.patients))


def new_baselines(
    cohort: Cohort, scores: Floats, horizons: Sequence[float], weights: Floats, *, free: bool
) -> Line:
    """A baseline at each horizon, under one slope: which is 1, unless it is `free`."""
    if not weights @ cohort.outcomes:
        return Line(np.full(len(horizons), np.nan), np.ones(1))
    lines = [PartialLikelihood(own[:, None], cohort.follow_up, weights) for own in scores.T]
    first, slope, information = lines[0], np.ones(1), np.full((1, 1), _CERTAIN)
    if free:
        found = maximise(first, first.scales)
        slope, information = found.parameters / first.scales, found.information
    intercepts = [
        np.log(Hazards(line, slope * line.scales).baselines([horizon])) - line.centres * slope
        for line, horizon in zip(lines, horizons, strict=True)
    ]

    def covariance() -> Floats:
        hazards = Hazards(first, slope * first.scales)
        units = np.append(np.ones(len(horizons)), first.scales)
        centred = hazards.covariance(horizons, information, cohort.patients)
        return shifted(centred / np.outer(units, units), np.array([line.centres for line in lines]))

    return Line(np.concatenate(intercepts), slope, covariance)


def level_shifts(outcome: LevelsOutcome, cohort: Cohort, scores: Floats, weights: Floats) -> Line:
    """Shifts under which each level is expected as often as it was seen."""

    def as_scores(shares: Floats) -> Floats:
        if outcome.kind == "ordered":
            return logit(shares[:0:-1].cumsum()[::-1])
        return np.log(shares[1:] / shares[0])

    seen = np.bincount(cohort.outcomes, weights, len(outcome.levels)) / weights.sum()
    shifts = np.zeros(outcome.score_count)
    for _ in range(2000 if seen.all() else 0):
        checkpoint()
        expected = weights @ outcome.shares(scores + shifts) / weights.sum()
        step = as_scores(seen) - as_scores(expected)
        shifts += step
        if np.abs(step).max() < 1e-9:
            return Line(shifts, np.ones(1))
    return Line(shifts * np.nan, np.ones(1))
