"""Where in a sheet each of a model's inputs is: a column and its unit, or one value for all."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.spreadsheets.reading import UNIT, Kind
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.ui.widgets import Choice, column, label, line_edit, named, row, spaced_grid
from clinpred_desktop.workflows.matching import Constant, Sources, suggest_column
from clinpred_desktop.workflows.matching_units import unit_of

_SAME = 0  # In place of a column's name.


class InputsPanel(QWidget):
    changed = Signal()

    def __init__(self, model: Model, sheet: SheetViewModel) -> None:
        super().__init__()
        self.model, self._sheet = model, sheet
        self.columns: dict[str, Choice] = {}
        self.units: dict[str, Choice] = {}
        self.constants: dict[str, Choice | QLineEdit] = {}
        grid = spaced_grid(8, 5)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, item in enumerate(model.inputs):
            choice = self.columns[item.name] = Choice(item.title, prompt="Choose a column")
            choice.picked.connect(self.changed)
            beside = [self._unit_list(item)] if isinstance(item, NumberInput) and item.unit else []
            title = item.label if isinstance(item, NumberInput) and item.other_units else item.title
            grid.addWidget(label(title), index, 0)
            grid.addLayout(
                column(row((choice, 1), *beside, spacing=4), self._constant(item), spacing=4),
                index,
                1,
            )
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 3)
        self.setLayout(grid)
        self.suggest()

    @property
    def lacking(self) -> list[str]:
        """Not those that are asked only of some patients, who may all be absent."""
        given = self.sources
        return [i.label for i in self.model.inputs if i.name not in given and not i.asked_if]

    @property
    def sources(self) -> Sources:
        found: dict[str, str | Constant] = {}
        for name, choice in self.columns.items():
            editor = self.constants[name]
            text = editor.value if isinstance(editor, Choice) else editor.text().strip()
            if choice.value == _SAME and text:
                found[name] = Constant(text, self._sheet.session.mark)
            elif choice.value:
                found[name] = choice.value
        return found

    def suggest(self) -> None:
        for item in self.model.inputs:
            found = self._sheet.table and suggest_column(self._sheet.table, item)
            self._offer(item, found.name if found else None)

    def follow_sheet(self) -> None:
        for item in self.model.inputs:
            chosen = self.columns[item.name].value
            self._offer(item, self._sheet.renamed(chosen) if chosen else chosen)

    def _offer(self, item: Input, chosen: str | int | None) -> None:
        table = self._sheet.table
        names = named(one.name for one in table.columns) if table else []
        self.columns[item.name].offer([*names, ("The same for everyone…", _SAME)], chosen)
        self.constants[item.name].setVisible(chosen == _SAME)
        if isinstance(item, NumberInput) and item.unit:
            units, shown = self.units[item.name], False
            if table and isinstance(chosen, str):
                numbers = table.column(chosen).as_kind(Kind.NUMBER)
                unit = unit_of(item, numbers)
                units.select(unit and unit.name)
                shown = bool(item.other_units) or UNIT in numbers.raw.answers or unit is None
            units.setVisible(shown)

    def _unit_list(self, item: NumberInput) -> Choice:
        made = Choice(f"Unit of {item.label}", named(unit.name for unit in item.units), "Unit")
        made.setFixedWidth(104)
        made.picked.connect(partial(self._say_unit, item.name))
        self.units[item.name] = made
        return made

    def _say_unit(self, name: str, unit: str) -> None:
        self._sheet.read_as(self._sheet.reading.answer(self.columns[name].value, UNIT, unit))

    def _constant(self, item: Input) -> QWidget:
        name = f"{item.label}, for everyone"
        editor: Choice | QLineEdit
        if isinstance(item, CategoryInput):
            editor = Choice(name, named(item.levels), "Choose")
            editor.picked.connect(self.changed)
        else:
            editor = line_edit(name, f"The value, in {item.unit}" if item.unit else "The value")
            editor.textEdited.connect(self.changed)
        self.constants[item.name] = editor
        return editor
