import re

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from clinpred_desktop.files import RESOURCES
from clinpred_desktop.reports import pdf
from clinpred_desktop.reports.content import Heading, Report, Section, Table
from clinpred_desktop.reports.sections.participants import to_hide
from clinpred_desktop.scoring.rules import Caution
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.documents import NAMES, document


def page_count(report):
    return len(re.findall(rb"/Type /Page\b", pdf.to_bytes(report)))


def rows_of(path, sheet):
    rows = openpyxl.load_workbook(path)[sheet].iter_rows(values_only=True)
    return {row[0]: list(row[1:]) for row in rows}


def test_every_bundled_model_has_its_documents_and_a_card_of_one_page(drawn):
    clinic = Clinic()
    for model in clinic.library.models():
        card, dictionary, _ = (document(clinic, model, kind) for kind in NAMES)
        assert page_count(card) == 1
        table = dictionary.first_table("Data dictionary")
        assert [row[0] for row in table.rows] == [item.name for item in model.inputs]
    assert min(line.size for line in drawn) == 9  # The footer's: no card had to shrink.


def test_a_crowded_card_is_one_readable_page_that_keeps_a_flagged_group(drawn):
    clinic = Clinic()
    cautions = [Caution(text="A long caution. " * 40)] * 50
    model = clinic.library.named("euroscore-2").replace(name="Name " * 40, cautions=cautions)
    rows = [*([f"Site {n}", ""] for n in range(60)), ["Site 60", "Flag: risks too low"]]
    table = Table.of([Heading(title="Group"), Heading(title="Finding")], rows)
    sections = [Section(title="Subgroups", blocks=[table])]
    report = Report(title="", label="External", status=None, example=False, sections=sections)
    assert page_count(document(clinic, model, "card", report)) == 1
    assert "Site 60" in [line.text for line in drawn]
    assert min(line.size for line in drawn) > 8  # Pixels, which is 6 points.


def test_a_card_says_what_is_not_known(clinpred, tmp_path):
    clinpred("document", "curb-65", "card", "--out", tmp_path / "card.xlsx")
    rows = rows_of(tmp_path / "card.xlsx", "Model card")
    assert rows["Validation here"][0] == "None is recorded."
    assert rows["By subgroup"][0].startswith("Not examined")
    assert rows["Approval"][0].startswith("A draft") and "AUC" not in rows
    assert ".xlsx or .pdf" in clinpred("document", "curb-65", "card", "--out", "c.doc", fails=True)


def test_a_card_gives_the_verdict_of_a_validation_from_the_command_line(clinpred, tmp_path):
    clinpred("validate", "rotterdam", RESOURCES / "examples" / "gbsg.csv")
    clinpred("document", "rotterdam", "card", "--out", tmp_path / "card.xlsx")
    said = rows_of(tmp_path / "card.xlsx", "Model card")["Validation here"][0]
    assert said.startswith("External validation") and "686 rows" in said


def test_the_worksheet_has_every_item_and_claims_no_fit_for_a_published_model(clinpred, tmp_path):
    # Collins et al., BMJ 2024;385:e078378, table 2: the count of lettered parts of each item.
    parts = {3: 3, 5: 2, 6: 3, 8: 3, 9: 3, 12: 7, 18: 6, 20: 3, 23: 2, 27: 3}
    items = [f"{n}{p}" for n in range(1, 28) for p in "abcdefg"[: parts.get(n, 0)] or [""]]
    sheets = {}
    for name in ("whickham", "curb-65"):
        clinpred("document", name, "tripod", "--out", tmp_path / "t.xlsx")
        sheets[name] = rows_of(tmp_path / "t.xlsx", "TRIPOD+AI worksheet")
        assert [key for key in sheets[name] if str(key)[0].isdigit()] == items
        assert sheets[name]["17"][2] == "Author"
    assert "1,314 rows with 369 events" in sheets["whickham"]["21"][1]
    assert {sheets["curb-65"][item][2] for item in ("11", "12a", "13", "21")} == {"Author"}


def test_the_participants_are_counted_as_r_counts_them(clinpred, tmp_path):
    sheet, report = RESOURCES / "examples" / "whickham.csv", tmp_path / "r.xlsx"
    clinpred("validate", "whickham", sheet, "--report", report)
    rows = rows_of(report, "Participants")
    # R: table(smoker, outcome); quantile(age); tapply(age, outcome, quantile).
    assert rows["Rows"][:3] == ["1,314", "369", "945"]
    assert rows["Smoker: Yes"][:3] == ["582 (44.3%)", "139 (37.7%)", "443 (46.9%)"]
    assert rows["Age (years)"][:3] == ["46 (32 to 61)", "67 (57 to 73)", "38 (28 to 51)"]


def test_one_patient_with_a_blank_is_not_pointed_at(clinpred, tmp_path):
    lines = [
        f"{30 + n},{'Yes' if n % 2 else 'No'},{'Alive' if n % 3 else 'Dead'}" for n in range(50)
    ]
    sheet, report = tmp_path / "local.csv", tmp_path / "r.xlsx"
    sheet.write_text("\n".join(["age,smoker,outcome", *lines, "50,,Dead"]))
    clinpred("validate", "whickham", sheet, "--missing", "impute", "--report", report)
    rows = rows_of(report, "Participants")
    assert rows["Smoker: missing"][:3] == ["Under 5", "Under 5", "0"]
    assert "Hidden" in (rows["Smoker: No"][0], rows["Smoker: Yes"][0])


@given(arrays(int, st.tuples(st.integers(2, 5), st.integers(2, 4)), elements=st.integers(0, 30)))
def test_no_small_count_is_shown_or_left_as_the_one_unknown_in_a_sum(by_outcome):
    counts = np.column_stack([by_outcome.sum(axis=1), by_outcome])
    hidden = to_hide(counts)
    assert hidden[(counts > 0) & (counts < 5)].all()
    assert not (hidden.sum(axis=1) == 1).any()
    for column, flags in zip(counts.T, hidden.T, strict=True):
        assert flags.sum() != 1 or np.count_nonzero(column) == 1


@pytest.mark.parametrize("name", ["whickham", "curb-65"])
def test_the_card_and_the_worksheet_claim_no_clearance(name):
    clinic = Clinic()
    for kind in ("card", "tripod"):
        [section] = document(clinic, clinic.library.named(name), kind).sections
        assert section.blocks[-1].text.endswith("has no regulatory clearance.")
