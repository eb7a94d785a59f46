"""Riley's minimum sample size, criterion by criterion."""

from PySide6.QtWidgets import QWidget

from clinpred_desktop.reports.content import Format, Heading, Table
from clinpred_desktop.ui.build.question_model import QuestionViewModel
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.report.table import TableView
from clinpred_desktop.ui.widgets import Banner, column, label, line_edit, refill, titled
from clinpred_desktop.values import number_text, parse_number
from clinpred_desktop.workflows.enough import enough_to_build, expectation_name


class EnoughDialog(Dialog):
    def __init__(self, parent: QWidget, question: QuestionViewModel) -> None:
        super().__init__(parent, "Is there enough data?")
        assert question.prepared is not None
        self._question, self._prepared = question, question.prepared
        name, mark = expectation_name(self._prepared.recipe.outcome), question.sheet.session.mark
        typed = (
            "" if question.expected is None else number_text(question.expected).replace(".", mark)
        )
        self.expected = line_edit(f"Expected {name}", "Not known", typed)
        self.expected.textEdited.connect(lambda: self.attempt(self._show))
        self.verdict, self._assumption, self._table = Banner(), label(role="hint"), column()
        advice = (
            "Each number, level after the first, spline term and interaction is a parameter. With "
            "too few patients, use fewer, or validate a published model instead."
        )
        self.lay_out(
            self.verdict,
            self._table,
            titled(f"The {name} that earlier studies lead you to expect", self.expected),
            self._assumption,
            label(advice, "muted"),
            width=640,
        )
        self.attempt(self._show)

    def _show(self) -> None:
        text = self.expected.text().strip()
        expected = parse_number(text, mark=self._question.sheet.session.mark) if text else None
        enough = enough_to_build(self._prepared, expected)
        self._question.set_expected(expected)
        self.verdict.say(enough.text, "good" if enough.met else "warning")
        self._assumption.setText(enough.assumption)
        headings = [Heading(title="Patients", format=Format.COUNT), Heading(title="So that")]
        refill(
            self._table, [TableView(Table.of(headings, ([c.size, c.aim] for c in enough.criteria)))]
        )
