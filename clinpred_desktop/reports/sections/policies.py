"""What each group would pay under the common cut, its own cut, or a recalibration."""

import math

import numpy as np

from clinpred_desktop.evaluation.breakdown import Breakdown
from clinpred_desktop.evaluation.policies import Policies, Policy
from clinpred_desktop.reports.content import (
    Block,
    Cell,
    Chart,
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
from clinpred_desktop.reports.plotting import dot_chart, estimates
from clinpred_desktop.reports.sections.subgroup_charts import MOST_ROWS, upright
from clinpred_desktop.reports.subgroup_words import cut_text, ratio_text
from clinpred_desktop.scoring.estimate import Estimate

_PATIENTS = 1000
_ABOUT = (
    "With a false alarm costing w = {w} of a miss, expected cost is (misses + w × false alarms) "
    "over patients. It is shown here in misses for each 1,000 patients, and lower is better. The "
    "common cut, w / (1 + w) = {cut}, costs least only where the risks are calibrated. A group "
    "could instead have its own least-cost cut, or be recalibrated and then have the common cut."
)
_METHOD = (
    "A searched cut cannot lose on the rows that chose it, so each remedy's cost is by 10-fold "
    "cross-validation, and its saving is paired with the common cut's cost on the same patients. "
    "The intervals are approximate, and not adjusted for the number of groups. An own cut changes "
    "who is acted on and leaves the risks as they are; recalibrating changes the risks too."
)
_OWN_RULES = (
    "This model already has thresholds of their own for some groups. The comparison here sets "
    "them aside, and starts again from the common cut."
)


def per_thousand(figure: Estimate) -> Estimate:
    return Estimate.of(*_PATIENTS * np.array(cells(figure), dtype=float))


def own_cut_text(cut: float) -> str:
    return "no one" if math.isinf(cut) else cut_text(cut) if cut else "everyone"


def advice(policies: Policies) -> str:
    own, recalibrated = (
        (policy.saving.lower or 0) > 0 for policy in (policies.own_cut, policies.recalibrated)
    )
    if own and recalibrated:
        return "Either remedy saves"
    return "Recalibrating saves" if recalibrated else "Own cut saves" if own else "No clear saving"


def policies_section(found: Breakdown) -> Section | None:
    threshold, each = found.judging.threshold, found.policies
    if threshold is None or not each:
        return None
    few = [group.name for group in found.groups if group.name not in each]
    own = ([name, own_cut_text(p.own_cut.cut), *_figures(p.own_cut)] for name, p in each.items())
    recalibrated = (
        [name, p.line.intercept, p.line.slope, *_figures(p.recalibrated)]
        for name, p in each.items()
    )
    figures = [*_interval("Cost"), *_interval("Saving over the common cut")]
    line = [Heading(title=title, format=Format.TWO_PLACES) for title in ("Intercept", "Slope")]
    group = Heading(title="Group")
    blocks: list[Block] = [
        Text(text=_ABOUT.format(w=ratio_text(threshold), cut=cut_text(threshold))),
        *[note(_OWN_RULES)] * (found.judging.own_flags is not None),
        heading("The cost of each policy"),
        _costs_table(found),
        *[note(f"Too few events to tell in {'; '.join(few)}.")] * bool(few),
        note(_METHOD),
        *in_rows(_saving_charts(found)),
        heading("The group's own cut"),
        Table.of([group, Heading(title="Its cut"), *figures], own),
        heading("Recalibrating, and then the common cut"),
        Table.of([group, *line, *figures], recalibrated),
    ]
    return Section(title="Policies by group", blocks=blocks)


def _interval(title: str) -> list[Heading]:
    return with_interval(title, Format.ONE_PLACE)


def _figures(policy: Policy) -> list[Cell]:
    return [*cells(per_thousand(policy.cost)), *cells(per_thousand(policy.saving))]


def _costs_table(found: Breakdown) -> Table:
    remedies = (Heading(title=t, format=Format.ONE_PLACE) for t in ("Own cut", "Recalibrated"))
    return Table.of(
        [Heading(title="Group"), *_interval("Common cut"), *remedies, Heading(title="Finding")],
        (
            [
                name,
                *cells(per_thousand(p.common.cost)),
                *(per_thousand(policy.cost).estimate for policy in (p.own_cut, p.recalibrated)),
                advice(p),
            ]
            for name, p in found.policies.items()
        ),
    )


def _saving_charts(found: Breakdown) -> list[Chart]:
    charts, every = [], list(found.policies)
    for start in range(0, len(every), MOST_ROWS):
        names = every[start : start + MOST_ROWS]
        each = [found.policies[name] for name in names]
        remedies = {
            "Saving by an own cut": [policies.own_cut for policies in each],
            "Saving by recalibrating": [policies.recalibrated for policies in each],
        }
        pair = []
        for title, some in remedies.items():
            savings = [per_thousand(policy.saving) for policy in some]
            drawn = [upright(0, len(names)), estimates("", "points", range(len(names)), savings)]
            pair.append(dot_chart(title, names, "Misses saved in 1,000", drawn))
        low, high = min(chart.y.low for chart in pair), max(chart.y.high for chart in pair)
        charts += [chart.replace(y=chart.y.replace(low=low, high=high)) for chart in pair]
    return charts
