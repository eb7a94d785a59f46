"""The question being put to a sheet, and the checks on it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.fitting.feasibility import check_question
from clinpred_desktop.fitting.fit import checked_study
from clinpred_desktop.fitting.methods.registry import BASE_RATE, METHODS
from clinpred_desktop.fitting.recipe import Predictor, Recipe
from clinpred_desktop.reports.model_facts import rows_text
from clinpred_desktop.scoring.outcomes import (
    BinaryOutcome,
    NumberOutcome,
    Outcome,
    UnorderedOutcome,
)
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.values import tidy
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows import drafts
from clinpred_desktop.workflows.checks import patient_column
from clinpred_desktop.workflows.drafts import Draft, replayable
from clinpred_desktop.workflows.enough import Enough, enough_to_build
from clinpred_desktop.workflows.preparing import Prepared, prepare

_WORDS: dict[str, Any] = {
    "happens": "",
    "horizon": "",
    "label": "",
    "population": "",
    "judgment": False,
}


class QuestionViewModel(QObject):
    drafted = Signal(object)  # Begun afresh, from this draft or from None.
    replaced = Signal()  # By another sheet, or by a change to its columns.
    outdated = Signal(bool)  # Whether only the method changed.
    redirected = Signal()  # To another outcome, which the old name and bands would misdescribe.
    reviewed = Signal()
    reworded = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.sheet = SheetViewModel(session, self)
        self.unfinished = drafts.unfinished(session.clinic.home)
        self._checking = session.job(self)
        self._coming: tuple[Path, Draft | None] | None = None
        self._pause = QTimer(self, singleShot=True, interval=120)  # Until typing stops.
        self._pause.timeout.connect(self._review)
        self.sheet.opened.connect(self._start_afresh)
        self.sheet.changed.connect(self._follow_sheet)
        self._start_afresh()

    def resume(self) -> None:
        if work := self.unfinished:
            self._coming = Path(work.path), work.draft
            self.sheet.open(Path(work.path), work.layout, work.reading)

    def replay(self, draft: Draft, path: Path) -> None:
        self._coming = path, draft
        self.sheet.open(path, reading=draft.reading)

    def _start_afresh(self) -> None:
        example, coming, self._coming = self.sheet.example, self._coming, None
        draft = replayable(example).replace(name=f"My {example.title} model") if example else None
        draft = coming[1] if coming and coming[0] == self.sheet.source else draft
        recipe = draft.recipe if draft else None
        self.outcome: Outcome | None = recipe.outcome if recipe else None
        self.words = {name: getattr(self.outcome, name, blank) for name, blank in _WORDS.items()}
        self.predictors = {p.column: p for p in recipe.predictors} if recipe else {}
        self.interactions = list(recipe.interactions) if recipe else []
        rest = recipe.model_fields_set - {"outcome", "predictors", "interactions"} if recipe else ()
        self.options: dict[str, Any] = {name: getattr(recipe, name) for name in rest}
        self.mistakes: dict[str, UserError] = {}  # By the field that cannot be read.
        self.expected: float | None = None  # How good the model will be, for the sample size.
        self.prepared: Prepared | None = None
        self.problem: UserError | None = None
        self._enough: Enough | None = None
        table = self.sheet.table
        found = {name: table.find(name) if table else None for name in self.predictors}
        self._lacking = [name for name, c in found.items() if c is None or not c.kind.can_predict]
        self.drafted.emit(draft)

    def _follow_sheet(self) -> None:
        table, renamed = self.sheet.table, self.sheet.renamed
        assert table is not None
        names = {old: new for old in self.predictors if (new := renamed(old))}
        predictors = {}
        for old, new in names.items():
            kind, predictor = table.column(new).kind, self.predictors[old].replace(column=new)
            if kind.can_predict:
                predictors[new] = (
                    predictor
                    if kind is Kind.NUMBER
                    else Predictor(column=new, label=predictor.label)
                )
        self.predictors, self.mistakes = predictors, {}
        self.interactions = [(names.get(a, a), names.get(b, b)) for a, b in self.interactions]
        self.replaced.emit()
        self.edited()

    def take_outcome(self, said: Outcome | UserError | None) -> None:
        self.mistakes.pop("outcome", None)
        if isinstance(said, UserError):
            self.mistakes["outcome"] = said
            return
        self.outcome = said
        if said:
            for name in (said.column, getattr(said, "time", "")):
                self.predictors.pop(name, None)
            if self.method and not METHODS[self.method].suits(said.kind):
                self.options["method"] = None
            if said.kind != "binary":
                self.options.pop("base_rate", None)

    def set_outcome(self, said: Outcome | UserError | None) -> None:
        old = self.outcome
        self.take_outcome(said)
        if old and _subject(old) != _subject(self.outcome):
            self.redirected.emit()
            if _subject(old)[:2] != _subject(self.outcome)[:2]:
                self.words |= {"happens": "", "label": ""}
        self.edited()

    def set_words(self, name: str, words: str | bool) -> None:
        """No number depends on them, so the fit stands."""
        self.words[name] = tidy(words) if isinstance(words, str) else words
        self.reworded.emit()

    def worded(self, outcome: Outcome) -> Outcome:
        own = {
            name: words for name, words in self.words.items() if name in type(outcome).model_fields
        }
        return outcome.replace(
            **{name: words for name, words in own.items() if words or name != "label"}
        )

    def set_predictor(self, column: str, predictor: Predictor | None) -> None:
        if predictor:
            self.predictors[column] = predictor
        else:
            self.predictors.pop(column, None)
            self.mistakes = {
                k: v for k, v in self.mistakes.items() if not k.startswith(f"{column}\n")
            }
        self.edited()

    def set_option(self, name: str, value: Any) -> None:
        self.set_options({name: value})

    def set_options(self, options: Mapping[str, Any]) -> None:
        self.options |= options
        self.edited(only_method=options.keys() == {"method"})

    def set_expected(self, expected: float | None) -> None:
        if self.prepared:
            self._enough, self.expected = enough_to_build(self.prepared, expected), expected
            self.reviewed.emit()

    def edited(self, *, only_method: bool = False) -> None:
        self.interactions = [
            pair for pair in self.interactions if self.predictors.keys() >= set(pair)
        ]
        self._checking.cancel()
        self.prepared = None
        self.outdated.emit(only_method)
        self._pause.start()

    @property
    def method(self) -> str | None:
        """None while they are all to be compared."""
        return self.options.get("method")

    @property
    def recipe(self) -> Recipe | None:
        table = self.sheet.table
        if table is None or self.outcome is None:
            return None
        order = {column.name: index for index, column in enumerate(table.columns)}
        predictors = sorted(self.predictors.values(), key=lambda p: order.get(p.column, 0))
        return Recipe(
            outcome=self.worded(self.outcome),
            predictors=predictors,
            interactions=self.interactions,
            **self.options,
        )

    @property
    def sentence(self) -> str:
        outcome = self.worded(self.outcome or BinaryOutcome(column="the outcome", events=("Yes",)))
        if isinstance(outcome, NumberOutcome):
            return f"“In 95 of 100 people like this, {outcome.phrase} is from … to ….”"
        if isinstance(outcome, UnorderedOutcome):
            return f"“The likeliest {outcome.phrase} is {outcome.levels[0]}.”"
        return f"“Of 100 people like this, about 24 {outcome.phrase} and 76 do not.”"

    @property
    def notes(self) -> list[tuple[str, str]]:
        """Each is a text and its role."""
        prepared, enough = self.prepared, self._enough
        lacking = [name for name in self._lacking if name not in self.predictors]
        notes = [
            (f"The recipe uses {listed(lacking)}, which this sheet cannot supply.", "error")
        ] * bool(lacking)
        if prepared is None:
            return notes + [(self._next_thing, "info")] * bool(self._next_thing)
        cohort = prepared.cohort
        notes.insert(0, (f"{rows_text(len(cohort), cohort.event_count)} will be used.", "good"))
        notes += [(f.text, "error" if f.serious else "warning") for f in prepared.findings]
        if enough:
            notes.append((enough.text, "info" if enough.met else "warning"))
        if cohort.patients is not None:
            same = f"Rows with the same {prepared.recipe.patient} are treated as one patient."
            notes.append((f"{same} Change this under More options.", "info"))
        return notes + [(text, "info") for text in prepared.row_notes]

    @property
    def _next_thing(self) -> str:
        """What the question still lacks."""
        if self.outcome is None:
            return "Choose the outcome, and fill in what it asks for."
        return "" if self.predictors or self.method == BASE_RATE else "Tick the predictors."

    def _review(self) -> None:
        table, example, recipe, expected = (
            self.sheet.table,
            self.sheet.example,
            self.recipe,
            self.expected,
        )
        self.problem = next(iter(self.mistakes.values()), None)
        if table is None or recipe is None or self._next_thing or self.problem:
            self.reviewed.emit()
            return
        suggest = "patient" not in self.options

        def work(progress: Progress) -> tuple[Prepared, Enough | None]:
            repeated = patient_column(table, table.included) if suggest else None
            prepared = prepare(
                table, recipe.replace(patient=repeated[0].name) if repeated else recipe, example
            )
            progress(0.5)
            (checked_study if recipe.method else check_question)(prepared.recipe, prepared.cohort)
            with suppress(UserError):  # What was expected of another outcome may not suit this one.
                return prepared, enough_to_build(prepared, expected)
            return prepared, None

        self._checking.start(work, lambda found: self._show_review(*found), self.show_problem)

    def _show_review(self, prepared: Prepared, enough: Enough | None) -> None:
        self.prepared, self._enough, self.problem = prepared, enough, None
        self.reviewed.emit()

    def show_problem(self, problem: UserError) -> None:
        self.prepared, self.problem = None, problem
        self.reviewed.emit()


def _subject(outcome: Outcome | None) -> tuple[object, ...]:
    """What its bands are about."""
    fields = "column", "events", "kind", "levels", "concern"
    first_horizon = getattr(outcome, "horizons", ())[:1]
    return *(getattr(outcome, name, None) for name in fields), first_horizon
