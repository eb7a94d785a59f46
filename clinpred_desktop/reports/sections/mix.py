"""A validation as it would be with other shares of its groups, and other base rates."""

from clinpred_desktop.evaluation.breakdown import Breakdown, WhatIf
from clinpred_desktop.evaluation.cuts import TwoByTwo, weight_of
from clinpred_desktop.evaluation.mix import Mix
from clinpred_desktop.reports.content import (
    Block,
    Cell,
    Format,
    Heading,
    Section,
    Table,
    Text,
    cells,
    heading,
    note,
    with_interval,
)
from clinpred_desktop.reports.subgroup_words import cut_text

ASSUMPTION = (
    "It assumes that, within each group, people with the event and people without it get the same "
    "spread of risks as now. Only how many there are of each changes, and the model does not. If "
    "a rate changes because patients are sicker in ways that the model sees, that is untrue."
)


def mix_section(found: Breakdown, what_if: WhatIf) -> Section:
    mixes, titles = (what_if.present, what_if.other), ("Share", "Base rate")
    shares = Table.of(
        [Heading(title="Group"), *(h for t in titles for h in _pair(t, Format.PERCENT))],
        (
            [name, *(mix.shares[at] for mix in mixes), *(mix.rates[at] for mix in mixes)]
            for at, name in enumerate(what_if.names)
        ),
    )
    blocks = [Text(text=ASSUMPTION), heading("The mix"), shares, *mix_results(found, what_if)]
    return Section(title="Another mix", blocks=blocks)


def mix_results(found: Breakdown, what_if: WhatIf) -> list[Block]:
    mixes = {"Now": what_if.present, "In the new mix": what_if.other}
    ranking = Table.of(
        [
            Heading(title="Mix"),
            Heading(title="Base rate", format=Format.PERCENT),
            *with_interval("AUC", Format.THREE_PLACES),
            *with_interval("Average precision", Format.THREE_PLACES),
        ],
        ([name, m.rate, *cells(m.auc), *cells(m.average_precision)] for name, m in mixes.items()),
    )
    blocks: list[Block] = [heading("Everyone together"), ranking]
    if (threshold := found.judging.threshold) is None:
        return blocks
    about = (
        f"For each patient in the group, at a threshold of {cut_text(threshold)}. A group's own "
        "figures move with its base rate, and not with its share. The intervals above are "
        "approximate, and take the shares and rates as known."
    )
    if found.evaluation.kind == "survival":
        about += " Censoring is allowed for in each group, which moves “now” a little."
    return [*blocks, heading("Each group's utility"), _utility(what_if, threshold), note(about)]


def _pair(title: str, shown_as: Format) -> list[Heading]:
    return [Heading(title=f"{title}, {when}", format=shown_as) for when in ("now", "new mix")]


def _utility(what_if: WhatIf, threshold: float) -> Table:
    weight = weight_of(threshold)

    def tables(mix: Mix) -> list[TwoByTwo]:
        return [mix.table, *mix.tables]

    def row(name: str, now: TwoByTwo, new: TwoByTwo) -> list[Cell]:
        all_of_them = new.caught + new.missed - weight * (new.false_alarms + new.cleared)
        default = "everyone" if all_of_them > 0 else "no one"
        gain = round(new.net_benefit(weight) - max(0.0, all_of_them), 3)
        return [
            name,
            *(table.net_benefit(weight) for table in (now, new)),
            *(table.cost(weight) for table in (now, new)),
            f"Act on {default}"
            if gain < 0
            else "Follow the model"
            if gain
            else f"As acting on {default}",
        ]

    return Table.of(
        [
            Heading(title="Group"),
            *_pair("Net benefit", Format.THREE_PLACES),
            *_pair("Cost", Format.THREE_PLACES),
            Heading(title="Best in the new mix"),
        ],
        map(row, ["Everyone", *what_if.names], tables(what_if.present), tables(what_if.other)),
    )
