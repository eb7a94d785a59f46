"""Build, step 4: how good the model is."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from clinpred_desktop.fitting.dependence import dependence
from clinpred_desktop.fitting.recipe import REFITS
from clinpred_desktop.reports.content import Chart, Charts, Section, Table
from clinpred_desktop.reports.measures import Measure, leading, measure
from clinpred_desktop.reports.model_facts import JUDGMENT, method_text, rows_text
from clinpred_desktop.reports.model_report import leading_chart, performance_sections
from clinpred_desktop.reports.pictures.chart import load_charts
from clinpred_desktop.reports.plain_words import BASES, reading
from clinpred_desktop.reports.sections.checks import fit_sections
from clinpred_desktop.reports.sections.effects import (
    dependence_chart,
    effects_section,
    effects_table,
)
from clinpred_desktop.reports.sections.subgroups import subgroup_sections
from clinpred_desktop.reports.subgroup_words import flag_texts
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.ui.build.view_model import BuildViewModel
from clinpred_desktop.ui.dialogs import confirm
from clinpred_desktop.ui.report.chart import ChartView
from clinpred_desktop.ui.report.sections import SectionTabs, block_item
from clinpred_desktop.ui.report.table import TableView
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.subgroups.dialog import SubgroupsDialog
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Choice,
    Item,
    button,
    caption,
    card,
    column,
    label,
    panel,
    refill,
    row,
    scrolling,
)
from clinpred_desktop.wording import count
from clinpred_desktop.workflows.build import Built
from clinpred_desktop.workflows.runs import looks
from clinpred_desktop.workflows.subgroups import Asked


@dataclass(frozen=True)
class _Figures:
    effects: Table | None
    chart: Chart
    sections: list[Section]
    flags: list[str]


class FitStep(QWidget):
    def __init__(self, build: BuildViewModel) -> None:
        super().__init__()
        self._build, self._job = build, build.session.job(self)
        self._content, self._wanted_tab = column(spacing=8), ""
        self.setLayout(self._content)
        build.fit_changed.connect(self._show)
        build.question.reworded.connect(self._outdate)
        self._reworded = False

    def showEvent(self, _event: QShowEvent) -> None:
        if self._reworded:
            self._show()

    def _outdate(self) -> None:
        self._reworded = True

    def _show(self) -> None:
        self._reworded = False
        if self._build.built is None:
            self._job.cancel()
            refill(self._content, [])
            return
        built = self._build.worded()
        evaluation, origin = built.evaluation, built.model.provenance
        standing = "held out" if built.test else "validated"
        tiles = [
            (_tile(measure(evaluation.kind, key), evaluation.measures[key], standing), 1)
            for key in leading(evaluation.kind)
        ]
        patients = built.prepared.cohort.patients
        whose = "" if patients is None else f", from {patients.max() + 1:,} patients"
        basis = (
            f"{method_text(built.model)} on {rows_text(origin.rows, origin.events)}{whose}. "
            f"{BASES[evaluation.basis]}: {evaluation.method}"
            f"{'; its intervals are approximate' * evaluation.approximate}."
        )
        self.words = [label(sentence) for sentence in reading(evaluation)]
        cautions = [*[JUDGMENT] * built.model.outcome.judgment, *origin.notes, *evaluation.warnings]
        self.cautions = [label(text, "warning") for text in cautions]
        self._effects, self._chart = column(), column()
        hints = (label(text, "hint") for text in evaluation.notes)
        left = column(*self.words, *self.cautions, *hints, 4, self._effects, STRETCH, spacing=6)
        self.tabs = SectionTabs()
        summary = row((scrolling(left), 1), panel(self._chart, width=450), spacing=14)
        summary.setContentsMargins(0, 12, 0, 0)
        self.tabs.add_page("Summary", panel(summary))
        self.test = button("Open the test set…", self._ask_to_test, icon="lock")
        self.grouping = button("Subgroups…", self._group)
        about = row((label(basis, "muted"), 1), self.grouping, self.test)
        refill(self._content, [row(*tiles, spacing=10), about, (card(self.tabs, margin=10), 1)])
        self.test.setVisible(built.prepared.test is not None and built.test is None)
        built = replace(built, model=self._build.banded(built.model))
        self._job.start(lambda _: _figures(built), self._show_figures, self._build.failed.emit)

    def _show_figures(self, figures: _Figures) -> None:
        self.chart = ChartView(figures.chart, 260)
        self._chart.addWidget(self.chart)
        for text in figures.flags:
            self._effects.addWidget(label(text, "warning"))
        if figures.effects:
            self.effects = TableView(figures.effects)
            self._effects.addWidget(self.effects)
        built = self._build.worded()
        controls: dict[str, Callable[[], Item]] = {}
        if built.model.predictor.kind == "forest":
            controls["Effects"] = lambda: DependencePicker(self._build.session, built)
            if not built.prepared.recipe.refits:
                controls["Stability"] = self._refit_button
        for section in figures.sections:
            self.tabs.add_section(section, controls.get(section.title))
            if section.title == self._wanted_tab:
                self.tabs.setCurrentIndex(self.tabs.count() - 1)
        self._wanted_tab = ""

    def _group(self) -> None:
        build, built = self._build, self._build.worded()
        judged = replace(built, model=build.banded(built.model)).judged

        def keep(asked: Asked, _found: object) -> None:
            self._wanted_tab = "Subgroups"
            build.ask_subgroups(asked)

        SubgroupsDialog(self, build.session, judged, built.asked, keep).open()

    def _refit(self) -> None:
        self._wanted_tab = "Stability"
        self._build.refit_fully()

    def _refit_button(self) -> Item:
        self.refit = button(f"Replay the recipe {REFITS} times, with every tree", self._refit)
        return row(self.refit, caption("This can take many minutes.", "hint"), STRETCH)

    def _ask_to_test(self) -> None:
        build = self._build
        assert build.built is not None
        earlier = len(looks(build.session.clinic.history, build.built.prepared))
        text = (
            "Open it only for the model that you mean to use. This look is recorded, and any "
            "later one with another model is labelled as such."
        )
        if earlier:
            text = (
                f"A test set from these data has been opened for {count(earlier, 'model')} "
                f"already. With another, the result is labelled look {earlier + 1}, and is no "
                "longer an independent test."
            )
        confirm(self, "Open the test set?", text, "Open it", build.open_test)


class DependencePicker(QWidget):
    """Partial dependence on any one or two of a forest's inputs."""

    def __init__(self, session: Session, built: Built) -> None:
        super().__init__()
        self._built, self._job = built, session.job(self)
        inputs = [(item.label, item) for item in built.model.inputs]
        self.first = Choice("Input", inputs, "Choose an input")
        self.second = Choice("Second input", [("Alone", None), *inputs])
        self._chart = row()
        for choice in (self.first, self.second):
            choice.picked.connect(self._draw)
        choices = row(
            caption("Partial dependence on", "strong"),
            (self.first, 1),
            caption("and"),
            (self.second, 1),
            STRETCH,
        )
        self.setLayout(column(choices, self._chart))

    def _draw(self) -> None:
        model, study, item, by = (
            self._built.model,
            self._built.fitted.study,
            self.first.value,
            self.second.value,
        )
        if item:
            self._job.start(
                lambda _: dependence_chart(
                    model, dependence(study, model.predictor, item, None if by is item else by)
                ),
                lambda chart: refill(self._chart, [block_item(Charts(charts=(chart,)))]),
                lambda error: refill(self._chart, [label(str(error), "error")]),
            )


def _figures(built: Built) -> _Figures:
    load_charts()
    model, evaluation = built.model, built.evaluation
    sections = [
        *(subgroup_sections(built.subgroups)[:1] if built.subgroups else []),
        *performance_sections(model, evaluation),
        *([effects_section(model)] if model.inputs else []),
        *fit_sections(model, built.fitted),
    ]
    has_effects = model.inputs and model.predictor.kind != "forest"
    return _Figures(
        effects_table(model) if has_effects else None,
        leading_chart(model, evaluation),
        sections,
        flag_texts(built.subgroups),
    )


def _tile(shown: Measure, figure: Estimate, standing: str) -> QFrame:
    value, _, interval = shown.text(figure).partition(" (")
    numbers = row(caption(value, "tile"), caption(interval.rstrip(")")), STRETCH, spacing=10)
    return card(
        caption(f"{shown.name}, {standing}", "strong"),
        numbers,
        label(shown.meaning, "hint"),
        spacing=0,
        margin=10,
    )
