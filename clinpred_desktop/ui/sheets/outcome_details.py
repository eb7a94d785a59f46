"""What each kind of outcome needs to be told, once its column is known."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.outcomes import (
    MOST_HORIZONS,
    BinaryOutcome,
    NumberOutcome,
    OrderedOutcome,
    Outcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.deriving import DAYS
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Choice,
    Item,
    button,
    column,
    fill,
    icon_button,
    label,
    line_edit,
    literal,
    named,
    panel,
    refill,
    row,
    tip,
    titled,
)
from clinpred_desktop.values import DecimalMark, match_level, number_text, parse_number, tidy
from clinpred_desktop.wording import shortened
from clinpred_desktop.workflows.observing import outcome_column, parse_horizon, time_unit

Role = Literal["events", "non_events", "left_out"]
ROLES: dict[Role, str] = {"events": "The event", "non_events": "No event", "left_out": "Leave out"}
_UNITS = [("No unit", ""), *((unit.title(), unit) for unit in DAYS)]


class Details(QWidget):
    """With `fixed`, a model has settled the outcome, and only this sheet's part is asked."""

    changed = Signal()

    def outcome(self) -> Outcome | None:
        """None while something is still to be said. Raises if what was typed cannot be read."""
        raise NotImplementedError


def _sizes(table: Table, chosen: Column) -> dict[str, int]:
    return {
        lv: int(((chosen.values == at) & table.included).sum())
        for at, lv in enumerate(chosen.levels)
    }


class EventDetails(Details):
    def __init__(self, table: Table, name: str, known: Outcome | None) -> None:
        super().__init__()
        self._name, chosen = name, outcome_column(table, name)
        roles = {
            match_level(lv, chosen.levels): role
            for role in ROLES
            for lv in getattr(known, role, ())
        }
        self.levels: dict[str, Choice] = {}
        self._rows = column(spacing=4)
        for position, (level, size) in enumerate(_sizes(table, chosen).items()):
            choice = self.levels[level] = Choice(
                level, [(t, r) for r, t in ROLES.items()], "Choose"
            )
            choice.select(roles.get(position))
            choice.setFixedWidth(118)
            choice.picked.connect(partial(self.place, level))
            self._rows.addLayout(row((label(f"{level}  ({size:,})"), 1), choice))
        self._complete_pair(next((lv for lv, c in self.levels.items() if c.value), ""))
        self.setLayout(self._rows)

    def outcome(self) -> Outcome | None:
        return BinaryOutcome(**roles) if (roles := self._roles()) else None

    def place(self, level: str, role: Role) -> None:
        self.levels[level].select(role)
        self._complete_pair(level)
        self.changed.emit()

    def _roles(self) -> dict[str, Any]:
        roles: dict[str, Any] = {
            r: [level for level, c in self.levels.items() if c.value == r] for r in ROLES
        }
        return {"column": self._name, **roles} if roles["events"] else {}

    def _complete_pair(self, level: str) -> None:
        """Of two levels, naming one settles the other."""
        opposite = {"events": "non_events", "non_events": "events"}
        if len(self.levels) == 2 and level and self.levels[level].value in opposite:
            [other] = (choice for name, choice in self.levels.items() if name != level)
            other.select(opposite[self.levels[level].value])


def _horizon_text(outcome: SurvivalOutcome, horizon: float, mark: DecimalMark) -> str:
    """As it would be said, where that reads back as the same time."""
    said = outcome.by_when(horizon).removeprefix("within ").replace(".", mark)
    with suppress(UserError):
        if parse_horizon(said, outcome.unit, mark) == horizon:
            return said
    return number_text(horizon, 15).replace(".", mark)


class SurvivalDetails(EventDetails):
    def __init__(
        self,
        table: Table,
        name: str,
        known: Outcome | None,
        mark: DecimalMark,
        fixed: Outcome | None,
    ) -> None:
        super().__init__(table, name, known)
        self._table, self._mark = table, mark
        self._fixed = fixed if isinstance(fixed, SurvivalOutcome) else None
        own = known if isinstance(known, SurvivalOutcome) else self._fixed
        found = table.find(own.time) if own else None
        self.time = Choice("Time to the event or to last contact", prompt="Choose a column")
        times = (c.name for c in table.columns if c.kind is Kind.NUMBER and c.name != name)
        self.time.offer(named(times), found and found.name)
        self.time.picked.connect(self._pick_time)
        self.unit = Choice("Unit of time", _UNITS)
        self.unit.select(own.unit if own else "")
        if self._fixed and (found is None or own is self._fixed or not self.unit.value):
            # The list is for the column's unit, and the model's own says nothing of that.
            self.unit.select(time_unit(found) if found else "")
        self.unit.setFixedWidth(96)
        self.unit.picked.connect(self.changed)
        own = self._fixed or own
        texts = [_horizon_text(own, horizon, mark) for horizon in own.horizons] if own else []
        self.horizons = line_edit("Horizons", "e.g. 5 years; 2 years", "; ".join(texts))
        self.horizons.textEdited.connect(self.changed)
        self.horizons.setToolTip("Put semicolons between several.")
        hint = "Anyone with no event is censored then. For two dates, derive a duration in Data."
        items: list[Item] = [
            6,
            titled("Time to it, or to last contact", row((self.time, 1), self.unit), hint),
        ]
        items += [6, titled("Give the risk by", self.horizons, "The bands are for the first.")]
        fill(self._rows, items)
        self.horizons.setEnabled(not fixed)

    def outcome(self) -> Outcome | None:
        texts = [text for text in self.horizons.text().split(";") if text.strip()]
        if not (self._roles() and self.time.value and texts):
            return None
        typed = (parse_horizon(text, self.unit.value, self._mark) for text in texts)
        horizons = tuple(dict.fromkeys(self._fixed.horizons if self._fixed else typed))
        if len(horizons) > MOST_HORIZONS:
            raise UserError("There are too many horizons.", f"Give up to {MOST_HORIZONS}.")
        return SurvivalOutcome(
            **self._roles(), time=self.time.value, unit=self.unit.value, horizons=horizons
        )

    def _pick_time(self, name: str) -> None:
        self.unit.select(time_unit(self._table.column(name)))
        self.changed.emit()


class NumberDetails(Details):
    def __init__(
        self, table: Table, name: str, known: Outcome | None, mark: DecimalMark, *, fixed: bool
    ) -> None:
        super().__init__()
        self._mark = mark
        own = (
            known
            if isinstance(known, NumberOutcome)
            else NumberOutcome(column=name, unit=table.column(name).typed.unit)
        )
        self._own = own.replace(column=name)
        self.unit = line_edit("Unit of the outcome", "Optional", own.unit)
        self.side = Choice("Side of the cut-off", [("At or above", False), ("Under", True)])
        self.side.select(own.below)
        cutoff = "" if own.cutoff is None else number_text(own.cutoff).replace(".", mark)
        self.cutoff = line_edit("Clinical cut-off", "Optional", cutoff)
        for signal in (self.unit.textEdited, self.side.picked, self.cutoff.textEdited):
            signal.connect(self.changed)
        passing = row((self.side, 4), (self.cutoff, 3))
        self.setLayout(
            column(titled("Unit", self.unit), titled("Also give the chance of being", passing))
        )
        self.setEnabled(not fixed)

    def outcome(self) -> Outcome | None:
        text, unit = self.cutoff.text(), tidy(self.unit.text())
        cutoff = parse_number(text, unit, self._mark) if text.strip() else None
        return self._own.replace(unit=unit, cutoff=cutoff, below=self.side.value)


class LevelDetails(Details):
    def __init__(
        self, table: Table, name: str, known: Outcome | None, *, ordered: bool, fixed: bool
    ) -> None:
        super().__init__()
        self._name, self._ordered = name, ordered
        self._sizes = _sizes(table, outcome_column(table, name))
        self._own = own = known if isinstance(known, OrderedOutcome | UnorderedOutcome) else None
        self._fixed, present = fixed, list(self._sizes)

        def spelt(levels: Iterable[str]) -> list[str]:
            return [
                present[at] for at in (match_level(lv, present) for lv in levels) if at is not None
            ]

        self._order = list(dict.fromkeys(spelt(own.levels if own else ()) + present))
        self._left_out = set(spelt(own.left_out if own else ()))
        self.ticks: dict[str, QCheckBox] = {}
        self._rows = column(spacing=0)
        self.onward = Choice(
            "Direction",
            [
                ("Going down, levels are worse", "worse"),
                ("Going down, levels are higher", "higher"),
            ],
        )
        self.onward.select(own.onward if isinstance(own, OrderedOutcome) else "higher")
        self.onward.picked.connect(self._show)
        self.reverse = button("Reverse the order", self._reverse, "link")
        self.concern = Choice("Level of concern")
        self.concern.picked.connect(self.changed)
        self._concern = (
            next(iter(spelt([own.levels[own.concern]])), None)
            if isinstance(own, OrderedOutcome)
            else None
        )
        ordering = panel(
            column(
                row(self.reverse, STRETCH),
                self.onward,
                titled("Bands are for the chance of", self.concern),
                spacing=6,
            )
        )
        self.setLayout(column(self._rows, ordering, spacing=2))
        ordering.setHidden(fixed or not ordered)
        self._lay_out()

    def outcome(self) -> Outcome | None:
        levels, left_out = self._levels, [lv for lv in self._order if lv in self._left_out]
        if self._fixed and self._own:
            return self._own.replace(column=self._name, left_out=left_out)
        if len(levels) < 2:
            raise UserError("The outcome needs two levels or more.", "Tick some.")
        if not self._ordered:
            return UnorderedOutcome(column=self._name, levels=levels, left_out=left_out)
        concern = levels.index(self.concern.value)
        return OrderedOutcome(
            column=self._name,
            levels=levels,
            left_out=left_out,
            onward=self.onward.value,
            concern=concern,
        )

    @property
    def _levels(self) -> list[str]:
        return [level for level in self._order if level not in self._left_out]

    def _lay_out(self) -> None:
        rows, self.ticks = [], {}
        for place, level in enumerate(self._order):
            tick = self.ticks[level] = QCheckBox(
                literal(f"{shortened(level, 22)}  ({self._sizes[level]:,})")
            )
            tick.setChecked(level not in self._left_out)
            tick.setMinimumSize(60, 28)
            tick.setToolTip(tip(level))
            tick.toggled.connect(partial(self._toggle, level))
            movable = place and self._ordered and not self._fixed
            up = (
                [icon_button(f"Move {level} up", partial(self._raise, place), "arrow-up")]
                if movable
                else []
            )
            rows.append(row((tick, 1), *up))
        refill(self._rows, rows)
        self._offer_concerns()

    def _offer_concerns(self) -> None:
        levels, onward = self._levels[1:], f" or {self.onward.value}"
        options = [(level + onward * (level != levels[-1]), level) for level in levels]
        self.concern.offer(options, self.concern.value or self._concern)

    def _show(self) -> None:
        self._offer_concerns()
        self.changed.emit()

    def _toggle(self, level: str, _ticked: bool) -> None:
        self._left_out ^= {level}
        self._show()

    def _raise(self, place: int) -> None:
        self._order.insert(place - 1, self._order.pop(place))
        self._lay_out()
        self.changed.emit()

    def _reverse(self) -> None:
        self._order.reverse()
        self._lay_out()
        self.changed.emit()
