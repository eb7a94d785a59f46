"""The study's summary, tables and charts."""

from datetime import UTC, datetime
from itertools import product

import numpy as np

from clinpred_desktop.evaluation.beta_study import (
    BEST,
    GROUPS,
    MEASURES,
    MINORITY_SHARES,
    PREVALENCES,
    SIZES,
    BetaStudy,
    Population,
)
from clinpred_desktop.reports.content import (
    Block,
    Cell,
    Chart,
    Charts,
    Format,
    Heading,
    Report,
    Scale,
    Section,
    Table,
    Text,
    heading,
    note,
)
from clinpred_desktop.reports.plotting import number_scale, reach, series
from clinpred_desktop.reports.study.findings import CUTS, by_prevalence, cautions, findings, setting
from clinpred_desktop.reports.study.method import method_section, sampling_section
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import capitalised, local_time

_SHORT = {"cost": "common cut", "least_cost": "own cut"}
_POPULATION = [
    Heading(title=title, format=Format.WHOLE_PERCENT)
    for title in ("Minority's\nshare", "Majority's\nprevalence", "Minority's\nprevalence")
]


def study_report(study: BetaStudy) -> Report:
    return Report(
        title="Choosing a model by AUROC or by AUPRC",
        label=(
            f"Simulation with invented scores, w = {number_text(study.weight)}, "
            f"{local_time(datetime.now(UTC))}"
        ),
        status=None,
        example=False,
        sections=[
            _summary(study),
            _pooled_section(study),
            _populations_section(study),
            _best_section(study),
            *(_group_section(study, group) for group in range(len(GROUPS))),
            sampling_section(study),
            method_section(study),
        ],
    )


def _summary(study: BetaStudy) -> Section:
    blocks: list[Block] = [Text(text=text, style="warning") for text in cautions(study)]
    blocks.append(Text(text=setting(study)))
    for title, sentences in findings(study).items():
        blocks += [heading(title), *(Text(text=sentence) for sentence in sentences)]
    return Section(title="Summary", blocks=blocks)


def _named(population: Population) -> list[Cell]:
    return [population.minority_share, *population.prevalences]


def _spread(values: Floats) -> list[float]:
    return [values.mean(), *np.quantile(values, [0.05, 0.95])]


def _prevalence_scale(title: str) -> Scale:
    return Scale(title=title, high=PREVALENCES[-1])


def _populations_section(study: BetaStudy) -> Section:
    headings = [
        Heading(title=f"{measure},\n{title}", format=Format.THREE_PLACES)
        for measure in MEASURES
        for title in ("mean", "5th centile", "95th centile", f"best {BEST}")
    ]
    rows = []
    for one in study.found:
        row = _named(one.population)
        for measure in MEASURES:
            row += [*_spread(one.pooled[measure]), one.best[measure, BEST].measure]
        rows.append([*row, one.shared])
    shared = Heading(title="Among the\nbest by both", format=Format.ONE_PLACE)
    key = (
        f"The groups are pooled. Means and centiles are over all the models, and “best {BEST}” is "
        "the mean of the best by that measure."
    )
    table = Table.of([*_POPULATION, *headings, shared], rows)
    return Section(title="Populations", blocks=[note(key), table])


def _pooled_section(study: BetaStudy) -> Section:
    blocks: list[Block] = [
        Charts(charts=[_by_prevalence(study, measure) for measure in MEASURES]),
        note("Means over all the models, with the 5th and 95th centiles."),
        Charts(charts=[_by_share(study, measure) for measure in MEASURES]),
        note(
            f"Means over all the models, where the majority's prevalence is {PREVALENCES[0]:.0%}."
        ),
    ]
    return Section(title="Prevalence and share", blocks=blocks)


def _area_scale(measure: str) -> Scale:
    return Scale(title=f"Pooled {measure}", format=Format.ONE_PLACE)


def _by_prevalence(study: BetaStudy, measure: str) -> Chart:
    values = np.array([one.pooled[measure] for one in study.found])
    spreads = [_spread(values[(study.prevalences == rate).all(axis=1)]) for rate in PREVALENCES]
    return Chart(
        title=f"{measure} by prevalence",
        x=_prevalence_scale("Prevalence in both groups"),
        y=_area_scale(measure),
        series=[series("Mean", "main", PREVALENCES, *np.transpose(spreads))],
    )


def _by_share(study: BetaStudy, measure: str) -> Chart:
    means = {one.population: one.pooled[measure].mean() for one in study.found}
    drawn = []
    for shade, share in enumerate(MINORITY_SHARES):
        line = [means[Population(share, (PREVALENCES[0], rate))] for rate in PREVALENCES]
        drawn.append(series(f"Share {share:.0%}", "main", PREVALENCES, line, shade=shade))
    return Chart(
        title=f"{measure} by the minority's share",
        x=_prevalence_scale("The minority's prevalence"),
        y=_area_scale(measure),
        series=drawn,
    )


def _best_section(study: BetaStudy) -> Section:
    every = np.ones(len(study.found), dtype=bool)
    parts = [(f"Best {size}", size, every) for size in SIZES]
    parts += [
        (f"Minority's prevalence {name}", BEST, among)
        for name, among in by_prevalence(study).items()
    ]
    headings = [
        Heading(title=""),
        *(Heading(title=f"Mean cost,\nby {m}", format=Format.FOUR_PLACES) for m in MEASURES),
        *(
            Heading(title=f"Cheaper by\n{title}", format=Format.COUNT)
            for title in (*MEASURES, "neither")
        ),
    ]
    blocks: list[Block] = [
        Charts(charts=[_cost_chart(study, group) for group in range(len(GROUPS))]),
        note(
            f"Means over the {BEST} best models by each measure. Here, costs are in misses for "
            "each person in the group. “Cheaper by” counts populations, and “neither” is for equal "
            "costs or those that a tie decides."
        ),
    ]
    for name, group in product(CUTS, range(len(GROUPS))):
        rows = []
        for title, size, among in parts:
            costs = [study.figure(name, m, size).mean[among, group].mean() for m in MEASURES]
            wins = [int(cheaper[among, group].sum()) for cheaper in study.cheaper(name, size)]
            rows.append([title, *costs, *wins, int(among.sum()) - sum(wins)])
        blocks += [heading(f"The {GROUPS[group]}, {CUTS[name]}"), Table.of(headings, rows)]
    return Section(title="Best models", blocks=blocks)


def _cost_chart(study: BetaStudy, group: int) -> Chart:
    drawn, rates = [], study.prevalences[:, group]
    for shade, (name, measure) in enumerate(product(CUTS, MEASURES)):
        costs = study.figure(name, measure).mean[:, group]
        means = [costs[rates == rate].mean() for rate in PREVALENCES]
        title = f"{measure}, {_SHORT[name]}"
        drawn.append(series(title, "main", PREVALENCES, means, shade=shade))
    return Chart(
        title=f"The {GROUPS[group]}'s expected cost",
        x=_prevalence_scale(f"The {GROUPS[group]}'s prevalence"),
        y=number_scale("Misses for each person", [0, *reach(drawn)]),
        series=drawn,
    )


def _group_section(study: BetaStudy, group: int) -> Section:
    headings, columns, moves = list(_POPULATION), [], []
    for name, cut in _SHORT.items():
        figures = [study.figure(name, measure) for measure in MEASURES]
        costs = [figure.mean[:, group] for figure in figures]
        columns += [*(study.prevalences[:, group] - cost for cost in costs), *costs]
        moves += [np.maximum(f.most - f.mean, f.mean - f.least)[:, group] for f in figures]
        headings += [
            Heading(title=f"{title},\n{cut},\nby {measure}", format=Format.FOUR_PLACES)
            for title in ("Net benefit", "Cost")
            for measure in MEASURES
        ]
    headings.append(Heading(title="Ties", format=Format.FOUR_PLACES))
    columns.append(np.max(moves, axis=0))
    rows = [
        [*_named(one.population), *cells]
        for one, cells in zip(study.found, np.transpose(columns), strict=True)
    ]
    key = (
        f"For each person in the {GROUPS[group]}: means over the {BEST} best models by pooled "
        "AUROC, and by pooled AUPRC. “Ties” is the most that breaking ties and near ties could "
        "move any of the row's figures."
    )
    return Section(title=capitalised(GROUPS[group]), blocks=[note(key), Table.of(headings, rows)])
