"""A model as a sum of terms, and the way from that sum to its figure, for one kind of patient."""

from collections.abc import Mapping

import numpy as np

from clinpred_desktop.scoring.arrays import Cases, Floats, repeated, size_of
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import LinearPredictor
from clinpred_desktop.scoring.syntax import parse


class Sum:
    def __init__(self, model: Model, case: Mapping[str, float]) -> None:
        """Of `case`, only the model's settings count. One that is not known is taken as typical."""
        predictor = model.predictor
        assert isinstance(predictor, LinearPredictor | FormulaPredictor)
        self._model, self._predictor = model, predictor
        self._case = model.typical_case | {
            name: case[name] for name in settings_of(model) if name in case
        }
        self.caption, self.constant = "", 0.0
        self.terms = dict(enumerate(predictor.term_inputs))  # Each term's inputs.
        if isinstance(predictor, LinearPredictor):
            self.constant = predictor.coefficients[0]
            return
        self._one = repeated(self._case, 1)
        stratum = self._stratum = int(predictor.stratum_of(self._one)[0])
        free = {
            index: tuple(name for name in inputs if name not in predictor.settings)
            for index, inputs in self.terms.items()
            if predictor.items[index].coefficients[stratum]
        }
        self.terms = {index: inputs for index, inputs in free.items() if inputs}
        self.constant = sum(
            float(self.effect(index, {})[0]) for index in free if index not in self.terms
        )
        given = (model.input(name) for name in predictor.settings)
        self.caption = ", ".join(item.describe(self._case[item.name]) for item in given)

    def effect(self, term: int, cases: Cases) -> Floats:
        if isinstance(self._predictor, LinearPredictor):
            return self._predictor.effect(term, cases)
        found = self._predictor.contribution(term, self._stratum, {**self._one, **cases})
        return found + np.zeros(size_of(cases))

    def figure_at(self, sums: Floats) -> Floats:
        model, flat = self._model, np.ravel(sums)
        cases = repeated(self._case, len(flat))
        scores = model.adjusted(self._predictor.scores_from(flat, cases), cases)[0]
        return model.figure_at(scores[:, model.outcome.lead]).reshape(np.shape(sums))

    def sum_at(self, figures: Floats, low: float, high: float) -> Floats:
        """By interpolation between `low` and `high`, which is exact where the reading is a line."""
        sums = np.linspace(2 * low - high - 1, 2 * high - low + 1, 600)
        cases = repeated(self._case, len(sums))
        scores = self._model.adjusted(self._predictor.scores_from(sums, cases), cases)[0]
        readings, wanted = scores[:, self._model.outcome.lead], self._model.reading_at(figures)
        if isinstance(self._predictor, LinearPredictor):
            return sums[0] + (wanted - readings[0]) * np.ptp(sums) / np.ptp(readings)
        known = np.isfinite(readings)
        order = np.argsort(readings[known], kind="stable")
        return np.interp(wanted, readings[known][order], sums[known][order])


def settings_of(model: Model) -> tuple[str, ...]:
    """The inputs that change a nomogram's scales, and so have none of their own."""
    own = model.predictor.settings if isinstance(model.predictor, FormulaPredictor) else ()
    conditions = [rescale.when for rescale in model.adjustments if rescale.when]
    return tuple(
        dict.fromkeys([*own, *(name for when in conditions for name in parse(when).names)])
    )
