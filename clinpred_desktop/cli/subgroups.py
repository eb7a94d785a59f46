"""The options for subgroups, and what is said of them."""

from argparse import Namespace
from collections.abc import Sequence

from clinpred_desktop.cli.output import aligned, as_json
from clinpred_desktop.cli.sheets import split_at_column
from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.breakdown import Breakdown, WhatIf
from clinpred_desktop.evaluation.cuts import common_cut, weight_of
from clinpred_desktop.evaluation.mix import Mix
from clinpred_desktop.evaluation.policies import Policies
from clinpred_desktop.evaluation.subgroups import Subgroup
from clinpred_desktop.reports.content import Table as Figures
from clinpred_desktop.reports.sections.mix import ASSUMPTION, mix_results
from clinpred_desktop.reports.sections.policies import advice, own_cut_text, per_thousand
from clinpred_desktop.reports.sections.subgroups import headline_texts
from clinpred_desktop.reports.subgroup_words import cut_text, fault_text, finding, ratio_text
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.values import parse_number, parse_probability
from clinpred_desktop.wording import quoted
from clinpred_desktop.workflows.grouping import By, Split
from clinpred_desktop.workflows.mix import OtherMix
from clinpred_desktop.workflows.subgroups import Asked, parse_cost_ratio


def asked_in(options: Namespace, table: Table, thresholds: Sequence[float] = ()) -> Asked:
    mix = OtherMix(_by_group(options.group_share), _by_group(options.group_rate))
    if not options.subgroup and (options.cost_ratio or mix.shares or mix.rates):
        raise UserError(
            "--cost-ratio, --group-share and --group-rate are for subgroups.", "Add --subgroup."
        )
    threshold = next(iter(thresholds), None)
    if options.cost_ratio:
        threshold = common_cut(parse_cost_ratio(options.cost_ratio))
    by = tuple(_by(table, text) for text in options.subgroup)
    return Asked(by, threshold, mix if mix.shares or mix.rates else None)


def _by(table: Table, text: str) -> By:
    """A column's own name may hold a star."""
    splits = []
    for part in [text] if table.find(text) else text.split("*"):
        name, cuts = split_at_column(table, part.strip())
        splits.append(Split(name, tuple(parse_number(cut) for cut in cuts.split(",") if cuts)))
    return tuple(splits)


def _by_group(texts: Sequence[str]) -> dict[str, float]:
    figures = {}
    for text in texts:
        name, _, figure = text.rpartition("=")
        if not name:
            raise UserError(f"{quoted(text)} names no group.", 'Write it as in "sex F=30%".')
        figures[name.strip()] = parse_probability(figure)
    return figures


def subgroup_lines(found: Breakdown | None) -> list[str]:
    if found is None:
        return []
    threshold = found.judging.threshold
    at = "" if threshold is None else f", at {cut_text(threshold)} (w = {ratio_text(threshold)})"
    lines = [f"Subgroups{at}:", *_indented(headline_texts(found))]
    if found.policies:
        rows = [
            [
                name,
                per_thousand(p.common.cost).text(1),
                f"{per_thousand(p.own_cut.saving).text(1)} at {own_cut_text(p.own_cut.cut)}",
                per_thousand(p.recalibrated.saving).text(1),
                advice(p),
            ]
            for name, p in found.policies.items()
        ]
        titles = ["Group", "Common cut costs", "Own cut saves", "Recalibrating saves", "Finding"]
        lines += ["Cross-validated, in misses for each 1,000:", *_indented([titles, *rows])]
    if found.what_if:
        lines.append(f"Another mix. {ASSUMPTION}")
        for block in mix_results(found, found.what_if):
            if isinstance(block, Figures):
                lines += _indented(block.without(lambda h: h.title in ("Lower", "Upper")).texts())
    return lines


def _indented(rows: Sequence[Sequence[str]]) -> list[str]:
    return [f"  {line}" for line in aligned(rows)]


def subgroup_json(found: Breakdown | None) -> dict[str, object]:
    if found is None:
        return {}
    threshold = found.judging.threshold
    weight = threshold and weight_of(threshold)
    return {
        "subgroup_threshold": threshold,
        "cost_ratio": weight,
        "subgroups": [
            {"by": title, **_group(found, group)}
            for title, groups in found.groupings.items()
            for group in groups
        ],
        "mix": found.what_if and _what_if(found.what_if, weight),
    }


def _group(found: Breakdown, group: Subgroup) -> dict[str, object]:
    policies = found.policies.get(group.name)
    return {
        "group": group.name,
        "rows": len(group.rows),
        "events": group.events,
        "finding": finding(found, group),
        "measures": as_json(group.measures),
        "flags": [
            {"fault": c.fault, "text": fault_text(found, c), "p": c.p, "adjusted_p": c.adjusted_p}
            for c in group.flags
        ],
        "policies": policies and _policies(policies),
    }


def _policies(policies: Policies) -> dict[str, object]:
    each = {
        name: {"cut": Estimate.of(policy.cut).estimate, "apparent_cost": policy.apparent_cost}
        | as_json({"cost": policy.cost, "saving": policy.saving})
        for name, policy in (
            ("common", policies.common),
            ("own_cut", policies.own_cut),
            ("recalibrated", policies.recalibrated),
        )
    }
    return {**each, "intercept": policies.line.intercept, "slope": policies.line.slope}


def _what_if(what_if: WhatIf, weight: float | None) -> dict[str, object]:
    def of(mix: Mix) -> dict[str, object]:
        groups = [
            {"group": name, "share": mix.shares[at], "base_rate": mix.rates[at]}
            for at, name in enumerate(what_if.names)
        ]
        if weight:
            for group, table in zip(groups, mix.tables, strict=True):
                group |= {"net_benefit": table.net_benefit(weight), "cost": table.cost(weight)}
        ranking = as_json({"auc": mix.auc, "average_precision": mix.average_precision})
        return {"base_rate": mix.rate, **ranking, "groups": groups}

    return {"assumes": ASSUMPTION, "present": of(what_if.present), "new": of(what_if.other)}
