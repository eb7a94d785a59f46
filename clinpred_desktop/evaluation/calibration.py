"""Whether events happen as often as the risks say."""

from dataclasses import dataclass

import numpy as np

from clinpred_desktop.evaluation.sample import Sample, log_wald, two_sided_p, wald
from clinpred_desktop.evaluation.smoothing import Smoother, bin_of, resampled_bins
from clinpred_desktop.scoring.arrays import Flags, Floats, expit, logit
from clinpred_desktop.scoring.estimate import Estimate

_CURVE_POINTS = 101


def brier(sample: Sample) -> Estimate:
    return sample.mean(sample.weights * (sample.events - sample.risks) ** 2, 0, 1)


def oe_ratio(sample: Sample) -> Estimate:
    risks = sample.weights * sample.risks
    expected = float(risks.mean())
    if not expected:
        return Estimate(estimate=None)
    if sample.base_rate is None:
        influence = sample.events.astype(float) - sample.rate
        error = sample.standard_error(influence) / sample.event_count
    else:  # The observed rate is given, so the doubt is all in the expected one.
        error = sample.standard_error(risks) / risks.sum()
    return log_wald(sample.rate / expected, error)


def intercept(sample: Sample) -> Estimate:
    """With the slope held at 1: above 0, the risks are too low on the whole."""
    shift, weights = 0.0, sample.weights
    events = sample.event_count * sample.outcome_weights[0]
    for _ in range(200):
        risks = expit(sample.log_odds + shift)
        expected = weights * risks
        information = float(expected @ (1 - risks))
        step = (events - expected.sum()) / information
        shift += float(np.clip(step, -1, 1))
        if abs(step) < 1e-10:
            if sample.is_simple:
                return wald(shift, information**-0.5)
            scores = weights * (sample.events - risks)
            return wald(shift, sample.standard_error(scores) / information)
    return Estimate(estimate=None)


def slope(sample: Sample) -> Estimate:
    """Below 1, the risks are too extreme; above 1, too timid."""
    weights = None if sample.base_rate is None else sample.weights
    [line] = calibration_lines(sample.events, sample.log_odds[None], weights=weights)
    if np.isnan(line).any():
        return Estimate(estimate=None)
    risks = expit(line[0] + line[1] * sample.log_odds)
    variance = sample.weights * risks * (1 - risks)
    centred = sample.log_odds - variance @ sample.log_odds / variance.sum()
    information = variance @ centred**2
    if sample.is_simple:
        return wald(line[1], information**-0.5)
    scores = sample.weights * centred * (sample.events - risks)
    if sample.base_rate is not None:
        # A few heavy controls of high risk draw the line to themselves, and so hide their error.
        leverage = variance * (1 / variance.sum() + centred**2 / information)
        if sample.patients is not None:
            leverage = np.bincount(sample.patients, leverage)[sample.patients]
        scores /= 1 - leverage.clip(max=0.99)
    return wald(line[1], sample.standard_error(scores) / information)


def calibration_lines(
    events: Flags, log_odds: Floats, tolerance: float = 1e-9, weights: Floats | None = None
) -> Floats:
    """For each row of log odds, the intercept and slope of the events on it. NaN if none."""
    hits = events.astype(float) if weights is None else weights * events
    lines = _newton_lines(hits, weights, log_odds, (0.0, 1.0), 8, tolerance)
    lost = np.isnan(lines[:, 1])
    if lost.any():  # Newton's method can overshoot from a slope of 1, but not from a flat line.
        flat = (float(logit(np.average(events, weights=weights))), 0.0)
        lines[lost] = _newton_lines(hits, weights, log_odds[lost], flat, 30, tolerance)
    return lines


def _newton_lines(
    hits: Floats,
    weights: Floats | None,
    x: Floats,
    start: tuple[float, float],
    iterations: int,
    tolerance: float,
) -> Floats:
    a, b = (np.full(len(x), value) for value in start)
    event_count, event_sum = hits.sum(), x @ hits
    risks, variance = np.empty_like(x), np.empty_like(x)
    with np.errstate(all="ignore"):
        for _ in range(iterations):
            np.multiply(x, -b[:, None], out=risks)
            risks -= a[:, None]
            np.exp(risks, out=risks)
            risks += 1
            np.reciprocal(risks, out=risks)
            np.subtract(1, risks, out=variance)
            if weights is not None:
                risks *= weights
            score_a, score_b = event_count - risks.sum(axis=1), event_sum - np.vecdot(risks, x)
            variance *= risks
            aa, ab = variance.sum(axis=1), np.vecdot(variance, x)
            variance *= x
            bb = np.vecdot(variance, x)
            # Constant risks have no slope.
            determinant = np.where(aa * bb - ab**2 > 1e-12 * aa * bb, aa * bb - ab**2, np.nan)
            step_a = (bb * score_a - ab * score_b) / determinant
            step_b = (aa * score_b - ab * score_a) / determinant
            a, b = a + step_a, b + step_b
            # The error that a Newton step leaves is about the step's square.
            error = step_a**2 + step_b**2
            if not (error >= tolerance).any():
                break
    return np.where((error < tolerance)[:, None], np.column_stack([a, b]), np.nan)


@dataclass(frozen=True)
class Curve:
    """Observed against predicted risk, with an approximate band, and the gaps between them."""

    risks: Floats
    observed: Floats
    lower: Floats
    upper: Floats
    ici: Estimate
    e50: float
    e90: float
    emax: float
    _smoothed: "_Smoothed"

    def less(self, optimism: Floats) -> "Curve":
        """With `optimism` taken off at each of `risks`."""
        return self._smoothed.curve(optimism)


def curve_grid(risks: Floats) -> Floats:
    return np.linspace(risks.min(), risks.max(), _CURVE_POINTS)


def curve(sample: Sample, optimism: Floats | float = 0.0) -> Curve:
    """`optimism` is taken off the curve, at each point of `curve_grid`."""
    return _Smoothed(sample).curve(optimism)


class _Smoothed:
    """The smooth of a sample, and those of its resamples, which are the costly part."""

    def __init__(self, sample: Sample) -> None:
        self._sample, self._grid = sample, curve_grid(sample.risks)
        raw_bins = bin_of(sample.risks)
        bins = (np.bincount(raw_bins) > 0).cumsum()[raw_bins] - 1
        counts = np.bincount(bins, sample.frequencies).astype(float)
        events = np.bincount(bins, sample.frequencies * sample.events).astype(float)
        self._centres = np.bincount(bins, sample.frequencies * sample.risks) / counts
        smoother = Smoother(self._centres, counts, self._grid)
        self._observed = smoother.curve(counts, events)
        self._drawn_counts, drawn_events = resampled_bins(sample, bins)
        drawn = smoother.curve(self._drawn_counts, drawn_events)
        self._drawn = np.where(np.isnan(drawn), self._observed, drawn)

    def curve(self, optimism: Floats | float) -> Curve:
        sample, grid, centres, counts = self._sample, self._grid, self._centres, self._drawn_counts
        observed, drawn = self._observed - optimism, self._drawn - optimism
        gaps = np.abs(np.interp(sample.risks, grid, observed) - sample.risks)
        drawn_gaps = np.abs([np.interp(centres, grid, one) for one in drawn] - centres)
        drawn_ici = np.vecdot(drawn_gaps, counts) / counts.sum(axis=1)
        ici, margin = float((sample.weights * gaps).mean()), 1.96 * drawn_ici.std()
        lower, upper = np.quantile(drawn, [0.025, 0.975], axis=0).clip(0, 1)
        e50, e90, emax = sample.quantiles(gaps, [0.5, 0.9, 1]).tolist()
        interval = Estimate.of(ici, max(0, ici - margin), ici + margin)
        return Curve(grid, observed.clip(0, 1), lower, upper, interval, e50, e90, emax, self)


@dataclass(frozen=True)
class Group:
    rows: int
    events: int
    mean_risk: float
    observed: Estimate


def tenths(sample: Sample) -> list[Group]:
    """Each at its own mean risk. Tied risks stay together, so there may be fewer than ten."""
    tenth = sample.quantiles(sample.risks, np.arange(1, 10) / 10).searchsorted(sample.risks, "left")
    groups = []
    for index in np.flatnonzero(np.bincount(tenth)):
        inside = tenth == index
        rows = np.flatnonzero(inside)
        events = int(sample.events[rows].sum())
        mean_risk = float(np.average(sample.risks[rows], weights=sample.weights[rows]))
        groups.append(Group(len(rows), events, mean_risk, sample.observed(inside)))
    return groups


@dataclass(frozen=True)
class Indexes:
    """Further figures, as rms::val.prob defines them. They assume a simple random sample."""

    intercept_beside_slope: float
    scaled_brier: float
    nagelkerke_r2: float
    discrimination: float
    unreliability: float
    unreliability_p: float
    spiegelhalter_z: float
    spiegelhalter_p: float


def indexes(sample: Sample) -> Indexes:
    def deviance(log_odds: Floats | float) -> float:
        return 2 * float(np.logaddexp(0, np.where(sample.events, -log_odds, log_odds)).sum())

    rows, rate, risks = len(sample), sample.event_count / len(sample), sample.risks
    [line] = calibration_lines(sample.events, sample.log_odds[None])
    with np.errstate(all="ignore"):
        null, given = deviance(float(logit(rate))), deviance(sample.log_odds)
        refitted = deviance(line[0] + line[1] * sample.log_odds)
        lean = 1 - 2 * risks
        z = float((sample.events - risks) @ lean / np.sqrt(lean**2 @ (risks * (1 - risks))))
        return Indexes(
            intercept_beside_slope=line[0],
            scaled_brier=1 - np.mean((sample.events - risks) ** 2) / (rate * (1 - rate)),
            nagelkerke_r2=np.expm1((given - null) / rows) / np.expm1(-null / rows),
            discrimination=(null - given - 1) / rows,
            unreliability=(given - refitted - 2) / rows,
            unreliability_p=np.exp((refitted - given) / 2),
            spiegelhalter_z=z,
            spiegelhalter_p=two_sided_p(z),
        )
