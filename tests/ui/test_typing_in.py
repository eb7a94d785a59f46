import pytest
from PySide6.QtCore import Qt

from clinpred_desktop.scoring.worked_examples import example_case
from clinpred_desktop.workflows.clinic import Clinic
from tests.ui.typing_in import Typist, cox_reference, type_in_rotterdam, type_rotterdam

ABOUT = {"name": "Ours", "citation": "A paper", "happens": "die"}


@pytest.mark.parametrize("reference", ["rotterdam_plain_terms", "rotterdam_log_terms"])
def test_rotterdam_model_gives_the_risks_of_r(user, reference):
    type_in_rotterdam(user, reference)
    model, case = Clinic().library.named("Rotterdam"), cox_reference(reference)
    for values, wanted in zip(case["new_cases"], case["expected"]["predictions"], strict=True):
        texts = {name: str(value) for name, value in values.items() if name != "name"}
        [risk] = model.predict(example_case(model, texts)).estimate
        assert risk == pytest.approx(wanted["risk"], abs=1e-9)
    assert "None of them tests size>50" in model.provenance.checked


def test_a_slip_cannot_be_saved_and_escape_loses_nothing(user):
    typist = type_rotterdam(user)
    typist.rows("Terms", "terms", [(None, "0.0339")])
    user.click(typist.dialog.primary)
    user.sees("should give 48.0295", typist.dialog)
    assert not any(model.name == "Rotterdam" for model in Clinic().library.models())
    user.press(Qt.Key.Key_Escape, window=typist.dialog)
    assert not user.dialogs()
    typist = Typist(user)
    typist.rows("Terms", "terms", [(None, "0.0o3")])
    assert "not a number" in typist.page("Terms").fields["terms"].rows[0].problem.text()
    typist.rows("Terms", "terms", [(None, "0.00338654925572")])
    assert typist.save().name == "Rotterdam"
    assert Typist(user).page("About").fields["name"].text() == ""


def test_an_untitled_column_is_never_guessed(user):
    typist = Typist(user)
    paste = typist.paste("Intercept 0.3 -2.0\nage 0.01 0.05")
    assert not paste.primary.isEnabled()
    user.pick(paste.column, "Column 2")
    user.click(paste.primary)
    rows = typist.page("Terms").fields["terms"].rows
    assert [row.texts for row in rows[:2]] == [["Intercept", "-2.0"], ["age", "0.05"]]


def test_points_table_is_typed_in_and_used(user):
    typist = Typist(user, "Table of points")
    typist.fill("About", **ABOUT)
    rows = [("Age", "<65", "0"), (None, "65+", "2"), ("Confused", None, "1")]
    typist.rows("Points", "points", rows)
    typist.find_inputs({"Age": (None, None, "years", "18 to 100")})
    typist.rows("Risks", "totals", [("0-1", None, "15", "870"), ("2-3", None, "183", "1101")])
    typist.rows("Bands", "bands", [("Low",), ("High", "2", "Admit.")])
    typist.example({"Age": "70", "Confused": "Yes"}, "16.6", "3")
    typist.save()
    user.click(user.go("Models").use)
    assess = user.go("Assess")
    user.fill_in(assess, Age="65", Confused="No")
    user.sees("14.5% to 18.9%", assess)  # R: prop.test(183, 1101, correct = FALSE)
    user.sees("Admit.", assess)


def test_ratios_ask_for_the_base_rate(user):
    typist = Typist(user, "Likelihood")
    typist.fill("About", **ABOUT)
    typist.rows("Ratios", "ratios", [("Scan", "Clear", "0.25"), (None, "Shadow", "4")])
    typist.find_inputs({})
    typist.example({"Scan": "Shadow", "prior": "20"}, "50.0")  # Odds of 1/4, times 4.
    assert [item.name for item in typist.save().inputs] == ["Scan", "prior"]
