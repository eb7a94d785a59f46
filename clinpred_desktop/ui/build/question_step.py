"""Build, step 2: what is predicted, in whom, by when, and from what."""

from functools import partial

from PySide6.QtWidgets import QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.methods import METHODS
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.ui.build.predictors import PredictorTable
from clinpred_desktop.ui.build.view_model import BuildViewModel
from clinpred_desktop.ui.sheets.outcome import OutcomePicker
from clinpred_desktop.ui.sheets.questions import Review
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Choice,
    button,
    caption,
    card,
    column,
    label,
    line_edit,
    named,
    panel,
    refill,
    row,
    scrolling,
    titled,
)
from clinpred_desktop.wording import count

_WORDS = {
    "happens": ("What happens, in words", "e.g. die, or are readmitted"),
    "horizon": ("By when", "e.g. within 30 days"),
    "population": ("In whom", "e.g. adults with pneumonia"),
}
_SCHEMES = [
    ("Automatic", None),
    ("Bootstrap", "bootstrap"),
    ("Cross-validation", "cv"),
]


class QuestionStep(QWidget):
    def __init__(self, build: BuildViewModel) -> None:
        super().__init__()
        self._build = build
        self.review = Review(build.sheet)
        self.review.missing_chosen.connect(partial(build.set_option, "missing"))
        self.undo = button("Undo the last change to the data", build.sheet.undo, "link")
        checks = scrolling(column(self.review, self.undo, STRETCH))
        right = card(label("Before you fit", "heading"), checks, width=296, margin=14)
        self.setLayout(row(self._outcome_card(), (self._predictor_card(), 1), right, spacing=10))
        build.question_replaced.connect(self._show_question)
        build.reviewed.connect(self._show_review)
        build.finish_changed.connect(self._show_sentence)

    def _outcome_card(self) -> QWidget:
        self.outcome = OutcomePicker()
        self.outcome.changed.connect(self._pick_outcome)
        self.review.level_placed.connect(self.outcome.place)
        self.words = {name: line_edit(title, example) for name, (title, example) in _WORDS.items()}
        for name, editor in self.words.items():
            editor.textEdited.connect(partial(self._build.set_words, name))
        self._sentence = label(role="info")
        fields = [titled(_WORDS[name][0], editor) for name, editor in self.words.items()]
        preview = column(
            label("The clinician will read, for example:", "hint"), self._sentence, spacing=4
        )
        content = column(self.outcome, *fields, preview, STRETCH, spacing=12)
        return card(label("What is predicted", "heading"), scrolling(content), width=290, margin=14)

    def _predictor_card(self) -> QWidget:
        build = self._build
        self.predictors = PredictorTable(build)
        self.predictors.ticked.connect(self._show_interactions)
        self.first, self.second = (
            Choice("Interaction", prompt="Predictor"),
            Choice("With", prompt="Predictor"),
        )
        self.add_interaction = button("Add", self._add_interaction, icon="plus")
        self._pairs = column(spacing=0)
        self.method = Choice("Method", [(method.label, name) for name, method in METHODS.items()])
        self.scheme, self.patient = Choice("Validation", _SCHEMES), Choice("Patient column")
        for name, choice in (
            ("method", self.method),
            ("validation", self.scheme),
            ("patient", self.patient),
        ):
            choice.picked.connect(partial(build.set_option, name))
        self.seed = line_edit("Seed", "1")
        self.seed.setFixedWidth(70)
        self.seed.textEdited.connect(self._set_seed)
        options = (titled("Method", self.method), 1), (titled("Validation", self.scheme), 1)
        advanced = panel(
            row(*options, (titled("Patient column", self.patient), 1), titled("Seed", self.seed))
        )
        advanced.hide()
        self.more = button(
            "More options", lambda: advanced.setVisible(advanced.isHidden()), "link", "settings-2"
        )
        self.all = button("All", partial(self.predictors.tick_all, True), "link")
        none = button("None", partial(self.predictors.tick_all, False), "link")
        return card(
            row(
                caption("Predictors", "heading"),
                6,
                caption("Only what is known at the time of assessment", "hint"),
                STRETCH,
                self.all,
                none,
            ),
            (self.predictors, 1),
            row(
                caption("Interaction", "strong"),
                (self.first, 1),
                caption("×"),
                (self.second, 1),
                self.add_interaction,
            ),
            self._pairs,
            row(self.more, STRETCH),
            advanced,
            margin=14,
            spacing=6,
        )

    def _show_question(self) -> None:
        build, table = self._build, self._build.sheet.table
        assert table is not None
        self.outcome.show_table(table, build.outcome, self.outcome.column.value)
        build.outcome = self.outcome.outcome
        for name, editor in self.words.items():
            editor.setText(build.words[name])
            editor.setCursorPosition(0)
        self.predictors.show_columns(self.outcome.column.value)
        self.method.select(build.options.get("method"))
        self.scheme.select(build.options.get("validation"))
        self.seed.setText(str(build.options.get("seed", "")))
        names = [c.name for c in table.columns if c.kind is not Kind.YES_NO]
        self.patient.offer([("None", None), *named(names)], build.options.get("patient"))
        self._show_interactions()

    def _pick_outcome(self) -> None:
        self._build.set_predictor(self.outcome.column.value, None)
        self._build.set_outcome(self.outcome.outcome)
        self.words["happens"].setText(self._build.words["happens"])
        self.predictors.show_columns(self.outcome.column.value)
        self._show_interactions()

    def _show_interactions(self) -> None:
        for choice in (self.first, self.second):
            choice.offer(named(self._build.predictors), choice.value)
        links = [
            button(" × ".join(pair), partial(self._drop_interaction, pair), "link", "x")
            for pair in self._build.interactions
        ]
        refill(self._pairs, [row(*links[at : at + 3], STRETCH) for at in range(0, len(links), 3)])

    def _add_interaction(self) -> None:
        pair = self.first.value, self.second.value
        if (
            None not in pair
            and pair[0] != pair[1]
            and set(pair) not in map(set, self._build.interactions)
        ):
            self._build.interactions.append(pair)
            self._build.edited()
            self._show_interactions()

    def _drop_interaction(self, pair: tuple[str, str]) -> None:
        self._build.interactions.remove(pair)
        self._build.edited()
        self._show_interactions()

    def _set_seed(self, text: str) -> None:
        self._build.mistakes.pop("seed", None)
        if text and not text.isdecimal():
            self._build.mistakes["seed"] = UserError(
                "The seed is not a whole number.", "Type digits only."
            )
        self._build.set_option("seed", int(text) if text.isdecimal() else 1)

    def _show_sentence(self) -> None:
        self._sentence.setText(self._build.sentence)

    def _show_review(self) -> None:
        build, prepared = self._build, self._build.prepared
        self._show_sentence()
        self.undo.setVisible(build.sheet.can_undo)
        if prepared is None:
            self.review.show_review(
                build.problem, [(build.next_thing, "info")] if build.next_thing else []
            )
            return
        cohort, patient = prepared.cohort, prepared.recipe.patient
        self.patient.select(patient)
        ready = (
            f"{count(len(cohort), 'row')} will be used, with "
            f"{count(int(cohort.events.sum()), 'event')}."
        )
        notes = [(ready, "good")]
        notes += [(f.text, "error" if f.serious else "warning") for f in prepared.findings]
        if cohort.patients is not None:
            notes.append(
                (
                    f"Rows with the same {patient} are treated as one patient. "
                    "Change this under More options.",
                    "info",
                )
            )
        notes += [(text, "info") for text in prepared.row_notes]
        self.review.show_review(None, notes, prepared.missing, prepared.recipe.missing)
