"""A model is trusted only as far as it gives the figures that its source prints."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Cases, repeated
from clinpred_desktop.scoring.estimate import Figures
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
    if not any(is_telling(model, example) for example in model.provenance.examples):
        raise UserError(
            "A result with so few digits would fit a wrong model too.",
            "Give two significant figures or more, for a case that is not at 0% or 100%.",
        )


def is_telling(model: Model, example: WorkedExample) -> bool:
    """Whether a wrong model would be unlikely to give it too. It has been checked already."""
    found = figures_for(model, example_case(model, example.values)).estimate.tolist()

    def tells(printed: Decimal, figure: float) -> bool:
        certain = not (model.is_number or model.is_rate) and printed >= 100
        exact = abs(figure - float(printed)) < 1e-9  # As when it is read from a table.
        return printed != 0 and not certain and (exact or len(printed.as_tuple().digits) > 1)

    return any(map(tells, map(Decimal, example.results), found))


def figures_for(model: Model, case: Cases) -> Figures:
    """As a paper would print them: a risk is in percent."""
    figures, scale = model.figures(case)[0], 1 if model.is_number or model.is_rate else 100
    return Figures(scale * figures.estimate, scale * figures.lower, scale * figures.upper)


def check_example(model: Model, example: WorkedExample) -> None:
    cases = example_case(model, example.values)
    figures = figures_for(model, cases)
    if len(example.results) != model.outcome.score_count:
        raise UserError(
            "The worked example needs one result for each horizon.", "Give them in order."
        )
    pairs = list(zip(example.results, figures.estimate.tolist(), strict=False))
    pairs += zip(example.bounds or (), (figures.lower[0], figures.upper[0]), strict=False)
    if example.score is not None:
        points = model.points(cases)
        pairs.append((number_text(example.score), np.nan if points is None else points[0]))
    for printed, found in pairs:
        if not agrees(printed, found):
            given = number_text(found, max(5, len(printed))) if np.isfinite(found) else "nothing"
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


def agrees(printed: str, found: float) -> bool:
    """To the digits that are printed."""
    try:
        number = Decimal(printed)
        return abs(found - float(number)) <= 0.5 * 10.0 ** int(number.as_tuple().exponent) + 1e-9
    except (InvalidOperation, ValueError, OverflowError):
        raise UserError(
            f"The result {quoted(printed)} is not a number.", "Type it as it is printed."
        ) from None
