"""Models: each model's facts, status and reports."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton, QWidget

from clinpred_desktop.library.library import is_published
from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.ui.account.gate import when_signed_in
from clinpred_desktop.ui.dialogs import MODEL, Dialog, ask_open, ask_save, confirm
from clinpred_desktop.ui.models.govern import VERBS, BaseRateDialog, StatusDialog
from clinpred_desktop.ui.models.view_model import LibraryViewModel
from clinpred_desktop.ui.report.documents import documents_button
from clinpred_desktop.ui.report.viewer import ReportDialog
from clinpred_desktop.ui.session import Session
from clinpred_desktop.ui.widgets import (
    STATUS_CHIPS,
    STRETCH,
    Banner,
    Item,
    button,
    caption,
    card,
    column,
    facts,
    label,
    line_edit,
    menu_button,
    refill,
    row,
    scrolling,
    set_role,
)
from clinpred_desktop.wording import shortened
from clinpred_desktop.workflows.exports import kept_reports
from clinpred_desktop.workflows.importing import PATTERNS, is_pipeline, read_model
from clinpred_desktop.workflows.versions import needs_base_rate

if TYPE_CHECKING:
    from clinpred_desktop.ui.typing_in.view_model import DraftViewModel

Actions = Mapping[str, Callable[[], object]]


class ModelsView(QWidget):
    shows_patients = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.library = library = LibraryViewModel(session, self)
        self.search = line_edit("Search the models", "Search by name or specialty")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(library.search)
        self.list = QListWidget()
        self.list.setAccessibleName("Models")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._select)
        self._name, self.status, self.message = label(role="title"), label(role="chip"), Banner()
        self._problems = Banner()
        self._details = column(spacing=10)
        self.versions: list[QPushButton] = []
        self.favourite = button("", library.toggle_favourite, "quiet")
        self.use = button(
            "Assess a case",
            lambda: session.model_wanted.emit(library.current),
            "primary",
            "stethoscope",
        )
        self.validate = button("Validate on my data…", self._validate, icon="flask-conical")
        self.updating = button("Update…", self._update)
        self.govern = _listing_button("Status", "shield-check", self._statuses)
        self.more = _listing_button("More", "settings-2", self._further)
        self.documents = documents_button(self, session, self.message, lambda: library.current)
        self.judge = button(
            "Judge a risk or score column…", self._judge_column, icon="flask-conical"
        )
        self.type_in = button("Type in a model…", self._type_in, icon="pencil")
        self.add = button("Import a model…", self._import, icon="upload")
        self.study = button("Simulation study…", self._simulate, "quiet")
        self._right = card(
            row((self._name, 1), self.favourite, self.status),
            row(
                self.use,
                self.validate,
                self.updating,
                self.documents,
                self.govern,
                self.more,
                STRETCH,
            ),
            self.message,
            (scrolling(self._details), 1),
            spacing=14,
            margin=20,
        )
        body = row(card(self.search, self.list, width=350, margin=8), (self._right, 1), spacing=10)
        header = row(
            caption("Models", "title"), STRETCH, self.study, self.judge, self.type_in, self.add
        )
        self.setLayout(column(header, self._problems, (body, 1), spacing=10, margin=12))
        self.setFocusProxy(self.search)
        library.changed.connect(self._show_list)
        library.said.connect(self.message.say)
        self._show_list()

    def open_file(self, path: Path) -> None:
        self.search.clear()
        if is_pipeline(path):
            from clinpred_desktop.ui.models.import_dialog import ImportDialog

            ImportDialog(self, self._session, path, self.library).open()
        else:
            self.library.add(lambda: read_model(path))

    def _show_list(self) -> None:
        library = self.library
        if self.search.text() != library.words:
            with QSignalBlocker(self.search):
                self.search.setText(library.words)
        with QSignalBlocker(self.list):
            self.list.clear()
            for model in library.models:
                standing = "Example" if model.example else library.status(model).text
                standing = standing.partition(",")[0] + " · Of judgment" * model.outcome.judgment
                about = (
                    model.provenance.specialty
                    if is_published(model)
                    else f"Version {model.version}"
                )
                item = QListWidgetItem(
                    f"{'★ ' * library.is_favourite(model)}{model.name}\n{about} · {standing}"
                )
                item.setSizeHint(QSize(0, 54))
                self.list.addItem(item)
        self._right.setEnabled(bool(library.models))
        if library.models:
            self.list.setCurrentRow(library.models.index(library.current))
        self._problems.say(
            library.problems or "No model matches those words." * (not library.models), "warning"
        )

    def _select(self, index: int) -> None:
        library = self.library
        model = library.current = library.models[index]
        status = library.status(model)
        self._name.setText(model.title)
        self.status.setText(status.text)
        set_role(self.status, STATUS_CHIPS[status])
        self.favourite.setText("★ Favourite" if library.is_favourite(model) else "☆ Favourite")
        self.govern.setVisible(bool(library.moves))
        self.message.say()
        reports = kept_reports(self._session.clinic.library, model)
        links = [
            row(button(r.label, partial(self._show_report, r), "link"), STRETCH) for r in reports
        ]
        nothing = label(
            "None yet. Validate it on your own patients to see how it does here.", "muted"
        )
        refill(
            self._details,
            [
                facts([*library.standing, *model_facts(model)]),
                *self._history(),
                8,
                label("Reports", "heading"),
                column(*links, spacing=0) if links else nothing,
                STRETCH,
            ],
        )

    def _history(self) -> list[Item]:
        library, items = self.library, list[Item]()
        self.versions = [
            button(shortened(text, 110), partial(library.show, model), "link")
            for text, model in library.versions
        ]
        if self.versions:
            links = column(*(row(link, STRETCH) for link in self.versions), spacing=0)
            items += [8, label("Other versions", "heading"), links]
        self.decisions = label()
        library.read_decisions(self.decisions.setText)
        if not library.current.example:
            items += [8, label("Decisions", "heading"), self.decisions]
        return items

    def _statuses(self) -> Actions:
        return {
            f"{VERBS[status]}…": partial(
                self.as_lead, partial(StatusDialog, self, self.library, status)
            )
            for status in self.library.moves
        }

    def _further(self) -> Actions:
        model, actions = self.library.current, {}
        if needs_base_rate(model):
            dialog = partial(BaseRateDialog, self, self.library, self._session.mark)
            actions["Set the local base rate…"] = partial(self.as_lead, dialog)
        removal = {"Remove this draft…": self._remove} if self.library.is_removable else {}
        replay = {"Refit to a file…": self._replay} if model.provenance.recipe else {}
        return {**actions, **replay, "Export…": self._export, **removal}

    def _remove(self) -> None:
        text = f"{self.library.current.title} and its reports will be deleted from the library."
        ask = partial(confirm, self, "Remove this draft?", text, "Remove", self.library.remove)
        if self._session.clinic.is_set_up:  # Only the casebook knows whether it has been used.
            when_signed_in(self, self._session, ask)
        else:
            ask()

    def as_lead(self, make: Callable[[], Dialog]) -> None:
        def go_on() -> None:
            if self._session.user and self._session.user.lead:
                make().open()
            else:
                self.message.say("Only a lead can do that. Ask one to sign in.")

        when_signed_in(self, self._session, go_on)

    def _show_report(self, report: Report) -> None:
        status = self.library.status(self.library.current)
        ReportDialog(self, self._session, report.replace(status=status)).open()

    @cached_property
    def _typed(self) -> "DraftViewModel":
        from clinpred_desktop.ui.typing_in.view_model import DraftViewModel

        return DraftViewModel(self._session, self)

    def _type_in(self) -> None:
        from clinpred_desktop.ui.typing_in.dialog import TypeInDialog

        self.search.clear()
        dialog = TypeInDialog(self, self._session, self._typed)
        dialog.saved.connect(lambda model: self.library.add(lambda: model))
        dialog.open()

    def _import(self) -> None:
        if path := ask_open(self, "Import a model", f"Models ({PATTERNS})"):
            self.open_file(path)

    def _export(self) -> None:
        if path := ask_save(
            self, "Export the model", f"{self.library.current.name}.clinpred", MODEL
        ):
            self.library.export(path)

    def _replay(self) -> None:
        from clinpred_desktop.ui.sheets.opening import ask_sheet

        if path := ask_sheet(self):
            self._session.replay_wanted.emit(self.library.current, path)

    def _validate(self) -> None:
        from clinpred_desktop.ui.sheets.validate_dialog import ValidateDialog

        ValidateDialog(self, self._session, self.library.current, self._show_version).open()

    def _judge_column(self) -> None:
        from clinpred_desktop.ui.sheets.validate_dialog import ValidateDialog

        ValidateDialog(self, self._session, None, self._show_version).open()

    def _simulate(self) -> None:
        from clinpred_desktop.ui.models.study_dialog import StudyDialog

        StudyDialog(self, self._session).open()

    def _update(self) -> None:
        from clinpred_desktop.ui.sheets.validate_dialog import UpdateDataDialog

        if needs_base_rate(self.library.current):
            self.as_lead(partial(BaseRateDialog, self, self.library, self._session.mark))
        else:
            UpdateDataDialog(self, self._session, self.library.current, self._show_version).open()

    def _show_version(self, version: Model) -> None:
        self.search.clear()
        self.library.add(lambda: version)


def _listing_button(text: str, icon: str, actions: Callable[[], Actions]) -> QPushButton:
    """Its menu is filled when it is opened."""
    made = menu_button(text, icon, {})

    def fill_menu() -> None:
        made.menu().clear()
        for name, action in actions().items():
            made.menu().addAction(name, action)

    made.menu().aboutToShow.connect(fill_menu)
    return made
