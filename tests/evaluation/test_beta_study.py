from itertools import combinations

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import betainc, betaln, expit, log_expit

from clinpred_desktop.evaluation import beta_study
from clinpred_desktop.evaluation.beta_scores import Scores, areas
from clinpred_desktop.evaluation.beta_study import EVENTS, OTHERS, Population, costs, flagged

UNEVEN = Population(0.15, (0.05, 0.35))


def test_the_design_has_its_stated_size():
    assert (len(beta_study.POPULATIONS), beta_study.MODELS * 48) == (48, 995_328)


@pytest.mark.parametrize(("cut", "expected"), [(0.2 / 1.2, 0.088056), (0.64, 0.014284)])
def test_cost_at_a_cut(cut, expected):
    # R: 0.05 * pbeta(cut, 3.2, 0.8) + 0.2 * 0.95 * (1 - pbeta(cut, 0.8, 3.2))
    found = costs(flagged([Scores(0.8, 4)], cut), flagged([Scores(0.2, 4)], cut), 0.05, 0.2)
    assert found.item() == pytest.approx(expected, abs=5e-7)


def test_areas_where_scores_round_to_0_and_1():
    events, others = Scores(0.8, 0.1), Scores(0.2, 0.1)
    assert [*events.shape, *others.shape] == pytest.approx([0.08, 0.02, 0.02, 0.08])
    found = areas(0.05 * events.tail[None], 0.95 * others.tail[None])
    assert np.ravel(found) == pytest.approx([0.896, 0.524], abs=0.002)


def by_quadrature(kinds, cells):
    """Adaptive, over the density, where the study sums differences of tails on a fixed grid."""

    def above(side, z):
        return sum(
            cells[n] * (betainc(b, a, expit(-z)) if z > 0 else 1 - betainc(a, b, expit(z)))
            for n in side
            for a, b in [kinds[n].shape]
        )

    def over_events(value):
        def integrand(z):
            return value(z) * sum(
                cells[n] * np.exp(a * log_expit(z) + b * log_expit(-z) - betaln(a, b))
                for n in (0, 1)
                for a, b in [kinds[n].shape]
            )

        return quad(integrand, -700, 700, points=[-100, -10, 0, 10, 100], limit=200)[0] / rate

    def precision(z):
        return above((0, 1), z) / max(above(range(4), z), 1e-300)

    rate = cells[0] + cells[1]
    return over_events(lambda z: 1 - above((2, 3), z) / (1 - rate)), over_events(precision)


@pytest.fixture(scope="module")
def uneven():
    return beta_study.study_of(UNEVEN, 0.2)


@pytest.mark.parametrize("model", [(9, 0, 0, 9), (11, 2, 2, 11), (11, 9, 1, 0), (4, 6, 9, 2)])
def test_pooled_areas_match_quadrature_and_sampling(uneven, model):
    check = beta_study.against_sampling(uneven, model, 0.2, 300_000, np.random.default_rng(3))
    kinds = [EVENTS[model[0]], EVENTS[model[1]], OTHERS[model[2]], OTHERS[model[3]]]
    cells = [0.85 * 0.05, 0.15 * 0.35, 0.85 * 0.95, 0.15 * 0.65]
    assert check.integrated[:2] == pytest.approx(by_quadrature(kinds, cells), abs=1e-4)
    assert check.integrated == pytest.approx(check.sampled, abs=0.01)


def test_the_best_models_costs_match_a_plain_search(uneven):
    def cost(events, others, rate, cut):
        missed, cleared = betainc(*events.shape, cut), betainc(*others.shape, cut)
        return rate * missed + 0.2 * (1 - rate) * (1 - cleared)

    top = np.argsort(-uneven.pooled["AUPRC"])[:20]
    kinds, cuts = np.unravel_index(top, (12,) * 4), expit(np.linspace(-30, 30, 6001))
    served = uneven.best["AUPRC", 20]
    for group, rate in enumerate(UNEVEN.prevalences):
        pairs = [(EVENTS[e], OTHERS[o]) for e, o in zip(*kinds[group::2], strict=True)]
        common = np.mean([cost(*pair, rate, 1 / 6) for pair in pairs])
        least = np.mean([cost(*pair, rate, cuts).min() for pair in pairs])
        assert served.cost.mean[group] == pytest.approx(common, abs=1e-10)
        assert served.least_cost.mean[group] == pytest.approx(least, abs=1e-5)


def test_ties_are_averaged_and_bounded_over_every_way_of_breaking_them():
    values, figures = np.array([0.7, 0.9, 0.7, 0.1, 0.7]), np.array([1.0, 2, 4, 8, 16])
    ways = [figures[[1, *pair]].mean() for pair in combinations([0, 2, 4], 2)]
    assert beta_study.places(values, 3) @ figures / 3 == pytest.approx(np.mean(ways))
    assert np.ravel(beta_study.extremes(values, 3, figures[None])) == pytest.approx(
        [min(ways), max(ways)]
    )


def test_a_near_tie_widens_the_bounds_and_a_clear_lead_does_not():
    figures = np.array([[1.0, 3, 9]])
    for third, expected in ((0.79999, [2, 5]), (0.7, [2, 2])):
        bounds = beta_study.extremes(np.array([0.9, 0.8, third]), 2, figures)
        assert np.ravel(bounds).tolist() == expected


def test_mirrored_models_tie_on_auroc_when_prevalences_are_equal():
    best = beta_study.study_of(Population(0.05, (0.05, 0.05)), 0.2).best["AUROC", 20]
    assert best.tied
    assert best.cost.least[1] < best.cost.mean[1] < best.cost.most[1]
