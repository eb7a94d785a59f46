"""How much one patient's figure would move, had the model been fitted to another such sample."""

import math
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.errors import Progress
from clinpred_desktop.fitting.design import standardising
from clinpred_desktop.fitting.methods.registry import method_of
from clinpred_desktop.fitting.recipe import REFITS
from clinpred_desktop.fitting.resampling import draw_resamples, run_batches
from clinpred_desktop.fitting.study import Estimated, Study
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.predictors import (
    Additive,
    LinearPredictor,
    MultinomialPredictor,
)
from clinpred_desktop.scoring.terms import design_matrix
from clinpred_desktop.scoring.uncertainty import Covariance, ErrorsByReading, Stability

_WATCHED_ROWS, _QUICK_REFITS, _BINS = 2000, 16, 12


@dataclass(frozen=True)
class Movement:
    """For some of the rows, the model's figures and each refit's. NaN where a refit had the row."""

    figures: Floats
    refits: Floats


def watched_rows(study: Study) -> Ints:
    """Enough to pin down every coefficient: some at random, and each column's extremes."""
    matrix = study.whole.matrix
    some = np.random.default_rng(0).permutation(len(matrix))[
        : max(_WATCHED_ROWS, 5 * matrix.shape[1])
    ]
    return np.unique([*some, *matrix.argmax(axis=0), *matrix.argmin(axis=0)])


def refit(study: Study, estimated: Estimated, rows: Ints, progress: Progress) -> Floats:
    """The scores of `rows`, from replays of the recipe on bootstrap resamples."""
    count = study.recipe.refits or (_QUICK_REFITS if estimated.refit else REFITS)
    size = method_of(study.recipe).batch(study)

    def work(start: int) -> Floats:
        random = np.random.default_rng([study.recipe.seed, 1, start])
        weights = draw_resamples(study.cohort, min(size, count - start), random)
        scores = (estimated.refit or estimated.replay)(weights)[:, rows]
        usable = np.isfinite(scores).all(axis=(1, 2))
        if estimated.out_of_bag is not None:  # A forest leans towards the outcomes that it saw.
            scores[weights[:, rows] > 0] = np.nan
        return scores[usable]

    return np.concatenate(run_batches(work, range(0, count, size), progress))


def summarise(
    study: Study, estimated: Estimated, rows: Ints, refits: Floats
) -> tuple[Stability, Movement] | tuple[None, None]:
    if len(refits) < 2:
        return None, None
    own = (estimated.scores if estimated.out_of_bag is None else estimated.out_of_bag)[rows]
    predictor, outcome = estimated.predictor, study.recipe.outcome
    flat = refits.reshape(-1, refits.shape[2])
    if not isinstance(predictor, LinearPredictor | MultinomialPredictor):
        readings = outcome.readings(flat).reshape(*refits.shape[:2], -1)
        spread: Covariance | ErrorsByReading = _by_reading(outcome.readings(own), readings)
    else:
        cases = {name: values[rows] for name, values in study.whole.cases.items()}
        spread = _covariance(predictor, design_matrix(predictor.terms, cases, len(rows)), refits)
    moved = study.figures(flat).reshape(*refits.shape[:2], -1)
    return Stability(refits=len(refits), spread=spread), Movement(study.figures(own), moved)


def _covariance(predictor: Additive, matrix: Floats, refits: Floats) -> Covariance:
    """A refit has its own knots, cuts and inputs, so it is first put in the model's own terms."""
    scaling = standardising(matrix, np.ones(len(matrix)))
    shared = isinstance(predictor, LinearPredictor)
    scores = (refits[..., :1] if shared else refits).transpose(0, 2, 1)
    coefficients = scores @ (scaling @ np.linalg.pinv(matrix @ scaling, 1e-9)).T
    steps = (refits[..., 1:] - refits[..., :1]).mean(axis=1)
    parameters = np.hstack([coefficients.reshape(len(refits), -1), *[steps] * shared])
    covariance = np.atleast_2d(np.cov(parameters.T))
    # What those terms cannot express, such as an input that they leave out, moves every case.
    intercepts = np.arange(scores.shape[1]) * matrix.shape[1]
    covariance[intercepts, intercepts] += (
        (scores - coefficients @ matrix.T).var(axis=0).mean(axis=1)
    )
    return Covariance.of(covariance)


def _by_reading(own: Floats, refits: Floats) -> ErrorsByReading:
    known = ~np.isnan(refits)
    counts = known.sum(axis=0)
    centres = np.nansum(refits, axis=0) / counts.clip(min=1)
    squares, freedom = (
        np.nansum((refits - centres) ** 2, axis=0).ravel(),
        (counts - 1).clip(min=0).ravel(),
    )
    groups = np.array_split(own.ravel().argsort(kind="stable"), max(1, min(_BINS, own.size // 25)))
    return ErrorsByReading(
        readings=[own.ravel()[group].mean() for group in groups],
        spreads=[
            math.sqrt(squares[group].sum() / max(1, freedom[group].sum())) for group in groups
        ],
    )
