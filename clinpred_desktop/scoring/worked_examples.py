"""A model is trusted only as far as it gives the figures that its source prints."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Cases, repeated
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.provenance import WorkedExample
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import listed, quoted


def check_examples(model: Model) -> None:
    if not model.provenance.examples:
        raise UserError(
            "There is no worked example.",
            "Give one from the paper, to show that it was copied rightly.",
        )
    for example in model.provenance.examples:
        check_example(model, example)


def check_example(model: Model, example: WorkedExample) -> None:
    cases = example_case(model, example.values)
    figures, scale = model.figures(cases)[0], 1 if model.is_number or model.is_rate else 100
    if len(example.results) != model.outcome.score_count:
        raise UserError(
            "The worked example needs one result for each horizon.", "Give them in order."
        )
    pairs = list(zip(example.results, (scale * figures.estimate).tolist(), strict=False))
    pairs += zip(
        example.bounds or (), (scale * figures.lower[0], scale * figures.upper[0]), strict=False
    )
    if example.score is not None:
        points = model.points(cases)
        pairs.append((number_text(example.score), np.nan if points is None else points[0]))
    for printed, found in pairs:
        if not _agrees(printed, found):
            given = number_text(found, 5) if np.isfinite(found) else "nothing"
            raise UserError(
                f"The worked example should give {printed}, and this model gives {given}.",
                "Check each coefficient, sign and unit, and any centring, against the paper.",
            )


def example_case(model: Model, texts: Mapping[str, str]) -> Cases:
    given = {model.input(name).name: text for name, text in texts.items() if text.strip()}
    values = {i.name: i.parse(given[i.name]) if i.name in given else np.nan for i in model.inputs}
    cases = model.completed(repeated(values, 1))
    if blank := [item.label for item in model.inputs if np.isnan(cases[item.name]).any()]:
        raise UserError(f"The worked example has no {listed(blank)}.", "Give every value.")
    return cases


def _agrees(printed: str, found: float) -> bool:
    """To the digits that are printed."""
    try:
        number = Decimal(printed)
        return abs(found - float(number)) <= 0.5 * 10.0 ** int(number.as_tuple().exponent) + 1e-9
    except (InvalidOperation, ValueError, OverflowError):
        raise UserError(
            f"The result {quoted(printed)} is not a number.", "Type it as it is printed."
        ) from None
