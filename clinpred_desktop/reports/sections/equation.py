"""The sections of a report that let a reader work the model by hand."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from clinpred_desktop.reports.content import (
    Block,
    Cell,
    Facts,
    Format,
    Heading,
    NomogramOf,
    Section,
    Table,
    Text,
    heading,
    note,
)
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.reports.points import points_table, totals_table
from clinpred_desktop.reports.sections.effects import effect_name, effects_table
from clinpred_desktop.scoring.additive import additive_parts
from clinpred_desktop.scoring.equation import SCORE, FormulaPredictor
from clinpred_desktop.scoring.findings import INDEPENDENCE, has_findings
from clinpred_desktop.scoring.links import ShiftLink
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.nomogram import Nomogram
from clinpred_desktop.scoring.outcomes import NumberOutcome
from clinpred_desktop.scoring.predictors import (
    Additive,
    ForestPredictor,
    LinearPredictor,
    MultinomialPredictor,
)
from clinpred_desktop.scoring.terms import Feature, features_of, group_names
from clinpred_desktop.values import number_text, tidy
from clinpred_desktop.wording import listed

_MOST_NOMOGRAM_AXES = 40


def _column_names(model: Model, feature: Feature) -> list[str]:
    item = model.input(feature.input)
    if feature.groups:
        names = group_names(feature, item)[not feature.finding :]
        return [f"[{item.label} is {name}]" for name in names]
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


def _sums(model: Model, predictor: Additive) -> dict[str, Sequence[float]]:
    if isinstance(predictor, LinearPredictor):
        return {"L": predictor.coefficients}
    names = [f"L({level})" for level in model.outcome.names[1:]]
    return dict(zip(names, predictor.coefficients, strict=True))


def _signed(value: float) -> str:
    return f"{'−' if value < 0 else '+'} {number_text(abs(value), 6)}"


def _from_sums(model: Model, predictor: Additive) -> list[str]:
    outcome = model.outcome
    if isinstance(predictor, MultinomialPredictor):
        return [
            "Each level's probability is its exp(L) over the sum for all, with "
            f"L({outcome.names[0]}) = 0."
        ]
    if isinstance(outcome, NumberOutcome):
        sd = model.residuals and model.residuals.sd
        return ["Prediction = L" + (f", with a residual SD of {number_text(sd, 6)}" if sd else "")]
    shift = sum(link.by for link in model.links if isinstance(link, ShiftLink))
    lines = []
    for name, step in zip(outcome.names, (0, *predictor.steps), strict=False):
        score = f"(L {_signed(step + shift)})" if step + shift else "L"
        formula = (
            f"1 − exp(−exp({score.strip('()')}))"
            if outcome.kind == "survival"
            else f"1 / (1 + exp(−{score}))"
        )
        lines.append(f"{'Risk of ' * (outcome.kind == 'ordered')}{name} = {formula}")
    return lines


def _equation(model: Model, predictor: Additive) -> list[Block]:
    names, sums = _term_names(model), _sums(model, predictor)
    blocks: list[Block] = [heading("Equation")]
    for title, (intercept, *slopes) in sums.items():
        added = "".join(
            f" {_signed(v)} × {name}" for name, v in zip(names[1:], slopes, strict=True)
        )
        blocks.append(Text(text=f"{title} = {number_text(intercept, 6)}{added}"))
    blocks += [Text(text=line) for line in _from_sums(model, predictor)]
    features = list(features_of(predictor.terms).values())
    if any(feature.groups for feature in features):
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
    terms = [name if len(sums) == 1 else f"{title}: {name}" for title in sums for name in names]
    columns = {"Coefficient": predictor.parameters}
    if model.covariance:
        columns["Std. error"] = np.sqrt(model.covariance.matrix.diagonal().clip(min=0))
    numbers = [Heading(title=title, format=Format.SIX_PLACES) for title in columns]
    rows = zip(terms, *(column.tolist() for column in columns.values()), strict=False)
    return [*blocks, Table.of([Heading(title="Term"), *numbers], rows)]


def _formulas(predictor: FormulaPredictor, names: Sequence[str]) -> list[Block]:
    strata = predictor.strata
    columns = [
        Heading(title=stratum.name or "Coefficient", format=Format.FULL) for stratum in strata
    ]
    rows: list[list[Cell]] = [[item.formula, *item.coefficients] for item in predictor.items]
    rows += [
        [name, *(stratum.constants[name] for stratum in strata)] for name in strata[0].constants
    ]
    lines = [
        *predictor.variables,
        ("sum", "each term times its coefficient, added up"),
        (SCORE, predictor.score),
    ]
    lines += zip(names, predictor.results, strict=False)
    return [
        heading("Equation"),
        *(Text(text=f"{name} = {tidy(formula)}") for name, formula in lines if formula),
        Table.of([Heading(title="Term or constant"), *columns], rows),
    ]


def model_section(model: Model) -> Section:
    blocks: list[Block] = [Facts(items=model_facts(model))]
    if isinstance(model.predictor, FormulaPredictor):
        blocks += _formulas(model.predictor, model.outcome.names)
    elif not isinstance(model.predictor, ForestPredictor):
        if model.inputs:
            about = "Each holds the other predictors fixed. They describe association, not cause."
            blocks += [
                heading(f"{effect_name(model)}s"),
                effects_table(model),
                note(INDEPENDENCE if has_findings(model) else about),
            ]
        blocks += _equation(model, model.predictor)
    for rescale in model.adjustments:
        intercepts = listed([number_text(value, 6) for value in rescale.intercepts], "or")
        who = rescale.who and f", for {rescale.who}"
        scale = {"number": "prediction", "survival": "log cumulative hazard"}.get(
            model.outcome.kind, "log odds"
        )
        blocks.append(
            Text(
                text=(
                    f"Then updated{who}: new {scale} = {intercepts} + "
                    f"{number_text(rescale.slope, 6)} × {scale}."
                )
            )
        )
    return Section(title="Model", blocks=blocks)


def nomogram_section(model: Model) -> Section | None:
    drawn = additive_parts(model)
    if not drawn or len(model.inputs) > _MOST_NOMOGRAM_AXES:
        return None
    about = "Read each value's points on the top scale, add them up, and look up the total below."
    blocks: list[Block] = [Text(text=about)]
    for title, part in drawn.items():
        nomogram = Nomogram(part)
        blocks += [
            *[heading(title)] * bool(title),
            *[note(f"For {nomogram.caption}. Assess draws each patient's own.")]
            * bool(nomogram.caption),
            NomogramOf(model=part.replace(covariance=None, stability=None, envelope=None)),
            heading("Points"),
            points_table(nomogram),
            heading("What the total gives"),
            totals_table(nomogram),
        ]
    return Section(title="Nomogram", blocks=blocks)
