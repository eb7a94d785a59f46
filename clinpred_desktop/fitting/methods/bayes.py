"""Naive Bayes: a base rate, times a likelihood ratio for each finding."""

from itertools import pairwise

import numpy as np

from clinpred_desktop.errors import Progress
from clinpred_desktop.evaluation.resamples import drawn_rows
from clinpred_desktop.fitting.design import Design
from clinpred_desktop.fitting.methods.common import estimated_by, roundest
from clinpred_desktop.fitting.resampling import checkpoint
from clinpred_desktop.fitting.study import Estimated, Study
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.outcomes import BinaryOutcome
from clinpred_desktop.scoring.predictors import Additive, LinearPredictor, MultinomialPredictor
from clinpred_desktop.scoring.terms import Feature, Term, features_of

_MOST_BANDS, _EVENTS_IN_A_BAND = 5, 15


def naive_bayes(study: Study, _progress: Progress) -> Estimated:
    cohort = study.cohort
    seen = np.eye(study.recipe.outcome.score_count + 1)[cohort.outcomes.astype(int)]
    bands = min(_MOST_BANDS, max(2, cohort.rarest // _EVENTS_IN_A_BAND))

    def rule(design: Design, weights: Floats) -> Additive:
        weighted = seen * weights[:, None]
        terms, logs = [], [np.log(weighted.sum(axis=0).clip(min=0.5))[None]]
        for name, feature in features_of(design.terms).items():
            checkpoint()
            values = design.cases[name]
            cuts = () if feature.levels else _cuts(values[drawn_rows(weights)], bands)
            if feature.levels or cuts:
                finding = Feature(input=name, levels=feature.levels, cuts=cuts, finding=True)
                # Half a patient in each cell, so that no finding rules a level out.
                counts = finding.columns(values).T @ weighted + 0.5
                terms.append(Term(features=(finding,)))
                logs.append(np.log(counts / counts.sum(axis=0)))
        table = np.vstack(logs)
        ratios = (table[:, 1:] - table[:, :1]).T.tolist()
        if isinstance(study.recipe.outcome, BinaryOutcome):
            return LinearPredictor(terms=terms, coefficients=ratios[0])
        return MultinomialPredictor(terms=terms, coefficients=ratios)

    return estimated_by(study, rule)


def _cuts(values: Floats, bands: int) -> tuple[float, ...]:
    """Round numbers that give bands of about equal size. Tied values stay together."""
    ordered = np.sort(values)
    distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
    if len(distinct) <= bands:
        return tuple(roundest(*pair) for pair in pairwise(distinct))
    cuts = set()
    for share in np.arange(1, bands) / bands:
        low, high = ordered[(len(ordered) * (share + np.array([-0.03, 0.03]))).astype(int)]
        if low == high:  # A pile of one value: cut just under it or, at the foot, just over it.
            place = max(1, int(distinct.searchsorted(high)))
            low, high = distinct[place - 1 : place + 1]
        cuts.add(roundest(low, high))
    # Of two cuts with no patient between them, one is enough.
    return tuple({int(distinct.searchsorted(cut)): cut for cut in sorted(cuts)}.values())
