"""The ways to fit. A method listed here appears in the window, the commands and the tests."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.design import Design, learns_from_rows, make_design
from clinpred_desktop.fitting.logistic import Regression, solve
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.predictors import LinearPredictor
from clinpred_desktop.scoring.terms import column_spans
from clinpred_desktop.wording import listed, quoted

_RESAMPLE_TOLERANCE = 1e-6

# Replays the whole recipe once for each row of weights, and gives every row's log odds.
Replay = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Estimated:
    method: str  # The one that was used, which may not be the one that was asked for.
    predictor: LinearPredictor
    log_odds: Floats
    replay: Replay
    notes: tuple[str, ...]


class Method(Protocol):
    @property
    def label(self) -> str: ...

    def fit(self, recipe: Recipe, cohort: Cohort, design: Design) -> Estimated: ...


@dataclass(frozen=True)
class Logistic:
    label: str
    always_firth: bool

    def fit(self, recipe: Recipe, cohort: Cohort, design: Design) -> Estimated:
        matrix, events = design.matrix, cohort.events
        solution = solve(matrix, events, np.ones(len(cohort)), firth=self.always_firth)
        coefficients = solution.coefficients
        if np.isnan(coefficients).any():
            raise UserError("The fit did not settle.", "Use fewer predictors, knots or levels.")
        regression = Regression(matrix, events)
        predictor = LinearPredictor(
            terms=design.terms,
            coefficients=coefficients.tolist(),
            covariance=regression.covariance(coefficients, cohort.patients).tolist(),
        )
        redesign, base_rate = learns_from_rows(recipe, cohort), not design.terms
        near = matrix @ coefficients if redesign and not solution.firth else None

        def replay(weights: Floats) -> Floats:
            if redesign or solution.firth:
                log_odds = np.full(weights.shape, np.nan)
            else:
                log_odds = (
                    regression.maximise(weights, coefficients, _RESAMPLE_TOLERANCE) @ matrix.T
                )
            for index in np.flatnonzero(np.isnan(log_odds[:, 0])):
                drawn = weights[index]
                # With one outcome only, a base rate can still be had, by Firth's method.
                if (drawn[events].any() and drawn[~events].any()) or (drawn.any() and base_rate):
                    own = make_design(recipe, cohort, drawn).matrix
                    refit = solve(
                        own,
                        events,
                        drawn,
                        firth=self.always_firth,
                        tolerance=_RESAMPLE_TOLERANCE,
                        near=near,
                    )
                    log_odds[index] = own @ refit.coefficients
            return log_odds

        separated = solution.firth and not self.always_firth
        notes = (_separation_note(design, cohort),) if separated else ()
        method = "firth" if solution.firth else "logistic"
        return Estimated(method, predictor, matrix @ coefficients, replay, notes)


def _separation_note(design: Design, cohort: Cohort) -> str:
    everyone = np.ones((1, len(cohort)))
    alone = []
    for term, span in zip(design.terms, column_spans(design.terms), strict=True):
        matrix = np.column_stack([design.matrix[:, 0], design.matrix[:, span]])
        if np.isnan(Regression(matrix, cohort.events).maximise(everyone, None, 1e-6)).any():
            alone.append(" × ".join(term.inputs))
    together = [term.inputs[0] for term in design.terms if len(term.inputs) == 1]
    culprit = listed(alone) if alone else f"{listed(together)} together"
    return (
        f"The data are separated: for some values of {culprit}, everyone or no one had the "
        "event. Ordinary logistic regression has no answer then, so Firth's method was used."
    )


METHODS: dict[str, Method] = {
    "logistic": Logistic("Logistic regression", always_firth=False),
    "firth": Logistic("Firth's logistic regression", always_firth=True),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        choices = listed(list(METHODS), "or", most=30)
        raise UserError(f"There is no method {quoted(name)}.", f"Choose {choices}.")
    return METHODS[name]
