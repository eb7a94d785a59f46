"""All that a saved pipeline says of itself. It does not say what it predicts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import read_bytes
from clinpred_desktop.library.pipelines.forests import CLASSIFIERS, REGRESSORS, Forest
from clinpred_desktop.library.pipelines.reader import LARGEST_FILE, records
from clinpred_desktop.library.pipelines.regressions import LINEAR, LOGISTIC, coefficients_of
from clinpred_desktop.library.pipelines.saved import Saved, expect, plain, plains
from clinpred_desktop.library.pipelines.sources import Source, level_names, sources_of
from clinpred_desktop.library.pipelines.steps import (
    Column,
    Walk,
    check_known,
    check_width,
    unknown_step,
)
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.outcomes import MOST_OUTCOME_LEVELS
from clinpred_desktop.values import tidy


@dataclass(frozen=True, eq=False)
class Pipeline:
    file_name: str
    estimator: str
    version: str  # Of scikit-learn.
    sources: Sequence[Source]
    named: bool  # Whether the file names its columns.
    classes: tuple[str, ...]  # None for a number.
    rebalanced: bool
    fitted: Forest | Floats  # For a regression, its coefficients.


def load(path: Path) -> Pipeline:
    return from_bytes(read_bytes(path, LARGEST_FILE), path.name)


def from_bytes(data: bytes, name: str) -> Pipeline:
    with refusals(name):
        top = records(data)
        if not isinstance(top, Saved):
            raise UserError("It holds something other than one model.", "Ask for the model alone.")
        return _converted(top, name)


@contextmanager
def refusals(name: str) -> Iterator[None]:
    opening = f"{name} cannot be imported."
    try:
        with np.errstate(all="raise", under="ignore"):
            yield
    except UserError as error:
        raise UserError(f"{opening} {error.cause}", error.remedy) from None
    except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError) as error:
        raise UserError(
            f"{opening} It is damaged, was never fitted, or is from a scikit-learn before 1.1.",
            "Ask for the fitted pipeline to be saved again with joblib.dump.",
        ) from error


def _converted(top: Saved, file_name: str) -> Pipeline:
    walk = Walk()
    *before, estimator = steps = walk.steps(top)
    check_known(before)
    if estimator.kind not in (*LINEAR, *LOGISTIC, *CLASSIFIERS, *REGRESSORS):
        raise unknown_step(estimator)
    width = expect(plain(steps[0]["n_features_in_"]), int)
    check_width(width)
    given = steps[0].get("feature_names_in_")
    names = [f"x{at + 1}" for at in range(width)] if given is None else plains(given)
    columns = walk.through(before, [Column(at) for at in range(width)])
    if not columns or (len(names), len(columns)) != (width, plain(estimator["n_features_in_"])):
        raise ValueError("the steps do not fit together")
    sources = sources_of([tidy(expect(name, str)) for name in names], columns)
    classes: tuple[str, ...] = ()
    if estimator.kind in (*LOGISTIC, *CLASSIFIERS) and plain(estimator.get("n_outputs_") or 1) == 1:
        classes = level_names("outcome", plains(estimator["classes_"]), MOST_OUTCOME_LEVELS)
    fitted: Forest | Floats
    if estimator.kind in (*LINEAR, *LOGISTIC):
        fitted = coefficients_of(estimator, sources, len(classes))
    else:
        fitted = Forest.of(estimator, len(classes))
        sources = [fitted.with_range(source) for source in sources]
    return Pipeline(
        file_name=file_name,
        estimator=estimator.kind,
        version=tidy(expect(plain(estimator["_sklearn_version"]), str)),
        sources=sources,
        named=given is not None,
        classes=classes,
        rebalanced=estimator.get("class_weight") is not None,
        fitted=fitted,
    )
