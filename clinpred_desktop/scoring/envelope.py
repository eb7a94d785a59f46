"""Finding a combination of ordinary values that the development data never showed."""

from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

import numpy as np

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Cases, Flags, Floats
from clinpred_desktop.scoring.inputs import CategoryInput, Input


class Envelope(Frozen):
    """A limit on the squared Mahalanobis distance from the middle of the development data."""

    centre: tuple[float, ...]
    precision: tuple[tuple[float, ...], ...]
    limit: float

    def distance(self, coordinates: Floats) -> Floats:
        offsets = coordinates - np.array(self.centre)
        return np.einsum("ij,ij->i", offsets @ np.array(self.precision), offsets)

    def unusual(self, inputs: Sequence[Input], cases: Cases) -> Flags:
        return self.distance(coordinates(inputs, cases)) > self.limit


def coordinates(inputs: Sequence[Input], cases: Cases) -> Floats:
    """Dummies for categories. Normal scores for numbers, so that skew alone is not unusual."""
    columns = []
    for item in inputs:
        values = cases[item.name]
        if isinstance(item, CategoryInput):
            columns += [values == level for level in range(1, len(item.levels))]
        else:
            columns.append(np.interp(values, *_normal_scores(item.seen.quantiles)))
    return np.column_stack(columns).astype(float)


@cache
def _normal_scores(quantiles: tuple[float, ...]) -> tuple[list[float], list[float]]:
    shares = np.linspace(0, 1, len(quantiles)).clip(0.005, 0.995)
    distinct = sorted(set(quantiles))
    middles = [shares[np.array(quantiles) == value].mean() for value in distinct]
    return distinct, [NormalDist().inv_cdf(share) for share in middles]
