"""What is asked for each form of model, page by page."""

from collections.abc import Callable
from functools import partial

from clinpred_desktop.ui.typing_in.page import Page
from clinpred_desktop.ui.typing_in.paste import PasteDialog
from clinpred_desktop.ui.typing_in.rows import Heading
from clinpred_desktop.ui.widgets import Item, button, label, named, row
from clinpred_desktop.workflows.typing_in.draft import (
    CATEGORY,
    EQUATIONS,
    LINEAR,
    LOGISTIC,
    NUMBER,
    POINTS,
    RATIOS,
    SURVIVAL,
    YES_OR_NO,
)

FORMS = [
    ("Logistic equation", LOGISTIC),
    ("Linear equation", LINEAR),
    ("Cox equation, with a baseline survival", SURVIVAL),
    ("Table of points", POINTS),
    ("Likelihood ratios", RATIOS),
]
_SPLINES = [
    ("Divided by the squared span of the knots, as in R's rms and Stata's mkspline", "rcs"),
    ("Plain cubes, not divided", "rcs_unscaled"),
]
_BY_BAND = (
    "A row for each level, or for each band of a number: “under 45”, “45 to 64”, “65+”. "
    "Leave the input blank to go on with the one above."
)
Contents = Callable[[Page], list[Item]]


def pages_for(form: str) -> dict[str, Contents]:
    middle: dict[str, dict[str, Contents]] = {
        LOGISTIC: {"Terms": _terms, "Inputs": _inputs, "Interval": _interval},
        LINEAR: {"Terms": _terms, "Inputs": _inputs, "Interval": _interval},
        SURVIVAL: {"Terms": _terms, "Inputs": _inputs, "Baseline": _baseline},
        POINTS: {"Points": _points, "Inputs": _inputs, "Risks": _totals},
        RATIOS: {"Ratios": _ratios, "Inputs": _inputs},
    }
    return {"About": _about, **middle[form], "Bands": _bands}


def _about(page: Page) -> list[Item]:
    form = page.typed.draft.form
    if form == LINEAR:
        outcome = [
            (page.text("measures", "The number that it predicts", "birth weight"), 2),
            (page.text("unit", "Its unit", "g"), 1),
        ]
    else:
        hint = "Complete “Of 100 people like this, about 24 …”."
        outcome = [(page.text("happens", "The event", "have a stroke", hint), 2)]
        if form != SURVIVAL:
            outcome.append((page.text("horizon", "By when (optional)", "within 30 days"), 1))
    return [
        page.text("name", "Name"),
        page.text("citation", "The paper", "Authors, journal, year and page"),
        row(*outcome, spacing=12),
        page.text("population", "Who it is for (optional)", "adults admitted with chest pain"),
        page.text("caveat", "Caveats (optional)"),
    ]


def _terms(page: Page) -> list[Item]:
    form, typed = page.typed.draft.form, page.typed
    paste = page.buttons["paste"] = button(
        "Paste a table…", lambda: PasteDialog(page, typed).open(), icon="clipboard-paste"
    )
    hint = label(
        "A term is an input (age), a level (sex=Male), a formula (log(nodes + 1), (age - 60)/10, "
        "age^2), an interaction (age:sex=Male) or a spline's (age'). log is the natural logarithm.",
        "hint",
    )
    ratios = "Hazard ratios" if form == SURVIVAL else "Odds ratios"
    scales = [("Coefficients", False), (ratios, True)]
    return [
        row(paste, (hint, 1), spacing=12),
        *([] if form == LINEAR else [page.choice("exponentiated", "The numbers are", scales)]),
        page.table(
            "terms",
            [Heading("Term", 2, "age" if form == SURVIVAL else "Intercept"), Heading("Number", 1)],
        ),
        page.choice("spline", "Spline terms, if there are any, are", _SPLINES),
    ]


def _inputs(page: Page) -> list[Item]:
    equation = page.typed.draft.form in EQUATIONS
    find = page.buttons["find"] = button(
        f"Find them in the {'terms' if equation else 'table'}",
        page.typed.find_inputs,
        icon="search",
    )
    hint = label(
        "Give a number's range, as in “18 to 90”, and a category's levels, as in “Never; Former; "
        "Current”. Check each kind: an input that is coded 0 or 1 is “Yes or no”.",
        "hint",
    )
    headings = [
        Heading("Name", 10, "age"),
        Heading("Label on the form", 13, "Age"),
        Heading("Kind", 11, options=(NUMBER, YES_OR_NO, CATEGORY)),
        Heading("Unit", 7, only_if=(2, (NUMBER,))),
        Heading("Range or levels", 16, only_if=(2, (NUMBER, CATEGORY))),
        Heading("Spline knots", 10, only_if=(2, (NUMBER,) * equation)),
    ]
    return [row(find, (hint, 1), spacing=12), page.table("inputs", headings)]


def _interval(page: Page) -> list[Item]:
    spread = partial(
        page.text, "residual_sd", "Residual SD", hint="It gives a prediction interval."
    )
    return [
        label("This is optional. Without it, each result says that it has no interval.", "muted"),
        *([spread()] if page.typed.draft.form == LINEAR else []),
        page.lines(
            "covariance",
            "Covariance of the coefficients",
            "Paste the matrix or its lower triangle, in the terms’ order, with the intercept.",
        ),
    ]


def _baseline(page: Page) -> list[Item]:
    kinds = [("Survival, S₀", False), ("Cumulative hazard, H₀", True)]
    units = named(["hours", "days", "weeks", "months", "years"])
    return [
        row(
            (page.choice("cumulative", "The baseline is a", kinds), 1),
            (page.choice("time_unit", "Time is in", units), 1),
            spacing=12,
        ),
        page.table("baseline", [Heading("Horizon (the first leads)", 1), Heading("Baseline", 1)]),
        page.text(
            "mean",
            "Mean of the linear predictor (optional)",
            hint="Risk = 1 − S₀ ^ exp(sum of the terms − mean). Leave it empty if the baseline is "
            "for a sum of 0.",
        ),
    ]


def _points(page: Page) -> list[Item]:
    headings = [Heading("Input", 2, "Age"), Heading("Level or band", 2), Heading("Points", 1)]
    hint = f"{_BY_BAND} For a yes-or-no item, give only its name and points."
    return [label(hint, "hint"), page.table("points", headings)]


def _totals(page: Page) -> list[Item]:
    headings = [
        Heading("Total", 1, "0 to 3"),
        Heading("Risk (%)", 1),
        Heading("Events (optional)", 1),
        Heading("Patients (optional)", 1),
    ]
    hint = "A row for each total, or band of totals. Counts give the risk a 95% Wilson interval."
    return [label(hint, "hint"), page.table("totals", headings)]


def _ratios(page: Page) -> list[Item]:
    headings = [
        Heading("Input", 3, "Ferritin"),
        Heading("Level or band", 3),
        Heading("Likelihood ratio", 2),
        Heading("Lower 95% limit", 2),
        Heading("Upper 95% limit", 2),
    ]
    hint = "Leave it empty to have the form ask for it."
    return [
        label(f"{_BY_BAND} The limits are optional.", "hint"),
        page.table("ratios", headings),
        page.text("base_rate", "Base rate (%)", hint=hint),
    ]


def _bands(page: Page) -> list[Item]:
    start = {LINEAR: "From", POINTS: "From a total of"}.get(page.typed.draft.form, "From (%)")
    headings = [Heading("Band", 2, "Low"), Heading(start, 2), Heading("Action", 6)]
    hint = "These are optional. List them from lowest to highest. The lowest has no start."
    return [label(hint, "hint"), page.table("bands", headings)]
