import pytest

from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.ui.build.fit_step import FitStep
from tests.minority import write_sheet
from tests.ui.driver import tab_titles
from tests.ui.local_data import validate


@pytest.fixture
def report(clinpred, user, tmp_path):
    source, path = write_sheet(tmp_path / "d.csv", 2, 0), tmp_path / "Ours.clinpred"
    options = ["--predictor", "marker", "--band", ":Low", "--band", "20%:High", "--resamples", "20"]
    clinpred("fit", source, "--outcome", "died", "--event", "1", *options, "--out", path)
    user.go("Models").library.add(lambda: model_file.load(path))
    return validate(user, write_sheet(tmp_path / "planted.csv"), "died", "1")


def by_clinic(user, owner):
    user.click(owner.grouping)
    dialog = user.dialog("Subgroups")
    user.pick(dialog.picker.add, "clinic")
    user.sees("Subgroup clinic Island: risks too low", dialog)
    return dialog


def test_subgroups_and_a_mix_go_into_the_report(user, report):
    dialog = by_clinic(user, report)
    user.click(dialog.mixing)
    mixing = user.dialog("What if our mix changes?")
    user.type(mixing.shares["clinic Island"], "50")
    user.until(lambda: mixing.shares["clinic City"].placeholderText() == "49.4")  # Of 1,976 to 24.
    user.click(mixing.primary)
    user.click(dialog.primary)
    user.until(lambda: user.dialogs("Ours") not in ([], [report]))
    again = user.dialog("Ours")
    user.sees("Subgroup clinic Island: risks too low", again)
    assert "Another mix" in tab_titles(again.tabs)
    library = user.window.session.clinic.library
    assert library.local_check(library.named("Ours")).subgroups[3][:2] == ("clinic Island", "400")


@pytest.mark.parametrize(
    ("policy", "shown"), [("Its own cut", ", clinic Island)"), ("Recal", "Recalibrated for clinic")]
)
def test_a_lead_adopts_a_policy_and_assess_shows_it(user, report, policy, shown):
    user.click(by_clinic(user, report).adopting)
    user.set_up_casebook()
    dialog = user.dialog("Adopt a policy")
    user.pick(dialog.choices["clinic Island"], policy)
    user.click(dialog.primary)
    user.sees("The reason is missing", dialog)
    user.type(dialog.reason, "Too many are missed")
    user.click(dialog.primary)
    user.until(lambda: not user.dialogs())
    models = user.go("Models")
    approval = user.window.session.clinic.approval(models.library.current)
    assert (approval.by, approval.status) == ("Test Lead", Status.APPROVED)
    assert approval.reason.endswith("clinic Island. Too many are missed")
    user.click(models.use)
    assess = user.go("Assess")
    user.fill_in(assess, marker="0.3", clinic="Island")
    user.sees(shown, assess)
    user.sees("High", assess)


def test_a_fit_has_subgroups_in_build(user, tmp_path):
    build = user.open_in_build(write_sheet(tmp_path / "planted.csv"))
    user.ask(build, "died", "1", "marker")
    user.fit(build)
    user.click(by_clinic(user, build.findChild(FitStep)).primary)
    user.until(lambda: not user.dialogs())
    user.sees("Subgroup clinic Island: risks too low", build)
