"""What if our mix changes? From the shares and base rates that the user gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.among import Among
from clinpred_desktop.evaluation.breakdown import WhatIf
from clinpred_desktop.evaluation.mix import mixed
from clinpred_desktop.evaluation.subgroups import Judging, Subgroup
from clinpred_desktop.values import fold
from clinpred_desktop.wording import listed, quoted

_ROUNDING = 0.0101  # So that three shares of 33% will do.


@dataclass(frozen=True)
class OtherMix:
    """By group. The rest keep their base rates, and their sizes beside one another."""

    shares: Mapping[str, float]
    rates: Mapping[str, float]


def what_if(
    judging: Judging, groupings: Mapping[str, Sequence[Subgroup]], other: OtherMix
) -> WhatIf:
    subgroups = _grouping_with([*other.shares, *other.rates], groupings)
    names = [subgroup.name for subgroup in subgroups]
    groups = [_among(judging, subgroup) for subgroup in subgroups]
    shares = [group.share for group in groups]
    rates = [float(np.average(group.events, weights=group.weights)) for group in groups]
    new_rates = list(rates)
    for at, rate in _by_place(other.rates, names).items():
        if rate != rates[at] and subgroups[at].too_few:
            raise UserError(
                f"Too few events to tell what another base rate would do in {names[at]}.",
                "Leave its rate as it is, or use wider groups.",
            )
        new_rates[at] = rate
    new_shares = _filled_out(shares, _by_place(other.shares, names))
    if not 1e-9 < np.dot(new_shares, new_rates) < 1 - 1e-9:
        raise UserError("In that mix, everyone has the same outcome.", "Change a share or a rate.")
    flagged = [] if judging.threshold is None else [judging.flagged(group) for group in groups]
    present = mixed(groups, shares, rates, flagged)
    return WhatIf(names, present, mixed(groups, new_shares, new_rates, flagged))


def _among(judging: Judging, subgroup: Subgroup) -> Among:
    group = judging.among(subgroup.rows)
    if group is None:
        raise UserError("Another mix can be tried only for the risk of an event.")
    if np.isnan(group.weights).any():
        raise UserError(
            f"No one in {subgroup.name} is followed as far as the horizon.", "Use wider groups."
        )
    return group


def _grouping_with(
    names: Sequence[str], groupings: Mapping[str, Sequence[Subgroup]]
) -> Sequence[Subgroup]:
    for groups in groupings.values():
        if {fold(name) for name in names} <= {fold(group.name) for group in groups}:
            return groups
    known = [quoted(group.name) for groups in groupings.values() for group in groups]
    raise UserError(
        f"No one set of subgroups has {listed([quoted(name) for name in names])}.",
        f"Name groups of one set. The groups are {listed(known, most=20)}.",
    )


def _by_place(figures: Mapping[str, float], names: Sequence[str]) -> dict[int, float]:
    folded = [fold(name) for name in names]
    return {folded.index(fold(name)): figure for name, figure in figures.items()}


def _filled_out(present: list[float], given: Mapping[int, float]) -> list[float]:
    total = sum(given.values())
    rest = sum(share for at, share in enumerate(present) if at not in given)
    if total > 1 + _ROUNDING or (not rest and total < 1 - _ROUNDING):
        raise UserError(
            f"The shares add up to {total:.1%}.",
            "Make them add up to 100%, or leave one out, to take what is left.",
        )
    scale = max(0.0, 1 - total) / rest if rest else 0.0
    shares = [given.get(at, share * scale) for at, share in enumerate(present)]
    return [share / sum(shares) for share in shares]
