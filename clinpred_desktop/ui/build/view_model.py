"""A model in the making: the comparison, the fit, the test, and its name and bands."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.files import check_writable
from clinpred_desktop.fitting.comparison import Comparison, Entry, compare
from clinpred_desktop.fitting.recipe import REFITS
from clinpred_desktop.library.library import LocalCheck
from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.pictures.chart import load_charts
from clinpred_desktop.reports.plain_words import reading
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.ui.build.question_model import QuestionViewModel
from clinpred_desktop.ui.jobs import Failed
from clinpred_desktop.ui.session import Session
from clinpred_desktop.workflows import drafts
from clinpred_desktop.workflows.banding import reasons_that_hold, without_searches
from clinpred_desktop.workflows.build import Built, build, checked_bands, usual_name
from clinpred_desktop.workflows.drafts import Draft, Unfinished
from clinpred_desktop.workflows.exports import keep_report
from clinpred_desktop.workflows.preparing import Prepared
from clinpred_desktop.workflows.runs import open_test, record_comparison, record_fit
from clinpred_desktop.workflows.subgroups import Asked


class BuildViewModel(QObject):
    compared = Signal()  # Another row is in, or the comparison has ended or been dropped.
    fit_changed = Signal()
    finish_changed = Signal()  # The words, the name or the bands.
    failed = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.question = question = QuestionViewModel(session, self)
        self.sheet = question.sheet
        self.comparing, self.fitting, self.saving = (session.job(self) for _ in range(3))
        self.comparison: Comparison | None = None
        self.chosen: Entry | None = None
        self.built: Built | None = None
        self._fit_when_ready = False
        self._begin(None)
        question.drafted.connect(self._begin)
        question.redirected.connect(lambda: self._begin(None))
        question.outdated.connect(self._drop_results)
        question.reworded.connect(self._reword)
        question.reviewed.connect(self._follow_review)
        self._keeping = QTimer(self, singleShot=True, interval=400)
        self._keeping.timeout.connect(self.keep_unfinished)
        for signal in (question.reviewed, self.finish_changed):
            signal.connect(self._keeping.start)

    def _begin(self, draft: Draft | None) -> None:
        self.name, self.bands = (draft.name, list(draft.bands)) if draft else ("", [])
        self._band_source = without_searches(draft.band_source) if draft else ""
        self.bands_problem: UserError | None = None
        self.saved = False

    def _drop_results(self, only_method: bool) -> None:
        """Results never outlive the question that they answered."""
        self.fitting.cancel()
        self.built, self.chosen = None, None
        self._band_source = without_searches(self._band_source)
        self.saved, self._fit_when_ready = False, False
        if not only_method:
            self.comparing.cancel()
            self.comparison = None
            self.compared.emit()
        self.fit_changed.emit()

    def _reword(self) -> None:
        self.saved = False
        self.finish_changed.emit()

    def _follow_review(self) -> None:
        if self._fit_when_ready:
            self._fit_when_ready = False
            self.fit()
        if self.question.problem:
            self.failed.emit(self.question.problem)

    @property
    def unsaved(self) -> bool:
        return self.built is not None and not self.saved

    def compare(self, costly: Sequence[str] = ()) -> None:
        prepared, history = self.question.prepared, self.session.clinic.history
        if prepared is None:
            return
        self._run = run = object()
        self._compared = dict(self.question.predictors)
        self._compared_pairs = tuple(self.question.interactions)

        def arrived(found: Comparison) -> None:
            if run is self._run and self.comparing.busy:
                self._show_comparison(found)

        def work(progress: Progress) -> Comparison:
            post = self.session.workers.post
            found = compare(
                prepared.recipe,
                prepared.cohort,
                costly,
                progress,
                lambda some: post(partial(arrived, some)),
            )
            with suppress(UserError):  # A history that cannot be written must not cost the work.
                record_comparison(history, prepared, found)
            return found

        self.session.workers.general.submit(load_charts)
        self.comparing.start(work, self._show_comparison, self.failed.emit)
        self._show_comparison(None)

    def _show_comparison(self, found: Comparison | None) -> None:
        self.comparison = found
        self.compared.emit()

    def choose(self, entry: Entry) -> None:
        """The predictors are those compared, even if an earlier choice left some out."""
        kept = {name: p for name, p in self._compared.items() if name not in entry.without}
        changed = kept.keys() != self.question.predictors.keys()
        self.comparing.cancel()
        self.question.predictors, self.question.interactions = kept, list(self._compared_pairs)
        self.question.set_option("method", entry.recipe.method)
        self.chosen, self._fit_when_ready = entry, True
        if changed:
            self.question.replaced.emit()

    def refit_fully(self) -> None:
        """The fit in hand stands until this one is in, and gives the same predictions."""
        if built := self.built:
            recipe = built.prepared.recipe.replace(refits=REFITS)
            self._fit(replace(built.prepared, recipe=recipe), tested=built.test is not None)

    def fit(self) -> None:
        if self.question.prepared:
            self._fit(self.question.prepared)

    def _fit(self, prepared: Prepared, *, tested: bool = False) -> None:
        history = self.session.clinic.history
        comparison = self.comparison if self.comparison and self.comparison.finished else None

        def work(progress: Progress) -> Built:
            built = build(prepared, progress, comparison)
            with suppress(UserError):
                record_fit(history, built)
            return open_test(history, built) if tested else built

        self.session.workers.general.submit(load_charts)
        self.fitting.start(work, self._fitted, self.failed.emit)

    def open_test(self) -> None:
        if built := self.built:
            history = self.session.clinic.history
            self.fitting.start(lambda _: open_test(history, built), self._fitted, self.failed.emit)

    def _fitted(self, built: Built) -> None:
        self.built, self.saved, self.bands_problem = built, False, None
        outcome = self.question.worded(built.model.outcome)
        try:
            self.bands = list(checked_bands(self.bands or built.model.bands, outcome))
        except UserError:  # As when a level has been merged away.
            self.bands = list(built.model.bands)
        self.name = self.name or usual_name(outcome)
        self.fit_changed.emit()

    def ask_subgroups(self, asked: Asked) -> None:
        """For the report on this fit."""
        if self.built:
            self.built, self.saved = replace(self.built, asked=asked), False
            self.fit_changed.emit()

    def keep_unfinished(self) -> None:
        """Pasted cells have no file to be read from again, so they are not kept."""
        self._keeping.stop()
        table, source, recipe = self.sheet.table, self.sheet.source, self.question.recipe
        if table is None or not isinstance(source, Path):
            return
        finish = {"name": self.name, "bands": self.bands, "band_source": self._band_source}
        draft = Draft(recipe=recipe, **finish) if recipe else None
        kept = drafts.without_cells(table, draft)
        work = Unfinished(
            path=str(source.resolve()), layout=self.sheet.layout, reading=kept, draft=draft
        )
        if not self.session.workers.closing.is_set():
            self.session.workers.casebook.submit(
                drafts.keep_unfinished, self.session.clinic.home, None if self.saved else work
            )

    def _mark_saved(self) -> None:
        self.saved = True
        self.keep_unfinished()

    def set_bands(self, bands: list[Band] | UserError) -> None:
        self.bands, self.bands_problem = (
            (self.bands, bands) if isinstance(bands, UserError) else (bands, None)
        )
        self.finish_changed.emit()

    def adopt(self, model: Model) -> None:
        """Its bands, and the reasons for them."""
        self._band_source, self.saved = model.band_source, False
        self.set_bands(list(model.bands))

    def banded(self, model: Model) -> Model:
        model = model.replace(bands=self.bands, band_source=self._band_source)
        return model.replace(band_source=reasons_that_hold(model))

    def finished(self) -> Built:
        """The fit with its name and bands. Raises if either is unfit."""
        if self.bands_problem:
            raise self.bands_problem
        built = self.worded().finished(self.name, self.bands)
        return replace(built, model=self.banded(built.model))

    def worded(self) -> Built:
        assert self.built is not None
        model = self.built.model
        return replace(self.built, model=model.replace(outcome=self.question.worded(model.outcome)))

    def report_of(self, built: Built) -> Report:
        """Slow enough to want a worker."""
        model = self.session.clinic.library.as_stored(built.model)
        return replace(built, model=model).report(self.session.clinic.status(model))

    def save_to_library(self, done: Callable[[Model], object], failed: Failed) -> None:
        built, library = self.finished(), self.session.clinic.library

        def work(_: Progress) -> Model:
            model = library.add(built.model)
            if built.asked.by or not library.reports(model):
                keep_report(library, model, self.report_of(built))
                verdict = " ".join(reading(built.evaluation))
                library.note_check(
                    model,
                    LocalCheck(
                        at=model.provenance.created,
                        rows=model.provenance.rows,
                        verdict=verdict,
                        internal=True,
                    ),
                )
            return model

        def saved(model: Model) -> None:
            self._mark_saved()
            self.session.library_changed.emit()
            done(model)

        self.saving.start(work, saved, failed)

    def save_to_file(self, path: Path) -> None:
        source = self.sheet.source
        check_writable(path, *([source] if isinstance(source, Path) else []))
        model_file.save(self.finished().model, path)
        self._mark_saved()
