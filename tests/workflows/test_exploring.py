from dataclasses import replace

import numpy as np
import pytest

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.cuts import TwoByTwo
from clinpred_desktop.evaluation.follow_up import FollowUp
from clinpred_desktop.evaluation.performance import Basis, Evaluation
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.reports import threshold_charts as charts
from clinpred_desktop.reports import threshold_words as words
from clinpred_desktop.reports.sections.decisions import decision_sections
from clinpred_desktop.workflows import banding
from clinpred_desktop.workflows.banding import ADDED, AFRESH, Decision, with_threshold
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.exploring import Exploration, by_exchange, by_hand, by_values
from tests.evaluation.test_cuts import EVENTS, RISKS


def invented(kind, rows=400):
    random = np.random.default_rng(3)
    risks = random.beta(1, 3, rows)
    times, ends = random.exponential(-1 / np.log1p(-risks)), random.uniform(0, 2, rows)
    if kind == "survival":
        return SurvivalSample(FollowUp(np.minimum(times, ends), times <= ends), 1, risks)
    patients = np.arange(rows) // 2 if kind == "repeated" else None
    return BinarySample(times <= 1, risks, patients, 0.03 if kind == "case-control" else None)


def test_judgments_become_thresholds():
    assert [by_exchange(n).threshold for n in (9, 5, 0.25)] == [0.1, 0.167, 0.8]
    # (100 - 80) / ((100 - 80) + (70 - -10))
    assert by_values(TwoByTwo(70, 80, -10, 100)).threshold == 0.2
    assert by_hand(0.8).reason.endswith("one false alarm is as bad as 4 misses")
    for wrong in (TwoByTwo(0, 80, 10, 100), TwoByTwo(70, 100, 0, 100)):
        with pytest.raises(UserError, match="must be worth more"):
            by_values(wrong)
    for wrong in (0, 1e-9):
        with pytest.raises(UserError):
            by_exchange(wrong)


def test_the_words_and_the_harm_of_the_test_by_hand():
    # At 20%: 4 caught and 3 false alarms in 10, each alarm weighing 1/4.
    found = Exploration(BinarySample(EVENTS, RISKS))
    stop = found.at(0.2)
    assert words.flagged_text(stop.row) == "Of 1,000 patients, 700 are flagged"
    assert "ahead of acting on everyone" in words.benefit_text(stop.row, 0)
    assert "worse than acting on everyone. It is worth 225.0" in words.benefit_text(stop.row, 0.1)
    assert "300 fewer" in words.avoided_text(stop.row, 0)
    assert "100 more" in words.avoided_text(stop.row, 0.1)
    assert "as much as 175.0" in words.cost_text(stop.row, stop.cost, 0.1)
    curve = charts.decision_chart(found.rows, 0.1).series[-1]
    assert curve.y[curve.x.index(0.2)] == pytest.approx(0.225)


def test_a_crowd_adds_up_and_never_shows_a_few_as_none():
    assert words.crowd_of(TwoByTwo(0.0104, 0.2004, 0.0004, 0.7888)) == (10, 201, 1, 788)
    assert [words.people_text(0, share) for share in (0.0003, 0)] == ["<1", "0"]


@pytest.mark.parametrize("kind", ["binary", "case-control", "repeated", "survival"])
def test_it_agrees_with_the_report_and_its_searches_meet_their_aims(kind):
    sample = invented(kind)
    found, evaluation = Exploration(sample), Evaluation(Basis.EXTERNAL, "", {}, sample)
    decisions, thresholds = decision_sections(None, evaluation, sample, [0.2])
    table, stop = thresholds.blocks[-1], found.at(0.2)
    row = next(row for row in table.rows if row[0] == 0.2)
    said = {(h.group, h.title): cell for h, cell in zip(table.headings, row, strict=True)}
    assert stop.row.net_benefit.lower == said["Net benefit", "Lower"]
    assert charts.avoided(stop.row, 0) == 1000 * said["", "Actions avoided"]
    assert decisions.blocks[-2].rows[0][:2] == (0.2, stop.cost.estimate)
    cost, precision = decisions.blocks[-3].charts
    assert cost.series[-1].y == pytest.approx([1000 * stop.cost.estimate])
    assert precision.series[-1].y == (said["PPV", "Estimate"],)

    for wanted in (0.5, 0.8, 0.9, 1):
        threshold = found.by_sensitivity(wanted).threshold
        assert wanted - 1e-9 <= found.at(threshold).row.sensitivity.estimate < wanted + 0.06
    for share in (0.05, 0.3):
        assert share - 0.01 < found.at(found.by_capacity(share).threshold).row.flagged.estimate
        assert found.at(found.by_capacity(share).threshold).row.flagged.estimate <= share + 1e-9


def test_a_search_is_judged_on_rows_that_did_not_choose_it():
    # Ten folds of ten rows leave one out: the lowest of the four events is then missed.
    chosen = Exploration(BinarySample(EVENTS, RISKS)).by_sensitivity(1)
    assert (chosen.threshold, chosen.unseen.sensitivity.estimate) == (0.2, 0.75)
    assert chosen.unseen.net_benefit.estimate == pytest.approx((3 - 3 / 4) / 10)


def test_under_censoring_a_search_that_every_fold_repeats_gains_nothing():
    sample = invented("survival")
    sample = replace(sample, risks=np.where(sample.risks > 0.3, 0.5, 0.1))
    found = Exploration(sample)
    chosen = found.by_capacity(0.6)
    row = found.at(chosen.threshold).row
    assert chosen.unseen.net_benefit.estimate == pytest.approx(row.net_benefit.estimate)
    curve = charts.precision_chart(sample, found.cuts).series[-1]
    assert (curve.x[1], curve.y[1]) == (row.sensitivity.estimate, row.ppv.estimate)


def test_what_cannot_be_done_is_said():
    with pytest.raises(UserError, match="share the very highest risk"):
        Exploration(BinarySample(EVENTS, np.full(10, 0.4))).by_capacity(0.5)
    with pytest.raises(UserError, match="everyone would have to be flagged"):
        Exploration(BinarySample(EVENTS, RISKS * (RISKS != 0.2))).by_sensitivity(1)
    with pytest.raises(UserError, match="with the event and without"):
        Exploration(BinarySample(np.zeros(10, dtype=bool), RISKS))


def test_one_of_several_bands_moves_and_each_keeps_its_reason():
    model = Clinic().library.named("whickham")
    moved = with_threshold(model, Decision(by_exchange(9), 1, why="Agreed", who="Dr A"))
    added = with_threshold(moved, Decision(by_hand(0.3), ADDED, "Watch", "Ring them"))
    assert [(b.name, b.start) for b in added.bands[1:]] == [
        ("Raised", 0.1),
        ("Watch", 0.3),
        ("High", 0.5),
    ]
    assert "9 false alarms. Agreed. Chosen by Dr A on" in added.band_source.splitlines()[1]
    again = with_threshold(added, Decision(by_hand(0.15), 1))
    assert "Agreed" not in again.band_source
    assert "The threshold of 30% was set by hand" in again.band_source
    with pytest.raises(UserError, match="out of order"):
        with_threshold(model, Decision(by_hand(0.5), 1))


def test_every_published_risk_takes_a_threshold_that_holds_for_everyone():
    models = [m for m in Clinic().library.models() if not m.is_number]
    assert all(any(getattr(m, a) for m in models) for a in ("band_rules", "bands_on_score"))
    assert not all(m.has_bands for m in models)
    for model in (m for m in models if m.outcome.kind != "unordered"):
        assert banding.places_in(model)[-1][1] == AFRESH
        new = with_threshold(model, Decision(by_hand(0.1), AFRESH, "Act"))
        # A rate of 10.54 in 100 person-years is a risk of 10% within a year.
        assert new.thresholds == ((10.54,) if model.is_rate else (0.1,))
        assert not new.band_rules
        assert len(new.band_source.splitlines()) == 1
        if model.band_rules:
            last = len(model.starts)
            new = with_threshold(model, Decision(by_hand(0.4), last))
            starts = {new.starts[-1], *(rule.starts[-1] for rule in new.band_rules)}
            assert starts == {51.08 if model.is_rate else 0.4}
