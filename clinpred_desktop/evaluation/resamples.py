"""What every kind of sample needs in order to be cut up or drawn again."""

from collections.abc import Mapping, Sequence

import numpy as np

from clinpred_desktop.evaluation.sample import wald
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate


def patients_among(patients: Ints | None, rows: Ints) -> Ints | None:
    return None if patients is None else np.unique(patients[rows], return_inverse=True)[1]


def drawn_rows(weights: Floats) -> Ints:
    return np.repeat(np.arange(len(weights)), weights.astype(int))


def points_of(figures: Mapping[str, Estimate]) -> dict[str, float]:
    return {key: np.nan if f.estimate is None else f.estimate for key, f in figures.items()}


def differences(first: Mapping[str, float], second: Mapping[str, float]) -> dict[str, float]:
    return {key: first[key] - second[key] for key in first if key in second}


def means(points: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Of each measure, wherever it was defined."""
    keys = dict.fromkeys(key for one in points for key in one)
    columns = {key: np.array([one.get(key, np.nan) for one in points]) for key in keys}
    known = {key: values[np.isfinite(values)] for key, values in columns.items()}
    return {key: float(values.mean()) if len(values) else np.nan for key, values in known.items()}


def clustered_mean(values: Floats, patients: Ints | None, low: float = -np.inf) -> Estimate:
    mean = float(values.mean())
    return wald(mean, clustered_error(values - mean, patients) / len(values), low)


def clustered_error(influence: Floats, patients: Ints | None) -> float:
    """Of an estimate whose error is the sum of each row's `influence`."""
    return float(
        np.linalg.norm(influence if patients is None else np.bincount(patients, influence))
    )
