"""A method listed here appears in the window, the commands, the comparison and the tests."""

from dataclasses import dataclass
from importlib import import_module

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.fitting.methods.case_control import case_control
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.fitting.resampling import batch_size
from clinpred_desktop.fitting.study import Estimated, Study
from clinpred_desktop.wording import listed, quoted

_CELLS_IN_A_SEARCH = 100_000
_PLAIN = {
    "binary": "logistic",
    "number": "linear",
    "ordered": "ordinal",
    "unordered": "multinomial",
    "survival": "cox",
}


@dataclass(frozen=True)
class Method:
    name: str
    kinds: str  # Of outcome, between spaces.
    function: str  # In this package. It is imported when first used, as some need scikit-learn.
    plain: bool = False  # An unpenalised regression, whose intervals have a formula.
    shaped: bool = True  # Whether it uses splines and interactions.
    tuned: bool = False

    def suits(self, kind: str) -> bool:
        return kind in self.kinds.split()

    def study(self, study: Study) -> Study:
        """With only as much of the recipe as this method uses."""
        recipe = study.recipe.replace(method=self.name)
        if self.name == BASE_RATE:
            recipe = recipe.without(predictor.column for predictor in recipe.predictors)
        if not self.shaped:
            straight = [predictor.replace(knots=0) for predictor in recipe.predictors]
            recipe = recipe.replace(predictors=straight, interactions=())
        cohort = study.cohort.only(predictor.column for predictor in recipe.predictors)
        return Study(recipe, cohort, study.imputations)

    def batch(self, study: Study) -> int:
        """How many replays to ask for at once. The number of cores has no say in it."""
        if self.plain:
            return batch_size(study.cohort)
        if self.name == FOREST or not self.tuned:
            return 1
        rows, width = study.whole.matrix.shape
        # The searches of a batch must agree on whether there are more columns than rows.
        return 1 if 2 * width > rows else max(1, min(25, _CELLS_IN_A_SEARCH // (rows * width)))

    def fit(self, study: Study, progress: Progress = unwatched) -> Estimated:
        function = self.function or METHODS[_PLAIN[study.recipe.outcome.kind]].function
        module, _, name = function.partition(".")
        estimated = getattr(import_module(f"{__package__}.{module}"), name)(study, progress)
        return estimated if study.recipe.base_rate is None else case_control(study, estimated)


BASE_RATE, FOREST = "base-rate", "forest"
_EITHER = "binary number"
# From the simplest to the most complex, which is the order that a comparison prefers them in.
_ALL = (
    Method(BASE_RATE, " ".join(_PLAIN), "", plain=True),
    Method("take-the-best", "binary", "simple.take_the_best", shaped=False),
    Method("unit-weights", _EITHER, "simple.unit_weights", shaped=False),
    Method("naive-bayes", "binary unordered", "bayes.naive_bayes", shaped=False),
    Method("logistic", "binary", "binary.logistic", plain=True),
    Method("firth", "binary", "binary.firth", plain=True),
    Method("linear", "number", "linear.linear", plain=True),
    Method("ordinal", "ordered", "levels.regression", plain=True),
    Method("multinomial", "unordered", "levels.regression", plain=True),
    Method("cox", "survival", "survival.cox", plain=True),
    Method("lasso", _EITHER, "penalised.lasso", tuned=True),
    Method("ridge", _EITHER, "penalised.ridge", tuned=True),
    Method("elastic-net", _EITHER, "penalised.elastic_net", tuned=True),
    Method(
        FOREST,
        f"{_EITHER} ordered unordered",
        "forest.forest",
        shaped=False,
        tuned=True,
    ),
)
METHODS = {method.name: method for method in _ALL}


def methods_for(kind: str) -> list[Method]:
    return [method for method in _ALL if method.suits(kind)]


def method_of(recipe: Recipe) -> Method:
    kind = recipe.outcome.kind
    name = recipe.method or _PLAIN[kind]
    if name not in METHODS or not METHODS[name].suits(kind):
        choices = listed([method.name for method in methods_for(kind)], "or", most=30)
        raise UserError(
            f"There is no method {quoted(name)} for this outcome.", f"Choose {choices}."
        )
    return METHODS[name]
