"""Following each column through a pipeline's steps, to what its estimator is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.pipelines.reader import too_large
from clinpred_desktop.library.pipelines.saved import (
    Plain,
    Saved,
    expect,
    items,
    numbers,
    plain,
    plains,
)
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.predictors import MOST_COEFFICIENTS
from clinpred_desktop.scoring.terms import MOST_SCALINGS, Scaling
from clinpred_desktop.wording import quoted

_MOST_STEPS, _DEEPEST = 500, 10
_SEARCHES = ("GridSearchCV", "RandomizedSearchCV")
_SUPPORTED = (
    "ClinPred converts SimpleImputer, StandardScaler, MinMaxScaler, RobustScaler and "
    "OneHotEncoder, before a linear or logistic regression, a random forest or a tree."
)


@dataclass(frozen=True)
class Column:
    source: int  # Its place among the columns that the pipeline is given.
    fill: Plain = None
    categories: tuple[Plain, ...] = ()
    category: int = 0  # The one that it is the dummy of, where there are categories.
    ignores_unseen: bool = False
    scalings: tuple[Scaling, ...] = ()
    usual: tuple[float, float] | None = None  # Before any scaling.

    def scaled(self, values: Floats) -> Floats:
        for scaling in self.scalings:
            values = scaling.apply(values)
        return values

    def unscaled(self, values: Floats) -> Floats:
        for scaling in reversed(self.scalings):
            values = scaling.invert(values)
        return values


def unsupported(what: str, remedy: str = "Ask for the pipeline without it.") -> UserError:
    return UserError(f"It uses {what}, which ClinPred cannot convert.", remedy)


def unknown_step(step: Saved) -> UserError:
    return unsupported(quoted(step.kind or str(step.maker)), _SUPPORTED)


def check_known(steps: list[Saved]) -> None:
    for step in steps:
        if step.kind not in (*_TRANSFORMERS, "ColumnTransformer"):
            raise unknown_step(step)


class Walk:
    """It counts its steps, since a file can nest one pipeline within itself."""

    def __init__(self) -> None:
        self._taken = 0

    def steps(self, step: object, depth: int = 0) -> list[Saved]:
        """Those that do something, in order."""
        self._taken += 1
        if self._taken > _MOST_STEPS or depth > _DEEPEST:
            raise too_large()
        if step is None or step == "passthrough":
            return []
        saved = expect(step, Saved)
        if saved.kind in _SEARCHES:
            return self.steps(saved["best_estimator_"], depth + 1)
        if saved.kind != "Pipeline":
            return [saved]
        return [one for _, inner in items(saved["steps"]) for one in self.steps(inner, depth + 1)]

    def through(self, steps: list[Saved], columns: list[Column], depth: int = 0) -> list[Column]:
        check_known(steps)
        for step in steps:
            if step.kind == "ColumnTransformer":
                columns = self._side_by_side(step, columns, depth + 1)
            else:
                columns = _TRANSFORMERS[step.kind](step, columns)
        return columns

    def _side_by_side(self, step: Saved, columns: list[Column], depth: int) -> list[Column]:
        if step.get("transformer_weights") is not None:
            raise unsupported("transformer_weights")
        found: list[Column] = []
        for name, transformer, _ in items(step["transformers_"]):
            places = plains(step["_transformer_to_input_indices"][plain(name)])
            check_width(len(found) + len(places) * (transformer != "drop"))
            steps = self.steps(None if transformer == "drop" else transformer, depth)
            if places and transformer != "drop":
                found += self.through(steps, [columns[expect(at, int)] for at in places], depth)
        check_width(len(found))
        return found


def check_width(width: int) -> None:
    if width >= MOST_COEFFICIENTS:
        raise too_large()


def _unchanged(step: Saved, columns: list[Column]) -> list[Column]:
    """This is how a fitted ColumnTransformer holds "passthrough"."""
    if step["func"] is not None:
        raise unsupported("a FunctionTransformer with a function of its own")
    return columns


def _imputed(step: Saved, columns: list[Column]) -> list[Column]:
    if plain(step["missing_values"]) is not None:
        raise unsupported("a SimpleImputer whose missing_values is not a blank")
    if step["indicator_"] is not None and items(expect(step["indicator_"], Saved)["features_"]):
        raise unsupported("a SimpleImputer with add_indicator")
    found = []
    for column, fill in zip(columns, plains(step["statistics_"]), strict=True):
        if fill is None:  # The column was wholly blank, and the imputer drops it.
            continue
        if column.scalings:
            fill = float(column.unscaled(numbers(fill)))
        has_no_blanks = column.categories or column.fill is not None
        found.append(column if has_no_blanks else replace(column, fill=fill))
    return found


def _one_hot(step: Saved, columns: list[Column]) -> list[Column]:
    if any(rare is not None for rare in items(step.get("_infrequent_indices") or [])):
        raise unsupported("a OneHotEncoder that pools infrequent categories")
    dropped = [None] * len(columns) if step["drop_idx_"] is None else plains(step["drop_idx_"])
    found = []
    for column, saved, drop in zip(columns, items(step["categories_"]), dropped, strict=True):
        if column.scalings or column.categories:
            raise unsupported("a OneHotEncoder on columns that are already scaled or coded")
        categories = tuple(plains(saved))
        coded = replace(
            column, categories=categories, ignores_unseen=step["handle_unknown"] != "error"
        )
        found += [replace(coded, category=at) for at in range(len(categories)) if at != drop]
        check_width(len(found))
    return found


def _standardised(step: Saved, columns: list[Column]) -> list[Column]:
    # The mean is kept even where it is not subtracted.
    means, sds = _each(step, "mean_", columns, 0), _each(step, "scale_", columns, 1)
    centres = means if plain(step["with_mean"]) else 0 * means
    found = []
    for column, centre, mean, sd in zip(columns, centres, means, sds, strict=True):
        is_yes_no = abs(sd**2 - mean * (1 - mean)) < 1e-9
        usual = (0, 1) if is_yes_no else _around(mean, 3 * sd)
        scaling = Scaling(centre=centre, divisor=sd)
        found.append(_scaled(column, scaling, None if step["scale_"] is None else usual))
    return found


def _robustly_scaled(step: Saved, columns: list[Column]) -> list[Column]:
    medians, spreads = _each(step, "center_", columns, 0), _each(step, "scale_", columns, 1)
    known = step["center_"] is not None and step["scale_"] is not None
    return [
        _scaled(
            column,
            Scaling(centre=median, divisor=spread),
            _around(median, 2.5 * spread) if known else None,
        )
        for column, median, spread in zip(columns, medians, spreads, strict=True)
    ]


def _min_max_scaled(step: Saved, columns: list[Column]) -> list[Column]:
    if plain(step.get("clip")):
        raise unsupported("a MinMaxScaler with clip")
    parts = (_each(step, name, columns, 0) for name in ("scale_", "min_", "data_min_", "data_max_"))
    return [
        _scaled(column, Scaling(factor=factor, offset=offset), (low, high) if low < high else None)
        for column, factor, offset, low, high in zip(columns, *parts, strict=True)
    ]


def _each(step: Saved, name: str, columns: list[Column], otherwise: float) -> Floats:
    if step[name] is None:
        return np.full(len(columns), float(otherwise))
    return numbers(step[name]).reshape(len(columns))


def _around(middle: float, reach: float) -> tuple[float, float]:
    """Most measurements cannot be negative, so one that is well above zero is taken not to be."""
    low = middle - reach
    return max(low, 0) if middle > reach / 6 else low, middle + reach


def _scaled(column: Column, scaling: Scaling, usual: tuple[float, float] | None) -> Column:
    if len(column.scalings) >= MOST_SCALINGS:
        raise too_large()
    first = usual if not column.scalings else column.usual
    return replace(column, scalings=(*column.scalings, scaling), usual=first)


_TRANSFORMERS: dict[str, Callable[[Saved, list[Column]], list[Column]]] = {
    "FunctionTransformer": _unchanged,
    "SimpleImputer": _imputed,
    "OneHotEncoder": _one_hot,
    "StandardScaler": _standardised,
    "RobustScaler": _robustly_scaled,
    "MinMaxScaler": _min_max_scaled,
}
