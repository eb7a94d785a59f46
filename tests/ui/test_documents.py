import openpyxl
import pytest
from PySide6.QtGui import QImage

from clinpred_desktop.files import RESOURCES
from clinpred_desktop.ui.assess.tabs import PictureTabs
from clinpred_desktop.ui.build.view import SAVE
from clinpred_desktop.ui.report.chart import ChartView
from tests.ui.local_data import validate

EXAMPLES = RESOURCES / "examples"
STARTS = {"png": b"\x89PNG", "svg": b"<?xm", "pdf": b"%PDF"}


def test_a_validation_reaches_the_card_and_its_charts_can_be_saved(user, tmp_path):
    models = user.go("Models")
    models.library.show(user.window.session.clinic.library.named("rotterdam"))
    result = validate(user, EXAMPLES / "gbsg.csv", "rfs_event", "1", "rfs_days")
    chart = user.open_tab(result.tabs, "Calibration").findChild(ChartView)
    for ending, start in STARTS.items():
        user.will_choose(tmp_path / f"chart.{ending}")
        user.click(chart.save)
        assert (tmp_path / f"chart.{ending}").read_bytes()[:4] == start
    user.menu(result.documents, "TRIPOD")
    user.until(lambda: len(user.dialogs()) == 2)
    user.sees("Evaluated on: 686 rows", user.dialogs()[-1])
    for dialog in reversed(user.dialogs()):
        user.click(dialog.cancel)

    user.menu(models.documents, "Model card")
    card = user.dialog("Recurrence")
    user.sees("Here (external)", card)
    user.will_choose(tmp_path / "card.pdf")
    user.click(card.primary)
    user.sees("Wrote card.pdf", card)


def test_a_fit_has_documents_before_it_is_saved(user, tmp_path):
    build = user.open_in_build(EXAMPLES / "asah.csv")
    user.ask(build, "outcome", "Poor")
    user.fit(build)
    user.click(build.steps[SAVE])
    user.type(build.saving.name, "Outlook")
    user.menu(build.saving.documents, "Data dictionary")
    dialog = user.dialog("Outlook, version 1")
    user.will_choose(tmp_path / "dictionary.xlsx")
    user.click(dialog.primary)
    user.sees("Wrote", dialog)
    [sheet] = openpyxl.load_workbook(tmp_path / "dictionary.xlsx")
    assert ("s100b", "Number") in [(row[0], row[2]) for row in sheet.values]


@pytest.mark.parametrize("tab", ["Nomogram", "What drives it"])
def test_a_bedside_picture_is_saved_on_white(user, tmp_path, tab):
    assess = user.go("Assess")
    user.fill_in(assess, age="50", smoker="Yes")
    tabs = assess.findChild(PictureTabs)
    user.open_tab(tabs, tab)
    for ending in ("png", "svg"):
        user.will_choose(tmp_path / f"picture.{ending}")
        user.click(tabs.save)
    assert QImage(tmp_path / "picture.png").pixelColor(0, 0).name() == "#ffffff"
    assert ("Total points" in (tmp_path / "picture.svg").read_text("utf-8")) == (tab == "Nomogram")
    user.will_choose(tmp_path / "absent" / "picture.png")
    user.click(tabs.save)
    user.sees("Choose a folder that exists", user.dialog("The chart was not saved"))
