"""What only the fit can tell: its tuning, its stability, and whether its assumptions hold."""

import math

import numpy as np

from clinpred_desktop.evaluation.performance import Basis, Evaluation
from clinpred_desktop.fitting.fit import Fit
from clinpred_desktop.fitting.recipe import REFITS
from clinpred_desktop.fitting.stability import Movement
from clinpred_desktop.fitting.study import Assumption, Tuned
from clinpred_desktop.reports.content import (
    Block,
    Cell,
    Chart,
    Charts,
    Format,
    Heading,
    Scale,
    Section,
    Table,
    Text,
    note,
)
from clinpred_desktop.reports.measures import leading, measure
from clinpred_desktop.reports.plotting import (
    diagonal,
    dot_chart,
    estimates,
    number_scale,
    reach,
    risk_scale,
    series,
)
from clinpred_desktop.reports.sections.tables import parts_table
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import ForestPredictor
from clinpred_desktop.scoring.rounding import figure_name, figure_text
from clinpred_desktop.wording import count

_GROUPS = 20
_IDEALS = {"oe_ratio": 1, "calibration_slope": 1, "mean_error": 0}


def tuning_chart(tuned: Tuned) -> Chart:
    penalties, best = tuned.penalties, slice(tuned.best, tuned.best + 1)
    x = np.arange(len(tuned.losses)) if penalties is None else np.log10(penalties)
    bounds = tuned.losses - tuned.errors, tuned.losses + tuned.errors
    drawn = [
        series(
            "Tried, ± 1 standard error",
            "points" if penalties is None else "main",
            x,
            tuned.losses,
            *bounds,
        ),
        series("Chosen", "chosen", x[best], tuned.losses[best], shade=1),
    ]
    if penalties is None:
        return dot_chart("The search", tuned.settings, tuned.loss, drawn)
    powers = range(math.floor(x.min()), math.ceil(x.max()) + 1)
    ticks = [(power, f"{10.0**power:g}") for power in powers]
    across = Scale(title="Penalty", low=powers[0] - 0.05, high=powers[-1] + 0.05, names=ticks)
    return Chart(
        title="The search", x=across, y=number_scale(tuned.loss, reach(drawn)), series=drawn
    )


def tuning_blocks(tuned: Tuned) -> list[Block]:
    about = (
        f"Of {count(len(tuned.settings), 'setting')} tried, the least error was with "
        f"{tuned.settings[tuned.best]}."
    )
    if tuned.penalties is not None and tuned.best == len(tuned.settings) - 1:
        about += " That is the smallest tried, so little or no shrinkage is called for."
    return [Text(text=about), Charts(charts=(tuning_chart(tuned),))]


def assumption_blocks(assumption: Assumption) -> list[Block]:
    headings = [
        Heading(title="Term"),
        Heading(title="Chi-squared", format=Format.TWO_PLACES),
        Heading(title="df", format=Format.COUNT),
        Heading(title="p", format=Format.THREE_PLACES),
    ]
    about = (
        f"The model takes it that {assumption.meaning}. A small p is evidence against that, though "
        "a large sample finds departures too slight to matter."
    )
    rows: list[list[Cell]] = [
        [term, size, df, "< 0.001" if p < 0.001 else p] for term, size, df, p in assumption.tests
    ]
    return [Text(text=about), Table.of(headings, rows)]


def stability_blocks(model: Model, movement: Movement) -> list[Block]:
    rows, lead = np.arange(len(movement.figures)), model.lead_of(movement.figures)
    own, refits = movement.figures[rows, lead], movement.refits[:, rows, lead]
    known = ~np.isnan(refits)
    bands = model.bands_of(movement.refits.reshape(-1, movement.refits.shape[2])).reshape(
        known.shape
    )
    crossed = (bands != model.bands_of(movement.figures)) & known
    groups = np.array_split(own.argsort(), max(1, min(_GROUPS, len(own) // 10)))
    x = np.array([own[group].mean() for group in groups])
    gaps = refits - own
    moves = np.transpose([np.nanquantile(gaps[:, group], [0.5, 0.025, 0.975]) for group in groups])
    crossing = [crossed[:, group].sum() / known[:, group].sum() for group in groups]
    name, number = figure_name(model), model.is_number
    ranges = x + moves if number else (x + moves).clip(0, 1)
    across = (number_scale if number else risk_scale)(f"{name}, from this model", ranges)
    charts = (
        Chart(
            title="How far a patient's figure moves",
            x=across,
            y=across.replace(title="From the refits"),
            series=(
                diagonal(across.low, across.high, "No change"),
                series("Median, and 95% of refits", "main", x, *ranges),
            ),
        ),
        Chart(
            title="How often the band changes",
            x=across,
            y=risk_scale("Refits that give another band", crossing),
            series=(series("", "main", x, crossing),),
        ),
    )
    typical = float(np.nanmean(np.abs(gaps)))
    amount = (
        figure_text(model.replace(bands=model.bands[:1]), typical)
        if number
        else f"{100 * typical:.1f} percentage points"
    )
    quick = isinstance(model.predictor, ForestPredictor) and "refits" not in model.provenance.recipe
    how = (
        f"{len(refits)} quick refits, of smaller forests with the chosen setting; ask for the full "
        f"{REFITS} to be sure"
        if quick
        else f"{len(refits):,} replays of the whole recipe on bootstrap resamples"
    )
    about = (
        f"With another sample like this one, a patient's figure would move by {amount} on average, "
        f"and {crossed.sum() / known.sum():.0%} of patients would change band."
    )
    return [Text(text=about), Charts(charts=charts), note(f"From {how}.")]


def group_blocks(evaluation: Evaluation) -> list[Block]:
    """By site, or by period."""
    temporal, parts = evaluation.basis is Basis.TEMPORAL, evaluation.groups
    keys = [
        *leading(evaluation.kind)[:2],
        "mean_error" if evaluation.kind == "number" else "oe_ratio",
    ]
    keys = [key for key in keys if key in evaluation.measures]
    names, blank, charts = [part.name for part in parts], Estimate(estimate=None), []
    for key in (keys[0], keys[-1]):
        title = measure(evaluation.kind, key).name
        drawn = [
            estimates(
                title, "chosen", range(len(parts)), [p.measures.get(key, blank) for p in parts]
            )
        ]
        if key in _IDEALS:
            drawn.insert(0, series("", "reference", (-1, len(parts)), [_IDEALS[key]] * 2))
        charts.append(dot_chart(title, names, f"{title}, with its interval", drawn))
    about = (
        "Each period is judged by a fit to the earlier ones."
        if temporal
        else "Each site is judged by a fit to the others."
    )
    table = parts_table("Period" if temporal else "Site", evaluation.kind, parts, keys)
    return [
        Text(text=f"{about} A blank means too few events to tell."),
        Charts(charts=charts),
        table,
    ]


def fit_sections(model: Model, fitted: Fit) -> list[Section]:
    temporal = fitted.evaluation.basis is Basis.TEMPORAL
    blocks = {
        "By period" if temporal else "By site": fitted.evaluation.groups
        and group_blocks(fitted.evaluation),
        "Tuning": fitted.tuned and tuning_blocks(fitted.tuned),
        "Assumption": fitted.assumption and assumption_blocks(fitted.assumption),
        "Stability": fitted.movement and stability_blocks(model, fitted.movement),
    }
    return [Section(title=title, blocks=found) for title, found in blocks.items() if found]
