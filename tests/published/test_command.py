import pytest

from clinpred_desktop.library.library import is_published
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.worked_examples import check_examples
from clinpred_desktop.workflows.clinic import Clinic
from tests.published.sheets import MODELS, UNITS, examples_of, patient


@pytest.fixture
def score(clinpred):
    def command(model, index=0, fails=False, file=None, **changes):
        typed = patient(model, index, **changes)
        pairs = [f"{name}={text}" for name, text in typed.items() if text]
        return clinpred("score", file or model, *pairs, fails=fails)

    return command


def test_the_examples_cover_every_model_and_unit():
    library = Clinic().library
    assert {library.key(m) for m in library.models() if is_published(m)} == set(MODELS)
    for key in MODELS:
        inputs = [item for item in library.named(key).inputs if getattr(item, "other_units", ())]
        offered = {item.name: [unit.name for unit in item.units] for item in inputs}
        assert offered == {name: list(units) for name, units in UNITS.get(key, {}).items()}


@pytest.mark.parametrize("model", MODELS)
def test_each_worked_example_in_each_unit(clinpred, model):
    for example in examples_of(model):
        for typed in example.in_each_unit():
            found = clinpred("score", model, *(f"{n}={x} {u}" for n, (x, u) in typed.items()))
            lead = found.get("rate") or found["risk"]
            later = [horizon["risk"]["estimate"] for horizon in found.get("horizons", [])[1:]]
            bounds = lead["lower"], lead["upper"]
            example.check([lead["estimate"], *later], found.get("score"), bounds)
            assert (lead["lower"] is not None) == (model in ("heart", "phq-9", "gad-7"))


@pytest.mark.parametrize("model", MODELS)
def test_an_exported_model_comes_back_the_same(score, tmp_path, model):
    library, path = Clinic().library, tmp_path / "sent.clinpred"
    model_file.save(library.named(model), path)
    check_examples(model_file.load(path))
    assert score(model, file=path) == score(model)
    assert library.add(model_file.load(path)) is library.named(model)


@pytest.mark.parametrize(
    ("model", "name", "below", "on", "points"),
    [
        ("saps-2", "bun", "9.99 mmol/L", "10 mmol/L", 6),
        ("saps-2", "bun", "29.99 mmol/L", "30 mmol/L", 4),
        ("saps-2", "bilirubin", "68.3 umol/L", "68.4 umol/L", 4),
        ("saps-2", "bilirubin", "102.5 umol/L", "102.6 umol/L", 5),
        ("saps-2", "temperature", "102.1 F", "102.2 F", 3),
        ("curb-65", "urea", "19.6 mg/dL BUN", "19.7 mg/dL BUN", 1),  # It scores only above 7.
        ("curb-65", "urea", "42.042 mg/dL urea", "42.05 mg/dL urea", 1),
        ("curb-65", "respiratory_rate", "29", "30", 1),
        ("curb-65", "sbp", "89", "90", -1),
        ("heart", "age", "44", "45", 1),
        ("heart", "troponin", "2.99", "3", 1),
        ("cha2ds2-vasc", "age", "74", "75", 1),
    ],
)
def test_the_points_change_exactly_at_a_cut_point(score, model, name, below, on, points):
    assert score(model, **{name: on})["score"] - score(model, **{name: below})["score"] == points


@pytest.mark.parametrize(
    ("model", "name", "text"),
    [
        ("framingham-cvd-2008", "age", "75"),
        ("pooled-cohort-2013", "cholesterol", "8.3 mmol/L"),
        ("pooled-cohort-2013", "cholesterol", "5.5"),
        ("score2", "age", "70"),
        ("kidney-failure-risk", "egfr", "60"),
        ("phq-9", "total", "28"),
        ("phq-9", "total", "9.5"),
        ("gad-7", "prior", "100"),
    ],
)
def test_a_value_past_the_valid_range_is_refused(score, model, name, text):
    assert "outside this model's range" in score(model, fails=True, **{name: text})


@pytest.mark.parametrize(
    ("model", "name", "text"), [("score2", "sbp", "210"), ("phq-9", "prior", "0.1")]
)
def test_a_value_past_the_usual_range_is_scored_and_queried(score, model, name, text):
    found = score(model, **{name: text})
    assert found["extrapolated"]
    assert "outside the usual range" in found["warnings"][0]


def test_a_unit_is_never_assumed_in_silence(score):
    assert "needs its unit" in score("kidney-failure-risk", fails=True, acr="40")
    assert "mg/dL BUN or mg/dL urea" in score("curb-65", fails=True, urea="30 mg/dL")
    assert "taken to be in mg/dL" in score("meld-3", bilirubin="20")["warnings"][0]
    assert not score("meld-3")["warnings"]


def test_meld_moves_values_to_its_clamps_without_a_query(score):
    # 6 + 0.82 * 12 + 11.14 ln 3 + 1.85 * 2 - 1.83 * 2 ln 3 = 27.76
    found = score("meld-3", 2, sodium="110", creatinine="9", albumin="1")
    assert (found["score"], found["extrapolated"]) == (28, False)
    assert score("meld-3", 2, dialysis="Yes")["score"] == 18  # 6 + 11.14 ln 3 = 18.24


def test_oxygenation_counts_only_if_ventilated(score):
    assert score("saps-2", 2, pao2_fio2="80")["score"] == 36
    assert score("saps-2", 2, ventilated="Yes", pao2_fio2="80")["score"] == 36 + 11
    assert "no value for pao2_fio2" in score("saps-2", 2, fails=True, ventilated="Yes")


def test_bands_go_by_age_and_by_sex(score):
    younger, older = (score("score2", 2, age=age) for age in ("49.9", "50"))  # Both near 4.2%.
    assert (younger["band"], older["band"]) == ("Moderate", "Low")
    man, woman = score("cha2ds2-vasc", diabetes="Yes"), score("cha2ds2-vasc", sex="Female")
    assert man["score"] == woman["score"] == 2
    assert (man["band"], woman["band"]) == ("High", "Intermediate")


@pytest.mark.parametrize(
    ("model", "index", "changes", "words"),
    [
        ("pooled-cohort-2013", 0, {"race": "Other"}, "White adults"),
        ("meld-3", 0, patient("meld-3", 3), "stops the score at 40"),
        ("heart", 2, {"troponin": "1.1"}, "troponin or the ECG"),
        ("heart", 2, {"ecg": "Non-specific"}, "troponin or the ECG"),
        ("heart", 2, {"ecg": "unknown"}, "troponin or the ECG"),
        ("heart", 2, {"troponin": "unknown"}, "troponin or the ECG"),
        ("curb-65", 1, {"respiratory_rate": "30"}, "40% or more"),
        ("kidney-failure-risk", 0, {"egfr": "9"}, "under 10"),
    ],
)
def test_a_caution_appears_only_where_it_applies(score, model, index, changes, words):
    assert words not in " ".join(score(model, index)["warnings"])
    assert words in " ".join(score(model, index, **changes)["warnings"])


def test_the_standing_cautions_are_beside_every_result(score):
    assert "item 9" in score("phq-9", total="0")["warnings"][0]
    assert "groups of patients" in score("saps-2")["warnings"][0]
    assert "Swedish" in score("cha2ds2-vasc")["warnings"][0]
