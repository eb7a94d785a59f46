"""How a model does in each subgroup."""

from collections.abc import Sequence
from typing import NamedTuple

from clinpred_desktop.evaluation.breakdown import Breakdown
from clinpred_desktop.evaluation.flags import FEWEST_EVENTS, FEWEST_VALUES
from clinpred_desktop.evaluation.subgroups import Subgroup
from clinpred_desktop.reports.content import (
    Block,
    Cell,
    Format,
    Heading,
    Report,
    Section,
    Table,
    Text,
    cells,
    heading,
    in_rows,
    note,
    with_interval,
)
from clinpred_desktop.reports.sections.mix import mix_section
from clinpred_desktop.reports.sections.policies import policies_section
from clinpred_desktop.reports.sections.subgroup_charts import calibration_charts, measure_charts
from clinpred_desktop.reports.sections.tables import interval_name, predictions_used
from clinpred_desktop.reports.subgroup_words import (
    cut_text,
    finding,
    flag_texts,
    no_flags_text,
    ratio_text,
)
from clinpred_desktop.scoring.estimate import Estimate


class _Column(NamedTuple):
    key: str
    title: str
    format: Format
    interval: bool = True


_COLUMNS = {
    column.key: column
    for column in (
        _Column("base_rate", "Base rate", Format.PERCENT),
        _Column("mean_risk", "Mean risk", Format.PERCENT, interval=False),
        _Column("mean", "Observed mean", Format.TWO_PLACES),
        _Column("auc", "AUC", Format.TWO_PLACES),
        _Column("average_precision", "Average precision", Format.TWO_PLACES),
        _Column("r_squared", "R²", Format.TWO_PLACES),
        _Column("oe_ratio", "O/E ratio", Format.TWO_PLACES),
        _Column("mean_error", "Mean error", Format.TWO_PLACES),
        _Column("calibration_slope", "Calibration slope", Format.TWO_PLACES),
        _Column("rmse", "RMSE", Format.TWO_PLACES),
        _Column("mae", "MAE", Format.TWO_PLACES),
        _Column("brier", "Brier score", Format.THREE_PLACES),
        _Column("accuracy", "Accuracy", Format.PERCENT),
        _Column("flagged", "Acted on", Format.PERCENT, interval=False),
        _Column("miss_rate", "Events missed", Format.PERCENT),
        _Column("false_alarm_rate", "False alarm rate", Format.PERCENT),
        _Column("net_benefit", "Net benefit", Format.THREE_PLACES),
        _Column("treat_all", "Acting on all", Format.THREE_PLACES, interval=False),
        _Column("gain", "Gain over the better default", Format.THREE_PLACES),
    )
}
_TABLES = {
    "Base rates": (("base_rate", "mean_risk"), ""),
    "Outcomes": (("mean", "r_squared"), ""),
    "Ranking": (
        ("auc", "average_precision"),
        "A group of similar patients has a lower AUC without the model being any worse, and "
        "average precision rises and falls with the base rate. Neither raises a flag.",
    ),
    "Calibration": (
        ("oe_ratio", "mean_error", "calibration_slope"),
        "A slope under 1 means predictions that are too extreme; over 1, too close together.",
    ),
    "Errors": (("rmse", "mae", "brier", "accuracy"), ""),
    "Error rates": (
        ("miss_rate", "false_alarm_rate", "flagged"),
        "Misses are a share of those with the event, and false alarms of those without it. They "
        "differ between groups whose risks differ, even under perfect calibration.",
    ),
    "Net benefit": (
        ("net_benefit", "gain", "treat_all"),
        "The defaults are to act on everyone, and on no one, whose net benefit is 0.",
    ),
}
_HEADLINE = ("auc", "r_squared", "oe_ratio", "mean_error", "net_benefit", "accuracy", "rmse")
_RULES = (
    "How flags are raised. Each group is tested for predictions that are too high or too low, for "
    "its calibration slope and, at a threshold, for doing worse than acting on everyone or on no "
    "one. Holm's adjustment is over all {tests} tests together, so a model that is right in every "
    "group has at most about a 5% chance of any flag. A flag for calibration also needs {limits}, "
    "or a slope outside 0.8 to 1.2. With under {fewest}, most figures are left blank. No flag is "
    "not proof that all is well, least of all in a small group."
)


def subgroup_sections(found: Breakdown) -> list[Section]:
    further = policies_section(found), mix_section(found, found.what_if) if found.what_if else None
    return [_overview(found), _measures(found), *filter(None, further)]


def with_subgroups(report: Report, found: Breakdown | None, *, after: int = 0) -> Report:
    """The flags lead its summary, `after` that many blocks."""
    if found is None:
        return report
    summary, *rest = report.sections
    blocks = [*summary.blocks[:after], *_flag_blocks(found), *summary.blocks[after:]]
    return report.replace(
        sections=[summary.replace(blocks=blocks), *subgroup_sections(found), *rest]
    )


def headline_table(found: Breakdown) -> Table:
    columns = _given(found, _HEADLINE)
    counted = found.everyone.events is not None
    return Table.of(
        [
            Heading(title="Group"),
            *(Heading(title=t, format=Format.COUNT) for t in ("Patients", "Events")[: 1 + counted]),
            *(Heading(title=column.title, format=column.format) for column in columns),
            Heading(title="Finding"),
        ],
        (
            [
                group.name,
                *(len(group.rows), group.events)[: 1 + counted],
                *(_figure(group, column).estimate for column in columns),
                "" if group is found.everyone else finding(found, group),
            ]
            for group in (found.everyone, *found.groups)
        ),
    )


def headline_texts(found: Breakdown | None) -> list[list[str]]:
    """The headings, and then a row for each group."""
    return headline_table(found).texts() if found else []


def _flag_blocks(found: Breakdown) -> list[Block]:
    if not found.flags:
        return [Text(text=no_flags_text(found))]
    return [Text(text=text, style="warning") for text in flag_texts(found)]


def _overview(found: Breakdown) -> Section:
    number = found.evaluation.kind == "number"
    tests = sum(len(group.checks) for group in found.groups)
    rules = _RULES.format(
        tests=tests,
        limits="a mean error over a tenth of the outcome's SD"
        if number
        else "an O/E ratio outside 0.9 to 1.1",
        fewest=f"{FEWEST_VALUES} patients" if number else f"{FEWEST_EVENTS} of either outcome",
    )
    blocks = [
        heading("Each group"),
        headline_table(found),
        note(_basis(found)),
        heading("Flags"),
        *_flag_blocks(found),
        *([note(rules)] if tests else []),
        *in_rows([*measure_charts(found), *calibration_charts(found)]),
    ]
    return Section(title="Subgroups", blocks=blocks)


def _basis(found: Breakdown) -> str:
    judging, texts = found.judging, [predictions_used(found.evaluation)]
    if found.event:
        texts.append(f"The event is to {found.event}.")
    if judging.threshold is not None:
        texts.append(
            f"The model acts at a risk of {cut_text(judging.threshold)} or more"
            f"{', or at a group’s own threshold' * (judging.own_flags is not None)}, and a false "
            f"alarm costs w = {ratio_text(judging.threshold)} of a miss."
        )
        texts.append("An O/E ratio (events observed over expected) above 1 means risks too low.")
    if found.evaluation.kind == "survival":
        texts.append("Events are those by the horizon; the rates allow for censoring.")
    if (group := judging.among(found.everyone.rows)) and group.case_control:
        texts.append("Counts are the sample's own; the rest is at the true base rate.")
    return " ".join(texts)


def _measures(found: Breakdown) -> Section:
    about = (
        f"Each figure has its {interval_name(found.evaluation)}, which is not adjusted for the "
        "number of groups. A blank means too few to tell."
    )
    blocks: list[Block] = [note(about)]
    for title, (keys, hint) in _TABLES.items():
        if columns := _given(found, keys):
            blocks += [heading(title), *([note(hint)] if hint else []), _table(found, columns)]
    return Section(title="Subgroup measures", blocks=blocks)


def _given(found: Breakdown, keys: Sequence[str]) -> list[_Column]:
    return [_COLUMNS[key] for key in keys if key in found.everyone.measures]


def _figure(group: Subgroup, column: _Column) -> Estimate:
    return group.measures.get(column.key, Estimate(estimate=None))


def _table(found: Breakdown, columns: Sequence[_Column]) -> Table:
    headings = [Heading(title="Group")]
    for column in columns:
        alone = [Heading(title=column.title, format=column.format)]
        headings += with_interval(column.title, column.format) if column.interval else alone

    def row(group: Subgroup) -> list[Cell]:
        figures = (cells(_figure(group, c))[: 3 if c.interval else 1] for c in columns)
        return [group.name, *(cell for some in figures for cell in some)]

    return Table.of(headings, map(row, (found.everyone, *found.groups)))
