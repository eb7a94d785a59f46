"""A model in the making: the question, the checks on it, the fit, and the bands."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.files import check_writable
from clinpred_desktop.fitting.fit import checked_design
from clinpred_desktop.fitting.recipe import Predictor, Recipe
from clinpred_desktop.reports.content import Report
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Band, BinaryOutcome, Model
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.ui.jobs import Failed
from clinpred_desktop.ui.report.viewer import load_charts
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.values import tidy, yes_or_no
from clinpred_desktop.wording import capitalised, listed
from clinpred_desktop.workflows.build import Built, Prepared, build, prepare
from clinpred_desktop.workflows.checks import patient_column
from clinpred_desktop.workflows.exports import keep_report


class BuildViewModel(QObject):
    question_replaced = Signal()  # By another sheet, or by a change to its columns.
    reviewed = Signal()
    fit_changed = Signal()
    finish_changed = Signal()  # The name or the bands.

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.sheet = SheetViewModel(session, self)
        self.fitting, self.saving = session.job(self), session.job(self)
        self._checking = session.job(self)
        self._pause = QTimer(self, singleShot=True, interval=120)  # Until typing stops.
        self._pause.timeout.connect(self._review)
        self.sheet.opened.connect(self._start_afresh)
        self.sheet.changed.connect(self._follow_sheet)
        self._start_afresh()

    def _start_afresh(self) -> None:
        example = self.sheet.example
        recipe = Recipe.model_validate(example.recipe) if example else None
        self.outcome: BinaryOutcome | None = recipe.outcome if recipe else None
        self.words = {n: getattr(self.outcome, n, "") for n in ("happens", "horizon", "population")}
        self.predictors = {p.column: p for p in recipe.predictors} if recipe else {}
        self.interactions = list(recipe.interactions) if recipe else []
        self.options: dict[str, Any] = {}  # The rest of the recipe.
        self.mistakes: dict[str, UserError] = {}  # By the field that cannot be read.
        self.name = f"My {example.title} model" if example else ""
        self.bands = [Band(**band) for band in example.bands] if example else []
        self.bands_problem: UserError | None = None
        self.prepared: Prepared | None = None
        self.problem: UserError | None = None
        self.built: Built | None = None
        self.saved = False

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
        self.question_replaced.emit()
        self.edited()

    def set_outcome(self, outcome: BinaryOutcome | None) -> None:
        old = self.outcome
        if old and (not outcome or (old.column, old.events) != (outcome.column, outcome.events)):
            # They were for another risk, and would now say the opposite of the truth.
            self.bands, self.name, self.words["happens"] = [], "", ""
        self.outcome = outcome
        self.edited()

    def set_words(self, name: str, text: str) -> None:
        """No number depends on them, so the fit stands."""
        self.words[name] = tidy(text)
        self.saved = False
        self.finish_changed.emit()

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
        self.options[name] = value
        self.edited()

    def edited(self) -> None:
        """A fit never outlives the question that it answered."""
        self.interactions = [
            pair for pair in self.interactions if self.predictors.keys() >= set(pair)
        ]
        self.fitting.cancel()
        self._checking.cancel()
        self.prepared = self.built = None
        self.fit_changed.emit()
        self._pause.start()

    @property
    def sentence(self) -> str:
        outcome = self.outcome or BinaryOutcome(column="the outcome", events=("Yes",))
        return (
            "“Of 100 people like this, about 24 "
            f"{outcome.replace(**self.words).phrase} and 76 do not.”"
        )

    @property
    def unsaved(self) -> bool:
        return self.built is not None and not self.saved

    @property
    def next_thing(self) -> str:
        """What the question still lacks."""
        if self.outcome is None:
            return "Choose the outcome, and mark which of its levels is the event."
        return "" if self.predictors else "Tick the predictors."

    def _review(self) -> None:
        table, example = self.sheet.table, self.sheet.example
        self.problem = next(iter(self.mistakes.values()), None)
        if table is None or self.outcome is None or self.next_thing or self.problem:
            self.reviewed.emit()
            return
        order = {column.name: index for index, column in enumerate(table.columns)}
        recipe = Recipe(
            outcome=self.outcome,
            predictors=sorted(self.predictors.values(), key=lambda p: order[p.column]),
            interactions=self.interactions,
            **self.options,
        )
        suggest = "patient" not in self.options

        def work(progress: Progress) -> Prepared:
            repeated = patient_column(table, table.included) if suggest else None
            prepared = prepare(
                table, recipe.replace(patient=repeated[0].name) if repeated else recipe, example
            )
            progress(0.5)
            checked_design(prepared.recipe, prepared.cohort)
            return prepared

        self._checking.start(work, self._show_review, self._show_review)

    def _show_review(self, found: Prepared | UserError) -> None:
        self.prepared, self.problem = (
            (None, found) if isinstance(found, UserError) else (found, None)
        )
        self.reviewed.emit()

    def fit(self) -> None:
        if prepared := self.prepared:
            self.session.workers.general.submit(load_charts)
            self.fitting.start(
                lambda progress: build(prepared, progress), self._fitted, self._show_review
            )

    def _fitted(self, built: Built) -> None:
        self.built, self.saved = built, False
        self.bands, self.bands_problem = self.bands or list(built.model.bands), None
        outcome = built.model.outcome
        event = "" if yes_or_no(outcome.events[0]) else listed(outcome.events, "or")
        words = f"{event} {outcome.column.replace('_', ' ')} {self.words['horizon']}"
        self.name = self.name or capitalised(tidy(words))[:200]
        self.fit_changed.emit()

    def set_bands(self, bands: list[Band] | UserError) -> None:
        self.bands, self.bands_problem = (
            (self.bands, bands) if isinstance(bands, UserError) else (bands, None)
        )
        self.finish_changed.emit()

    def finished(self) -> Built:
        """The fit with its name and bands. Raises if either is unfit."""
        if self.bands_problem:
            raise self.bands_problem
        return self.worded().finished(self.name, self.bands)

    def worded(self) -> Built:
        assert self.built is not None
        model = self.built.model
        return replace(self.built, model=model.replace(outcome=model.outcome.replace(**self.words)))

    def report_of(self, built: Built) -> Report:
        """Slow enough to want a worker."""
        model = self.session.clinic.library.as_stored(built.model)
        return replace(built, model=model).report(self.session.clinic.status(model))

    def save_to_library(self, done: Callable[[Model], object], failed: Failed) -> None:
        built, library = self.finished(), self.session.clinic.library

        def work(_: Progress) -> Model:
            model = library.add(built.model)
            if not library.reports(model):
                keep_report(library, model, self.report_of(built))
            return model

        def saved(model: Model) -> None:
            self.saved = True
            self.session.library_changed.emit()
            done(model)

        self.saving.start(work, saved, failed)

    def save_to_file(self, path: Path) -> None:
        source = self.sheet.source
        check_writable(path, *([source] if isinstance(source, Path) else []))
        model_file.save(self.finished().model, path)
        self.saved = True
