"""Invented cohorts for the benchmarks."""

import numpy as np
import pandas as pd

from clinpred_desktop.fitting.cohort import Cohort


def cohort(rows: int, predictors: int, seed: int) -> pd.DataFrame:
    """Columns x1, x2, ... and a 0/1 `event`, which about one row in five has.

    Any two predictors correlate at about 0.25, every third is 0/1, and only the first half
    bear on the event.
    """
    random = np.random.default_rng(seed)
    correlation = 0.25 + 0.75 * np.eye(predictors)
    draws = random.standard_normal((rows, predictors)) @ np.linalg.cholesky(correlation).T
    table = pd.DataFrame(
        {
            f"x{number}": (column > 0.4).astype(int) if number % 3 == 0 else column.round(3)
            for number, column in enumerate(draws.T, 1)
        }
    )
    informative = table.to_numpy()[:, : max(1, predictors // 2)]
    signal = informative @ random.standard_normal(informative.shape[1])
    log_odds = -1.7 + 1.2 * (signal - signal.mean()) / signal.std()
    return table.assign(event=(random.logistic(size=rows) < log_odds).astype(int))


def rows_of(table: pd.DataFrame) -> Cohort:
    cases = {name: table[name].to_numpy(float, copy=True) for name in table.filter(regex="^x")}
    times = table["years"].to_numpy() if "years" in table else None
    return Cohort(cases, {}, table["event"].to_numpy() == 1, times=times)


def with_follow_up(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A new `event`, at a time in `years`. About three rows in four are censored."""
    random = np.random.default_rng([seed, 1])
    signal = table.filter(regex="^x").to_numpy()[:, :5] @ [0.5, -0.4, 0.5, 0.3, -0.2]
    times, censoring = random.exponential(22 * np.exp(-signal)), random.uniform(1, 10, len(table))
    years = np.minimum(times, censoring).round(2).clip(min=0.01)
    return table.assign(event=(times <= censoring).astype(int), years=years)
