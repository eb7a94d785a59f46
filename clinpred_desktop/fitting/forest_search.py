"""Choosing a forest's setting by its Brier score or mean squared error on unseen rows."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.errors import Progress, unwatched
from clinpred_desktop.fitting.growing import Grower, Grown, Rows, Setting
from clinpred_desktop.scoring.arrays import Floats, Ints

# Settings are compared on coarser bins than a final forest has, in about half the time.
_FEWEST_CUTS = 32


@dataclass(frozen=True, eq=False)
class ForestSearch:
    settings: list[Setting]
    losses: Floats
    errors: Floats  # Standard errors of the losses.
    best: int
    grown: Grown | None  # The best setting's forest, where it was judged out of bag.


def usual_widths(columns: int) -> tuple[int, ...]:
    return tuple(sorted({max(1, math.isqrt(columns)), max(1, columns // 2)}))


def search(
    rows: Rows,
    widths: Sequence[int],
    node_sizes: Sequence[int],
    leaves: Sequence[int],
    trees: int,
    seed: int,
    dealings: Ints | None,
    progress: Progress = unwatched,
) -> ForestSearch:
    """Out of bag, or on each dealing of folds. All settings share the same draws of patients."""
    families = [
        [Setting(width, size, leaf) for size in sorted(set(node_sizes))]
        for width in sorted({min(width, rows.x.shape[1]) for width in widths})
        for leaf in sorted(set(leaves))
    ]
    settings = list(itertools.chain(*families))
    cuts = max(_FEWEST_CUTS, math.isqrt(len(rows.y)) // 2)

    def forests(training: Rows, part: Progress) -> Iterator[Grown]:
        grower = Grower(training, _part(part, 0, len(families)), cuts)
        for index, family in enumerate(families):
            yield from grower.forests(family, trees, seed, _part(part, index, len(families)))

    row_losses, grown, least = np.zeros((len(settings), len(rows.y))), None, np.inf
    if dealings is None:
        for losses, forest in zip(row_losses, forests(rows, progress), strict=True):
            losses[:] = rows.losses(forest.out_of_bag)
            if (loss := _mean(rows, losses)) < least:
                grown, least = forest, loss
    else:
        used = rows.weights > 0
        held_out = [folds == fold for folds in dealings for fold in np.unique(folds[used])]
        for index, held in enumerate(held_out):
            training = replace(rows, weights=rows.weights * ~held)
            fits = forests(training, _part(progress, index, len(held_out)))
            for losses, forest in zip(row_losses, fits, strict=True):
                losses += held * rows.losses(forest.fitted) / len(dealings)

    means = np.array([_mean(rows, losses) for losses in row_losses])
    errors = np.array([_standard_error(rows, losses) for losses in row_losses])
    return ForestSearch(settings, means, errors, int(means.argmin()), grown)


def _part(progress: Progress, index: int, count: int) -> Progress:
    return lambda done: progress((index + done) / count)


def _mean(rows: Rows, losses: Floats) -> float:
    return float(np.average(losses, weights=rows.weights))


def _standard_error(rows: Rows, losses: Floats) -> float:
    """Clustered, since neither a patient's rows nor the copies of a row are independent."""
    totals = np.bincount(rows.units, rows.weights * (losses - _mean(rows, losses)))
    count = np.count_nonzero(np.bincount(rows.units, rows.weights))
    return math.sqrt(np.square(totals).sum() * count / max(count - 1, 1)) / rows.weights.sum()
