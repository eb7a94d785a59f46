"""Cox regression, which with no columns is the Kaplan-Meier estimate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinpred_desktop.evaluation.follow_up import FollowUp, clustered_covariance
from clinpred_desktop.evaluation.newton import PRIOR_SD, maximise_or_steady
from clinpred_desktop.evaluation.partial_likelihood import Hazards, PartialLikelihood, shifted
from clinpred_desktop.fitting.distributions import chi_squared_tail
from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.scoring.arrays import Floats, Ints


@dataclass(frozen=True)
class CoxFit:
    slopes: Floats  # NaN if nothing can be fitted.
    # The log cumulative hazard by each horizon, with every column at zero. NaN where there is no
    # event by then, or nobody is followed for so long.
    log_baselines: Floats
    log_likelihood: float
    steadied: bool = False  # There is no finite, unique maximum, so a weak prior was needed.


class Cox:
    def __init__(self, x: Floats, follow_up: FollowUp, horizons: Sequence[float]) -> None:
        self._x, self._follow_up, self._horizons = np.ascontiguousarray(x), follow_up, horizons

    def fit(self, weights: Floats, start: CoxFit | None = None, tolerance: float = 1e-9) -> CoxFit:
        """Each row counts as many times as its weight, which is a whole number."""
        width, horizons = self._x.shape[1], self._horizons
        failed = CoxFit(np.full(width, np.nan), np.full(len(horizons), np.nan), math.nan)
        if not weights @ self._follow_up.events:
            return failed
        likelihood = PartialLikelihood(self._x, self._follow_up, weights)
        first = np.nan_to_num(start.slopes) * likelihood.scales if start else np.zeros(width)
        last_step = likelihood.last_step(tolerance)
        found = maximise_or_steady(likelihood, first, np.ones(width), last_step)
        if math.isnan(found.log_likelihood):
            return failed
        checkpoint()
        hazards = Hazards(likelihood, found.parameters)
        slopes = found.parameters / likelihood.scales
        if width:
            followed = self._follow_up.times[likelihood.rows].max() >= np.array(horizons)
            baselines = np.where(followed, hazards.baselines(horizons), np.nan)
        else:
            risks = np.array([self._follow_up.kaplan_meier(h, weights).risk for h in horizons])
            baselines = -np.log1p(-np.where((risks > 0) & (risks < 1), risks, np.nan))
        log_baselines = np.log(baselines) - likelihood.centres @ slopes
        return CoxFit(slopes, log_baselines, hazards.log_likelihood, found.steadied)

    @cached_property
    def _all_rows(self) -> PartialLikelihood:
        return PartialLikelihood(self._x, self._follow_up)

    def covariance(self, fit: CoxFit, patients: Ints | None) -> Floats:
        """Of the log baselines and then the slopes, for a fit to all rows."""
        count, width = len(self._horizons), len(fit.slopes)
        if math.isnan(fit.log_likelihood):
            return np.full((count + width,) * 2, np.nan)
        if not width:
            return self._greenwood(fit, patients)
        centres, scales = self._all_rows.centres, self._all_rows.scales
        hazards = Hazards(self._all_rows, fit.slopes * scales)
        information = hazards.derivatives()[1] + fit.steadied * np.eye(width) / PRIOR_SD**2
        standardised = hazards.covariance(self._horizons, information, patients)
        units = np.concatenate([np.ones(count), scales])
        return shifted(standardised / np.outer(units, units), np.tile(centres, (count, 1)))

    def _greenwood(self, fit: CoxFit, patients: Ints | None) -> Floats:
        hazards = np.exp(fit.log_baselines)
        on_risks = np.array([self._follow_up.kaplan_meier(h).influence() for h in self._horizons])
        return clustered_covariance(on_risks * (np.exp(hazards) / hazards)[:, None], patients)

    def proportional_hazards(
        self, fit: CoxFit, groups: Sequence[slice]
    ) -> list[tuple[float, int, float]]:
        """Chi-squared, degrees of freedom and p for each group of columns, and then for them all.

        A score test that the slopes drift with time, on the scale of the Kaplan-Meier risk.
        """
        untested = (math.nan, 0, math.nan)
        if math.isnan(fit.log_likelihood):
            return [untested] * (len(groups) + 1)
        rows = self._all_rows
        survival = (1 - rows.tied / rows.totals(rows.weights)[0])[::-1].cumprod()
        risk_before = 1 - np.concatenate([[1], survival[:-1]])[::-1]
        g = risk_before - np.average(risk_before, weights=rows.tied)
        hazards = Hazards(rows, fit.slopes * rows.scales)
        (score, information), (drift, cross) = hazards.derivatives(), hazards.derivatives(g)
        # What is left once the slopes themselves have been allowed for.
        allowance = cross @ np.linalg.pinv(information, 1e-10, hermitian=True)
        drift -= allowance @ score
        variance = hazards.derivatives(g**2)[1] - allowance @ cross

        def test(group: slice) -> tuple[float, int, float]:
            sizes, directions = np.linalg.eigh(variance[group, group])
            real = sizes > 1e-10 * rows.tied.sum()  # Aliased columns add no degree of freedom.
            chi_squared = float(((drift[group] @ directions[:, real]) ** 2 / sizes[real]).sum())
            freedom = int(real.sum())
            if not freedom:
                return untested
            return chi_squared, freedom, chi_squared_tail(chi_squared, freedom)

        return [test(group) for group in (*groups, slice(None))]
