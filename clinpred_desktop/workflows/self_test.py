"""The whole job once, on public data in a scratch folder, to show that an installation works."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from clinpred_desktop.casebook.keys import new_recovery_code
from clinpred_desktop.casebook.records import Reason
from clinpred_desktop.fitting.fit import fit
from clinpred_desktop.fitting.recipe import Recipe, Tuning, Validation
from clinpred_desktop.library.examples import examples
from clinpred_desktop.reports.case_page import CasePage
from clinpred_desktop.reports.pictures.nomogram import nomogram_drawing
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.outcomes import NumberOutcome
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.spreadsheets.reading import Layout, Reading
from clinpred_desktop.spreadsheets.sheet import Sheet
from clinpred_desktop.spreadsheets.sources import read_grid
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.workflows.assess import assess, override
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.examples import build_example
from clinpred_desktop.workflows.exports import save_report
from clinpred_desktop.workflows.score_sheet import score_sheet

# R 4.2.2: glm(outcome == "Dead" ~ age * smoker, binomial, Whickham), for a smoker aged 50.
_RISK_IN_R = (0.238383176766, 0.19725980649, 0.285035537743)


def self_test() -> Iterator[tuple[str, bool]]:
    """Each step, and whether it gave what it should."""
    example = next(example for example in examples() if example.key == "whickham")
    with tempfile.TemporaryDirectory(prefix="clinpred-self-test-") as name:
        folder = Path(name)
        table = Table(Sheet(read_grid(example.data, Layout())), Reading())
        yield "load", len(table) == 1314

        built = build_example(example)
        model_file.save(built.model.replace(example=False), folder / "model.clinpred")
        model = model_file.load(folder / "model.clinpred")
        yield "fit", model.provenance.events == 369

        shown = assess(model, Status.DRAFT, {"age": 50, "smoker": 1})
        risk = shown.figure.estimate, shown.figure.lower, shown.figure.upper
        yield "score", all(abs((a or 0) - b) < 1e-6 for a, b in zip(risk, _RISK_IN_R, strict=True))

        # These need the compiled parts of scikit-learn and SciPy.
        recipe, cohort = built.prepared.recipe, built.prepared.cohort
        forest = fit(
            recipe.replace(
                method="forest", tuning=Tuning(trees=50), validation=Validation(folds=2, repeats=1)
            ),
            cohort,
            "",
        )
        ages = replace(cohort, outcomes=cohort.cases["age"])
        mean = fit(
            Recipe(outcome=NumberOutcome(column="age"), predictors=()), ages, ""
        ).model.base_rate
        ranks = (forest.evaluation.measures["auc"].estimate or 0) > 0.8
        yield "methods", ranks and abs(mean - float(ages.outcomes.mean())) < 1e-9

        clinic, passphrase = Clinic(folder), new_recovery_code()
        decision = override(model, None, "60", Reason.IMPRESSION, "")
        with closing(clinic.set_up("Self-test", passphrase, new_recovery_code())) as book:
            case = book.record("case", "SELF-TEST-1", model, shown, decision)
        with closing(clinic.sign_in(clinic.people()[0], passphrase)) as book:
            sealed = b"SELF-TEST-1" not in (clinic.folder / "casebook.db").read_bytes()
            yield "record", sealed and book.case("case") == case

        save_report(built.report(Status.DRAFT), folder / "report.xlsx")
        score_sheet(model, Status.DRAFT, table, {}).save(folder / "risks.xlsx")
        report = read_grid(folder / "report.xlsx", Layout(sheet="Thresholds"))
        risks = Sheet(read_grid(folder / "risks.xlsx", Layout()))
        page = CasePage(model, shown, case.patient, case).pdf()
        yield "export", len(report) > 99 and len(risks.rows) == 1314 and page.startswith(b"%PDF")

        save_report(built.report(Status.DRAFT), folder / "report.pdf")
        printed = (folder / "report.pdf").read_bytes()
        drawn = nomogram_drawing(model).svg()
        yield "documents", b"Inter-SemiBold" in printed and b"Total points" in drawn
