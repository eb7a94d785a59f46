import csv

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from clinpred_desktop.cli.parser import make_parser
from clinpred_desktop.cli.sheets import open_matched
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.flags import holm
from clinpred_desktop.evaluation.subgroups import Judging, judge_groups
from clinpred_desktop.reports.case_note import case_note
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.workflows.adopting import with_policies
from clinpred_desktop.workflows.assess import assess
from clinpred_desktop.workflows.gathering import Applied, Request
from clinpred_desktop.workflows.grouping import Split
from clinpred_desktop.workflows.subgroups import Asked
from clinpred_desktop.workflows.validate import validate
from tests.minority import write_sheet

DIED = "--outcome", "died", "--event", "1"
TIMED = "--outcome", "ended", "--event", "1", "--time", "days", "--horizon", "100"


@pytest.fixture
def planted(tmp_path):
    return write_sheet(tmp_path / "planted.csv")


@pytest.fixture
def judge(clinpred, planted):
    def run(*more, **how):
        return clinpred("validate", "--risk-column", "risk", planted, *DIED, *more, **how)

    return run


def read(path):
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def by_name(result):
    return {group["group"]: group for group in result["subgroups"]}


def test_holm_matches_r():
    # p.adjust(c(0.04, 0.001, 0.03, 0.5), "holm")
    assert holm([0.04, 0.001, 0.03, 0.5]) == pytest.approx([0.09, 0.004, 0.09, 0.5])


def test_a_planted_minority_is_flagged_and_both_remedies_save(judge, planted):
    result = judge("--subgroup", "clinic", "--cost-ratio", "0.2")
    groups, data = by_name(result), read(planted)
    assert {name: group["rows"] for name, group in groups.items()} == {
        "clinic City": 1976,
        "clinic Island": 400,
        "clinic not recorded": 24,
    }
    island = groups["clinic Island"]
    assert (island["flags"][0]["fault"], groups["clinic City"]["flags"]) == ("low", [])
    assert groups["clinic not recorded"]["finding"] == "Too few events to tell"
    assert result["warnings"][0].startswith("Subgroup clinic Island: risks too low")
    assert "flagged" in result["verdict"]["reason"]
    for remedy in ("own_cut", "recalibrated"):
        assert island["policies"][remedy]["saving"]["lower"] > 0

    rows = data["clinic"] == "Island"
    died, risks = data["died"][rows] == "1", data["risk"][rows].astype(float)
    acted = risks >= 1 / 6
    expected = {
        "auc": roc_auc_score(died, risks),
        "average_precision": average_precision_score(died, risks),
        "oe_ratio": died.sum() / risks.sum(),
        "miss_rate": 1 - acted[died].mean(),
        "false_alarm_rate": acted[~died].mean(),
        "net_benefit": ((acted & died).sum() - 0.2 * (acted & ~died).sum()) / 400,
    }
    assert {key: island["measures"][key]["estimate"] for key in expected} == pytest.approx(expected)
    cost = island["policies"]["common"]["cost"]["estimate"]
    assert cost == pytest.approx(died.mean() - expected["net_benefit"])


def test_small_calibrated_groups_are_seldom_flagged():
    # benchmarks/subgroups.py has 1,000 runs of each design.
    random, runs = np.random.default_rng(1), 100
    groups = [(str(at), np.arange(at, 600, 10)) for at in range(10)]
    flagged = 0
    for _ in range(runs):
        risks = random.beta(1, 3, 600)
        judging = Judging(BinarySample(random.random(600) < risks, risks), threshold=1 / 6)
        flagged += any(group.flags for group in judge_groups(judging, groups))
    assert flagged <= runs / 10


def test_doing_worse_than_either_default_is_flagged():
    # At 20%, 100 are acted on of whom 5 have the event; of the other 100, 40 have it.
    events = np.r_[np.arange(100) < 5, np.arange(100) < 40]
    judging = Judging(BinarySample(events, np.repeat([0.3, 0.15], 100)), threshold=0.2)
    [group] = judge_groups(judging, [("all", np.arange(200))])
    assert {check.fault for check in group.flags} >= {"worse-than-none", "worse-than-all"}
    assert group.measures["net_benefit"].estimate == pytest.approx((5 - 95 / 4) / 200)


def test_a_case_control_group_has_its_own_base_rate(judge, planted):
    island = by_name(judge("--subgroup", "clinic", "--base-rate", "0.05"))["clinic Island"]
    data = read(planted)
    died, rows = data["died"] == "1", data["clinic"] == "Island"
    cases, controls = 0.05 * rows[died].mean(), 0.95 * rows[~died].mean()
    assert island["measures"]["base_rate"]["estimate"] == pytest.approx(cases / (cases + controls))


def test_another_mix_matches_weighted_rows(judge, planted):
    options = "--group-share", "age 60 or more=20%", "--group-rate", "age under 60=40%"
    new, data = judge("--subgroup", "age:60", *options)["mix"]["new"], read(planted)
    died, old, risks = data["died"] == "1", data["age"].astype(int) >= 60, data["risk"]
    young = np.where(died, 0.4 / (died & ~old).sum(), 0.6 / (~died & ~old).sum())
    weights = np.where(old, 0.2 / old.sum(), 0.8 * young)
    for key, score in (("auc", roc_auc_score), ("average_precision", average_precision_score)):
        expected = score(died, risks.astype(float), sample_weight=weights)
        assert new[key]["estimate"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("id", "cannot make subgroups"),
        ("died", "is the outcome"),
        ("clinic:3", "not a number"),
        ("age:500", "same group"),
        ("age*age", "two different"),
        ("age:" + ",".join(map(str, range(41, 80))), "the most is 30"),
    ],
)
def test_what_makes_no_subgroups_is_refused(judge, asked, said):
    assert said in judge("--subgroup", asked, fails=True)


@pytest.mark.parametrize(
    "outcome",
    [
        (*DIED, "--validation", "time", "--by", "age"),
        (*DIED, "--test-share", "0.5"),
        TIMED,
        ("--outcome", "days"),
    ],
)
def test_a_fit_is_judged_on_rows_that_it_did_not_see(clinpred, planted, tmp_path, outcome):
    more = "--subgroup", "clinic", "--out", tmp_path / "m.clinpred", "--report", tmp_path / "r.xlsx"
    quick = "--resamples", "20", "--refits", "20"
    result = clinpred("fit", planted, *outcome, "--predictor", "marker", *quick, *more)
    assert by_name(result)["clinic Island"]["flags"]


@pytest.mark.parametrize(
    ("outcome", "remedy"),
    [(DIED, "own-cut"), (TIMED, "recalibrate"), ((*DIED, "--base-rate", "0.1"), "recalibrate")],
)
def test_an_adopted_policy_is_applied(clinpred, planted, tmp_path, outcome, remedy):
    first, second = tmp_path / "1.clinpred", tmp_path / "2.clinpred"
    options = (
        "--predictor",
        "marker",
        "age",
        "--band",
        ":Low",
        "--band",
        "20%:High",
        "--resamples",
        "20",
    )
    clinpred("fit", write_sheet(tmp_path / "d.csv", 2, 0), *outcome, *options, "--out", first)
    model = model_file.load(first)
    table = open_matched(planted, make_parser().parse_args(["validate", str(planted)]), model)
    asked = Asked(((Split("clinic"), Split("age", (50,))),))
    validated = validate(table, [Applied(model)], Request(model.outcome)).by_subgroup(asked)
    name = "clinic Island, age 50 or more"
    model_file.save(with_policies(validated, "clinic and age", {name: remedy}), second)

    more = "--subgroup", "clinic*age:50", "--missing", "impute", "--report", tmp_path / "r.xlsx"
    later = clinpred("validate", second, planted, *more)
    assert later["basis"] == "apparent"
    policies = validated.subgroups.policies[name]
    policy = policies.own_cut if remedy == "own-cut" else policies.recalibrated
    measures = {key: e["estimate"] for key, e in by_name(later)[name]["measures"].items()}
    cost = measures["base_rate"] - measures["net_benefit"]
    assert cost == pytest.approx(policy.apparent_cost)

    shown = assess(model_file.load(second), Status.DRAFT, {"marker": 0, "age": 60, "clinic": 1})
    assert name in case_note(shown, "A1", None, practice=False)

    clinpred("score", second, "--cases", planted, "--out", tmp_path / "scored.csv")
    scored = read(tmp_path / "scored.csv")
    rows = (scored["clinic"] == "Island") & (scored["age"].astype(int) >= 50)
    bands = next(values for title, values in scored.items() if title.lower().endswith("band"))
    assert np.char.startswith(bands[rows], "High").mean() == pytest.approx(measures["flagged"])
