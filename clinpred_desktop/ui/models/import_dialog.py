"""Importing a scikit-learn pipeline: what its file does not say."""

from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.pipelines import pipeline as pipelines
from clinpred_desktop.library.pipelines.description import (
    Description,
    InputWords,
    cautions_of,
    described,
    notes_of,
    usual_range,
)
from clinpred_desktop.library.pipelines.pipeline import Pipeline
from clinpred_desktop.library.pipelines.sources import Source
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.jobs import JobBar
from clinpred_desktop.ui.models.view_model import LibraryViewModel
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Choice,
    Item,
    caption,
    card,
    column,
    label,
    line_edit,
    named,
    refill,
    row,
    scrolling,
    spaced_grid,
    titled,
)
from clinpred_desktop.values import DecimalMark, number_text, parse_number
from clinpred_desktop.wording import count, listed

_HEADINGS = ("Column", "Label on the form", "Unit", "Usual range", "A blank becomes")
_STRETCHES = (3, 4, 2, 4, 2)


class ImportDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, path: Path, library: LibraryViewModel
    ) -> None:
        super().__init__(parent, "Import a scikit-learn model")
        self._mark, self._library, self._job = session.mark, library, session.job(self)
        self._pipeline: Pipeline | None = None
        self._body = column(STRETCH, spacing=12)
        self.lay_out(
            (self._body, 1), action="Import", width=0, beside=(JobBar(self._job, "Converting…"),)
        )
        self.primary.setEnabled(False)
        self.rejected.connect(self._job.cancel)
        self._job.start(lambda _: pipelines.load(path), self._ask, self._refuse)

    def _refuse(self, error: UserError) -> None:
        self._library.said.emit(error, "error")
        self.reject()

    def _ask(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.rows = {s.name: _InputRow(s, self._mark, pipeline.named) for s in pipeline.sources}
        summary = (
            f"{pipeline.file_name} holds a {pipeline.estimator} with "
            f"{count(len(pipeline.sources), 'input')}, from scikit-learn {pipeline.version}. None "
            "of its code is run. It does not say what it predicts, so ask its author."
        )
        warnings = Banner()
        inputs = card(
            label("What it asks", "heading"),
            label(_inputs_hint(pipeline), "hint"),
            (scrolling(column(self._grid(), STRETCH)), 1),
        )
        questions = card(*self._questions(pipeline), STRETCH, width=330, spacing=12)
        refill(self._body, [label(summary, "muted"), (row(questions, (inputs, 1)), 1), warnings])
        warnings.say("\n".join([*cautions_of(pipeline), *notes_of(pipeline)]), "warning")
        self.primary.setEnabled(True)
        self.name.setFocus()

    def _questions(self, pipeline: Pipeline) -> list[Item]:
        classes = pipeline.classes
        self.name = line_edit("Name")
        self.event_class = Choice("The event", named(classes), "Choose a class")
        self.predicts, self.unit = line_edit("What it predicts"), line_edit("Unit", "Optional")
        self.population = line_edit("In whom", "Optional")
        if len(classes) == 2:
            happens = "Completes “Of 100 people like this, about 24 …”, as in “die within 30 days”."
            outcome = [
                titled("Which class is the event?", self.event_class),
                titled("What happens", self.predicts, happens),
            ]
        elif classes:
            hint = f"As in “diagnosis”. They are {listed(classes, most=12)}."
            outcome = [titled("What the classes are of", self.predicts, hint)]
        else:
            outcome = [
                titled("What is measured", self.predicts, "As in “length of stay”."),
                titled("Unit", self.unit),
            ]
        return [
            label("What it predicts", "heading"),
            titled("Name of the model", self.name),
            *outcome,
            titled("In whom", self.population),
        ]

    def _grid(self) -> QGridLayout:
        grid = spaced_grid(10, 6)
        for at, (heading, stretch) in enumerate(zip(_HEADINGS, _STRETCHES, strict=True)):
            grid.addWidget(caption(heading), 0, at)
            grid.setColumnStretch(at, stretch)
        for at, fields in enumerate(self.rows.values(), 1):
            fields.place(grid, at)
        return grid

    def submit(self) -> None:
        pipeline = self._pipeline
        assert pipeline is not None
        said = Description(
            name=self.name.text(),
            predicts=self.predicts.text(),
            event=self.event_class.value or "",
            unit=self.unit.text(),
            population=self.population.text(),
            inputs={name: fields.words() for name, fields in self.rows.items()},
        )
        self._job.start(lambda _: described(pipeline, said), self._finish, self.problem.say)

    def _finish(self, model: Model) -> None:
        self._library.add(lambda: model)
        self.accept()


def _inputs_hint(pipeline: Pipeline) -> str:
    unnamed = "The file does not name its columns: x1 is the first that it was fitted on. "
    return unnamed * (not pipeline.named) + (
        "Units must be those that it was fitted in. Ranges are estimated from the file, so check "
        "them: a value outside its range is queried, but still scored."
    )


class _InputRow:
    def __init__(self, source: Source, mark: DecimalMark, is_named: bool) -> None:
        self._source, self._mark, self._is_named = source, mark, is_named
        name, usual = source.name, usual_range(source)
        low, high = (self._written(end) for end in usual) if usual else ("", "")
        self.name = line_edit(f"Name of {name}", name)
        self.label = line_edit(f"Label of {name}", name if is_named else "")
        self.unit = line_edit(f"Unit of {name}")
        self.low = line_edit(f"Lowest usual {name}", "Needed", low)
        self.high = line_edit(f"Highest usual {name}", "Needed", high)

    def place(self, grid: QGridLayout, at: int) -> None:
        source = self._source
        grid.addWidget(label(source.name) if self._is_named else self.name, at, 0)
        grid.addWidget(self.label, at, 1)
        if source.levels:
            grid.addWidget(label(listed(source.levels, "or", most=6), "muted"), at, 2, 1, 2)
        else:
            grid.addWidget(self.unit, at, 2)
            grid.addLayout(row(self.low, caption("to"), self.high, spacing=6), at, 3)
        grid.addWidget(label(self._stand_in(), "muted"), at, 4)

    def words(self) -> InputWords:
        given = self.low.text().strip() and self.high.text().strip()
        # A range that was wiped is refused, and not quietly put back.
        usual = (self._number(self.low), self._number(self.high)) if given else (0, 0)
        return InputWords(self.name.text(), self.label.text(), self.unit.text(), usual)

    def _stand_in(self) -> str:
        fill, levels = self._source.fill, self._source.levels
        if fill is None:
            return "Unknown"
        return levels[int(fill)] if levels else self._written(fill, 4)

    def _written(self, value: float, digits: int = 12) -> str:
        return number_text(value, digits).replace(".", self._mark)

    def _number(self, editor: QLineEdit) -> float:
        try:
            return parse_number(editor.text(), mark=self._mark)
        except UserError as error:
            editor.setFocus()
            raise UserError(f"{editor.accessibleName()}: {error.cause}", error.remedy) from None
