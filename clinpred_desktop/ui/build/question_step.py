"""Build, step 2: what is predicted, in whom, by when, and from what."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from clinpred_desktop.fitting.methods.registry import methods_for
from clinpred_desktop.scoring.method_names import method_label
from clinpred_desktop.ui.build.enough import EnoughDialog
from clinpred_desktop.ui.build.options import OptionsDialog, option_notes
from clinpred_desktop.ui.build.predictors import PredictorTable
from clinpred_desktop.ui.build.question_model import QuestionViewModel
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
    tip,
    titled,
)

_WORDS = {
    "happens": ("What happens, in words", "e.g. die, or are readmitted"),
    "horizon": ("By when", "e.g. within 30 days"),
    "label": ("What it is called", "e.g. body fat, or diagnosis"),
    "population": ("In whom", "e.g. adults with pneumonia"),
}
_USED_WORDS = {"binary": ("happens", "horizon"), "survival": ("happens",)}


class QuestionStep(QWidget):
    def __init__(self, question: QuestionViewModel) -> None:
        super().__init__()
        self._question = question
        self.review = Review(question.sheet)
        self.review.missing_chosen.connect(partial(question.set_option, "missing"))
        self.enough = button(
            "Is there enough data?…", lambda: EnoughDialog(self, question).open(), "link"
        )
        self.undo = button("Undo the last change to the data", question.sheet.undo, "link")
        checks = scrolling(column(self.review, self.enough, self.undo, STRETCH))
        right = card(label("Before you fit", "heading"), checks, width=296, margin=14)
        self.setLayout(row(self._outcome_card(), (self._predictor_card(), 1), right, spacing=10))
        question.replaced.connect(self._show_question)
        question.outdated.connect(lambda: self.enough.setEnabled(False))
        question.reviewed.connect(self._show_review)
        question.reworded.connect(self._show_sentence)

    def _outcome_card(self) -> QWidget:
        self.outcome = OutcomePicker(self._question.sheet.session.mark)
        self.outcome.changed.connect(self._pick_outcome)
        self.review.level_placed.connect(self.outcome.place)
        self.words = {name: line_edit(title, example) for name, (title, example) in _WORDS.items()}
        for name, editor in self.words.items():
            editor.textEdited.connect(partial(self._question.set_words, name))
        self._fields = {
            name: panel(titled(_WORDS[name][0], editor)) for name, editor in self.words.items()
        }
        self.judgment = QCheckBox("It is a clinician's own rating")
        self.judgment.setToolTip(
            tip(
                "With no outcomes yet, a model can learn how your clinicians judge. It will say "
                "so everywhere."
            )
        )
        self.judgment.clicked.connect(lambda on: self._question.set_words("judgment", on))
        self._sentence = label(role="info")
        preview = column(
            label("The clinician will read, for example:", "hint"), self._sentence, spacing=4
        )
        content = column(
            self.outcome, *self._fields.values(), self.judgment, preview, STRETCH, spacing=10
        )
        return card(label("What is predicted", "heading"), scrolling(content), width=290, margin=14)

    def _predictor_card(self) -> QWidget:
        question = self._question
        self.predictors = PredictorTable(question)
        self.predictors.ticked.connect(self._show_interactions)
        self.first, self.second = (
            Choice("Interaction", prompt="Predictor"),
            Choice("With", prompt="Predictor"),
        )
        self.add_interaction = button("Add", self._add_interaction, icon="plus")
        self._pairs = column(spacing=0)
        self.method = Choice("Method")
        self.method.picked.connect(partial(question.set_option, "method"))
        self.more = button(
            "More options…", lambda: OptionsDialog(self, question).open(), icon="settings-2"
        )
        self.all = button("All", partial(self.predictors.tick_all, True), "link")
        none = button("None", partial(self.predictors.tick_all, False), "link")
        titles = caption("Interaction", "strong"), caption("Method", "strong")
        titles[1].setMinimumWidth(titles[0].sizeHint().width())
        hint = caption("Only what is known at the time of assessment", "hint")
        return card(
            row(caption("Predictors", "heading"), 6, hint, STRETCH, self.all, none),
            (self.predictors, 1),
            row(titles[0], (self.first, 1), caption("×"), (self.second, 1), self.add_interaction),
            self._pairs,
            row(titles[1], (self.method, 1), self.more),
            margin=14,
            spacing=6,
        )

    def _show_question(self) -> None:
        question, table = self._question, self._question.sheet.table
        assert table is not None
        self.outcome.show_table(table, question.outcome, self.outcome.column.value)
        question.take_outcome(self.outcome.read())
        self._show_for_outcome()

    def _pick_outcome(self) -> None:
        self._question.set_outcome(self.outcome.read())
        self._show_for_outcome()

    def _show_for_outcome(self) -> None:
        question, kind = self._question, self.outcome.kind.value or "binary"
        for name, editor in self.words.items():
            editor.setText(question.words[name])
            editor.setCursorPosition(0)
            self._fields[name].setVisible(name in ("population", *_USED_WORDS.get(kind, ["label"])))
        self.judgment.setChecked(question.words["judgment"])
        methods = [(method_label(method.name, kind), method.name) for method in methods_for(kind)]
        self.method.offer(
            [("Compare them all, and recommend one", None), *methods], question.method
        )
        self.predictors.show_columns(
            [self.outcome.column.value, getattr(question.outcome, "time", None)]
        )
        self._show_interactions()

    def _show_interactions(self) -> None:
        for choice in (self.first, self.second):
            choice.offer(named(self._question.predictors), choice.value)
        links = [
            button(" × ".join(pair), partial(self._drop_interaction, pair), "link", "x")
            for pair in self._question.interactions
        ]
        refill(self._pairs, [row(*links[at : at + 3], STRETCH) for at in range(0, len(links), 3)])

    def _add_interaction(self) -> None:
        pair = self.first.value, self.second.value
        if (
            None not in pair
            and pair[0] != pair[1]
            and set(pair) not in map(set, self._question.interactions)
        ):
            self._question.interactions.append(pair)
            self._question.edited()
            self._show_interactions()

    def _drop_interaction(self, pair: tuple[str, str]) -> None:
        self._question.interactions.remove(pair)
        self._question.edited()
        self._show_interactions()

    def _show_sentence(self) -> None:
        self._sentence.setText(self._question.sentence)

    def _show_review(self) -> None:
        question, prepared = self._question, self._question.prepared
        self._show_sentence()
        self.method.select(question.method)
        self.undo.setVisible(question.sheet.can_undo)
        self.enough.setVisible(prepared is not None)
        self.enough.setEnabled(True)
        if prepared is None:
            self.review.show_review(question.problem, question.notes)
        else:
            notes = question.notes + [(text, "info") for text in option_notes(prepared.recipe)]
            self.review.show_review(None, notes, prepared.missing, prepared.recipe.missing)
