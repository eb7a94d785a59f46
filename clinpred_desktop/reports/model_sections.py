"""The sections of a report that let a reader work the model by hand."""

from itertools import product

import numpy as np

from clinpred_desktop.fitting.odds_ratios import odds_ratios
from clinpred_desktop.reports.content import (
    Block,
    Facts,
    Format,
    Heading,
    NomogramOf,
    Section,
    Table,
    Text,
    cells,
    heading,
    note,
    with_interval,
)
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.reports.points import points_table, risk_table
from clinpred_desktop.scoring.inputs import CategoryInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.nomogram import Nomogram
from clinpred_desktop.scoring.terms import Feature
from clinpred_desktop.values import number_text


def odds_ratio_table(model: Model) -> Table:
    return Table.of(
        [
            Heading(title="Predictor"),
            *with_interval("Odds ratio, 95% interval", Format.TWO_PLACES),
            Heading(title="Comparison"),
        ],
        ([row.predictor, *cells(row.ratio), row.comparison] for row in odds_ratios(model)),
    )


def _column_names(model: Model, feature: Feature) -> list[str]:
    item = model.input(feature.input)
    if isinstance(item, CategoryInput):
        return [f"[{item.label} is {level}]" for level in item.levels[1:]]
    name = item.label
    if feature.log_shift is not None:
        name = (
            f"ln({name} + {number_text(feature.log_shift)})" if feature.log_shift else f"ln({name})"
        )
    return [name, *(f"S{index}({name})" for index in range(1, feature.width))]


def _term_names(model: Model) -> list[str]:
    names = ["Intercept"]
    for term in model.predictor.terms:
        # In the design matrix, the first feature's columns vary fastest.
        parts = product(*(_column_names(model, feature) for feature in term.features[::-1]))
        names += [" × ".join(part[::-1]) for part in parts]
    return names


def model_section(model: Model) -> Section:
    predictor, names = model.predictor, _term_names(model)
    added = "".join(
        f" {'−' if value < 0 else '+'} {number_text(abs(value), 6)} × {name}"
        for name, value in zip(names[1:], predictor.coefficients[1:], strict=True)
    )
    errors = np.sqrt(np.diagonal(predictor.covariance)).tolist()
    features = [term.features[0] for term in predictor.terms if len(term.features) == 1]
    blocks: list[Block] = [
        Facts(items=model_facts(model)),
        heading("Odds ratios"),
        odds_ratio_table(model),
        note("Each holds the other predictors fixed. They describe association, not cause."),
        heading("Equation"),
        Text(text=f"L = {number_text(predictor.coefficients[0], 6)}{added}"),
        Text(text="Risk = 1 / (1 + exp(−L))"),
    ]
    if any(feature.levels for feature in features):
        blocks.append(note("A statement in square brackets counts 1 if it is true, and 0 if not."))
    if splines := [feature for feature in features if feature.knots]:
        knots = "; ".join(
            f"{_column_names(model, f)[0]}: {', '.join(number_text(knot, 8) for knot in f.knots)}"
            for f in splines
        )
        blocks.append(
            note(
                "With knots t(1) to t(k), and c(j) = max(x − t(j), 0)³, a spline term is Sj(x) = "
                "[c(j) − c(k−1) × (t(k) − t(j)) / (t(k) − t(k−1)) + c(k) × (t(k−1) − t(j)) / "
                f"(t(k) − t(k−1))] / (t(k) − t(1))². Knots for {knots}."
            )
        )
    numbers = [Heading(title=t, format=Format.SIX_PLACES) for t in ("Coefficient", "Std. error")]
    rows = zip(names, predictor.coefficients, errors, strict=True)
    blocks.append(Table.of([Heading(title="Term"), *numbers], rows))
    return Section(title="Model", blocks=blocks)


def nomogram_section(model: Model) -> Section:
    nomogram = Nomogram(model)
    blocks: list[Block] = [
        Text(
            text="Read each value's points on the top scale, add them "
            "up, and find the total's risk."
        ),
        NomogramOf(model=model),
        heading("Points"),
        points_table(nomogram),
        heading("From total points to risk"),
        risk_table(nomogram),
    ]
    return Section(title="Nomogram", blocks=blocks)
