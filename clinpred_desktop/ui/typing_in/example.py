"""The worked example, beside what the model gives for it."""

from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.ui.typing_in.view_model import DraftViewModel
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Choice,
    button,
    caption,
    column,
    icon_button,
    label,
    line_edit,
    named,
    refill,
    row,
    scrolling,
)
from clinpred_desktop.values import match_level
from clinpred_desktop.wording import listed

_MOST_EXAMPLES, _FIELD, _FIGURE = 20, 130, 78


class ExamplePanel(QWidget):
    def __init__(self, typed: DraftViewModel) -> None:
        super().__init__()
        self._typed, self._index = typed, 0
        self._laid_out: object = None
        self.which = Choice("Which example")
        self.which.picked.connect(self.show_example)
        self.add = button("Another", self._add, "quiet", "plus")
        self.remove = icon_button("Remove this example", self._remove, "trash-2")
        self.values: dict[str, QLineEdit | Choice] = {}
        self.results: dict[str, QLineEdit] = {}
        self.given: dict[str, QLabel] = {}
        self._form = column(spacing=4)
        self._form.setContentsMargins(0, 0, 2, 0)
        self._figures = column(spacing=4)  # Always in sight, however long the form.
        self.verdict, self._untested = Banner(), Banner()
        self.setLayout(
            column(
                row(
                    caption("Worked example", "heading"),
                    (self.which, 1),
                    STRETCH,
                    self.remove,
                    self.add,
                    spacing=4,
                ),
                (scrolling(self._form), 1),
                self._figures,
                self._untested,
                self.verdict,
            )
        )
        typed.changed.connect(self._show)
        self._show()

    def show_example(self, index: int) -> None:
        self._index = index
        self._show()

    def _add(self) -> None:
        self._typed.add_example()
        self.show_example(len(self._typed.draft.examples) - 1)

    def _remove(self) -> None:
        self._typed.remove_example(self._index)

    def _show(self) -> None:
        review, examples = self._typed.review, self._typed.draft.examples
        self._index = min(self._index, len(examples) - 1)
        self.which.offer([(str(at + 1), at) for at in range(len(examples))], self._index)
        for part in (self.which, self.remove):
            part.setHidden(len(examples) == 1)
        self.add.setEnabled(bool(review.titles) and len(examples) < _MOST_EXAMPLES)
        example = examples[self._index]
        wanted = id(example), review.inputs, review.titles
        if wanted != self._laid_out:
            self._laid_out, self._example = wanted, example
            self._lay_out()
        for title, figure in self.given.items():
            figure.setText(review.given.get(self._index, {}).get(title, "–"))
        untested = f"No example tests {listed(review.untested, 'or', most=4)}. Another could."
        self._untested.say(untested * bool(review.untested), "hint-warning")
        self._show_verdict()

    def _show_verdict(self) -> None:
        review = self._typed.review
        faults = [fault for fault in review.faults if fault.place == "examples"]
        fault = review.faults.find("examples", self._index) or next(iter(faults), None)
        if not review.titles:
            text = "The model can be saved once it gives the result of a case in the paper."
            self.verdict.say(text, "info")
        elif fault:
            other = f"Example {fault.row + 1}: " if fault.row not in (None, self._index) else ""
            gentle = fault.blank and not self._typed.insist
            self.verdict.say(other + fault.text, "info" if gentle else "error")
        else:
            self.verdict.say("The model gives the paper's result, to the digits typed.", "good")

    def _lay_out(self) -> None:
        review = self._typed.review
        self.values = {item.name: self._value_field(item) for item in review.inputs}
        self.results = {
            title: self._field(title, self._example.results, title) for title in review.titles
        }
        self.given = {title: caption("", "strong") for title in review.titles}
        asked = [row((label(item.title), 1), self.values[item.name]) for item in review.inputs]
        refill(self._form, [*asked, STRETCH])
        titles = caption("The paper", "hint"), caption("This model", "hint")
        figures = {title: (self.results[title], self.given[title]) for title in review.titles}
        lines = {"": titles} | figures if figures else {}
        refill(self._figures, [row((label(title), 1), *pair) for title, pair in lines.items()])
        for pair in lines.values():
            for part in pair:
                part.setFixedWidth(_FIGURE)
        for field in self.values.values():
            field.setFixedWidth(_FIELD)
        fields = [*self.values.values(), *self.results.values()]
        for first, second in pairwise([self.add, *fields]):
            self.setTabOrder(first, second)

    def _value_field(self, item: Input) -> QLineEdit | Choice:
        values = self._example.values
        if not isinstance(item, CategoryInput):
            return self._field(item.title, values, item.name)
        made = Choice(item.title, named(item.levels), "Choose")
        position = match_level(values.get(item.name, ""), item.levels)
        made.select(None if position is None else item.levels[position])
        made.picked.connect(partial(self._enter, values, item.name))
        return made

    def _field(self, title: str, texts: dict[str, str], key: str) -> QLineEdit:
        made = line_edit(title, text=texts.get(key, ""))
        made.textEdited.connect(partial(self._enter, texts, key))
        return made

    def _enter(self, texts: dict[str, str], key: str, text: str) -> None:
        texts[key] = text
        self._typed.look_again()
