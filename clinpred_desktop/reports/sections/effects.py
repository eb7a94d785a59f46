"""What each input does: effect plots for a regression; importance and dependence for a forest."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from clinpred_desktop.fitting.effects import effects
from clinpred_desktop.reports.content import (
    Block,
    Chart,
    Charts,
    Format,
    Heading,
    Section,
    Table,
    Text,
    cells,
    heading,
    in_rows,
    note,
    with_interval,
)
from clinpred_desktop.reports.plotting import (
    dot_chart,
    named_scale,
    number_scale,
    reach,
    risk_scale,
    series,
)
from clinpred_desktop.scoring.arrays import Floats, repeated
from clinpred_desktop.scoring.estimate import Figures
from clinpred_desktop.scoring.findings import has_findings
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import MEAN, PREDICTION
from clinpred_desktop.scoring.predictors import ForestPredictor
from clinpred_desktop.scoring.provenance import Dependence
from clinpred_desktop.scoring.rounding import figure_name, interval_title

_MOST_PLOTS, _MOST_RANKED, _MOST_LINES = 12, 15, 6
_EFFECTS = {"number": "Difference", "survival": "Hazard ratio"}
DEPENDENCE = (
    "Each curve is the average over patients, with that input moved and the rest as "
    "they are. Where "
    "inputs go together, it takes in patients who could not exist. It shows the model, not cause."
)


def effect_name(model: Model) -> str:
    return (
        "Likelihood ratio"
        if has_findings(model)
        else _EFFECTS.get(model.outcome.kind, "Odds ratio")
    )


def effects_table(model: Model) -> Table:
    found, name = effects(model), effect_name(model)
    sizes = [abs(effect.size.estimate or 0) for effect in found]
    shown_as = (
        Format.FOUR_PLACES if model.is_number and max(sizes, default=1) < 0.5 else Format.TWO_PLACES
    )
    # A shrunken or chosen coefficient has no interval that covers.
    columns = (
        with_interval(f"{name}, 95% interval", shown_as)
        if model.covariance
        else [Heading(title=name, format=shown_as)]
    )
    return Table.of(
        [Heading(title="Predictor"), *columns, Heading(title="Comparison")],
        ([e.predictor, *cells(e.size)[: len(columns)], e.comparison] for e in found),
    )


def effect_chart(model: Model, item: Input) -> Chart:
    """The other inputs are typical. There is a line for each level that it interacts with."""
    terms = model.predictor.terms
    partners = [
        model.input(n) for t in terms for n in t.inputs if item.name in t.inputs and n != item.name
    ]
    by = next(
        (p for p in partners if isinstance(p, CategoryInput) and len(p.levels) <= _MOST_LINES), None
    )
    values, lines = item.grid(40), []
    held = (
        [(f"{by.label}: {level}", {by.name: float(i)}) for i, level in enumerate(by.levels)]
        if by
        else []
    )
    if not held or model.outcome.kind == "unordered":
        held = [("", {})]
    for name, fixed in held:
        figures = model.figures(
            repeated(model.typical_case | fixed, len(values)) | {item.name: values}
        )
        for title, column in _columns(model, MEAN):
            lines.append((title or name, values, figures[:, column]))
    return _chart(model, item, lines)


def dependence_chart(model: Model, curves: Sequence[Dependence]) -> Chart:
    lines = []
    for curve in curves:
        figures, held = np.array(curve.figures), ""
        if curve.held:
            by = model.input(curve.held[0])
            held = f"{by.label}: {by.describe(curve.held[1], 4)}"
        for title, column in _columns(model, PREDICTION)[-1 if held else 0 :]:
            blank = np.full(len(figures), np.nan)
            lines.append(
                (
                    ", ".join(filter(None, [title, held])),
                    np.array(curve.values),
                    Figures(figures[:, column], blank, blank),
                )
            )
    return _chart(model, model.input(curves[0].input), lines)


def _columns(model: Model, of_a_number: int) -> list[tuple[str, int]]:
    if model.outcome.kind == "unordered":
        return [(name, column) for column, name in enumerate(model.outcome.names)]
    return [("", of_a_number if model.is_number else model.outcome.lead)]


def _chart(model: Model, item: Input, lines: Sequence[tuple[str, Floats, Figures]]) -> Chart:
    category = isinstance(item, CategoryInput)
    gap = 0.5 / len(lines) * category
    drawn = [
        series(
            name,
            "chosen" if category else "main",
            x + gap * (shade - (len(lines) - 1) / 2),
            f.estimate,
            f.lower,
            f.upper,
            shade=shade,
        )
        for shade, (name, x, f) in enumerate(lines)
    ]
    if isinstance(item, CategoryInput):
        across = named_scale("", item.levels)
    else:
        across = number_scale(item.title, lines[0][1])
    up = (number_scale if model.is_number or model.is_rate else risk_scale)(
        figure_name(model), reach(drawn)
    )
    many = isinstance(item, CategoryInput) and len(item.levels) > 5
    return Chart(title=item.label, x=across, y=up, series=drawn, sideways=many)


def importance_chart(model: Model) -> Chart:
    ranked = sorted(model.provenance.importance.items(), key=lambda pair: -pair[1])[:_MOST_RANKED]
    sizes = [size for _, size in ranked]
    stems = series(
        "", "chosen", range(len(ranked)), sizes, np.minimum(0, sizes), np.maximum(0, sizes)
    )
    names = [model.input(name).label for name, _ in ranked]
    return dot_chart(
        "Permutation importance", names, "Rise in squared error when shuffled", [stems]
    )


def dependence_charts(model: Model) -> list[Chart]:
    grouped = groupby(model.provenance.dependence, lambda curve: (curve.input, bool(curve.held)))
    return [dependence_chart(model, list(curves)) for _, curves in grouped]


def _on_one_scale(charts: Sequence[Chart]) -> list[Chart]:
    """So that a slight effect is not drawn as steeply as a great one."""
    low = min((chart.y.low for chart in charts), default=0)
    high = max((chart.y.high for chart in charts), default=1)
    return [chart.replace(y=chart.y.replace(low=low, high=high)) for chart in charts]


def effects_section(model: Model) -> Section:
    blocks: list[Block]
    if isinstance(model.predictor, ForestPredictor):
        blocks = [
            Text(
                text=(
                    "A forest does not add up points, so it has no nomogram. These show what "
                    "it relies on."
                )
            ),
            Charts(charts=(importance_chart(model),)),
            note(
                "Found on the rows that each tree had not seen. Inputs that go together share "
                "their credit."
            ),
        ]
        if model.provenance.dependence:  # An update makes them out of date.
            charts = in_rows(_on_one_scale(dependence_charts(model)))
            blocks += [heading("Partial dependence"), note(DEPENDENCE), *charts]
    else:
        bounds = interval_title(model).replace(" prediction", "")
        bounds = "stability range" if model.stability and not model.covariance else bounds
        band = "" if bounds.startswith("no ") else f" The band is the {bounds}."
        shown = model.inputs[:_MOST_PLOTS]
        blocks = [
            Text(
                text=(
                    f"Each input is moved in turn, with the others at their typical values.{band}"
                )
            ),
            *in_rows(_on_one_scale([effect_chart(model, item) for item in shown])),
            *[note(f"Only the first {_MOST_PLOTS} inputs are drawn.")]
            * (len(shown) < len(model.inputs)),
        ]
    return Section(title="Effects", blocks=blocks)
