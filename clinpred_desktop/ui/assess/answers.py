"""One patient's answers, which follow them from model to model. No number leaves its unit."""

from collections.abc import Mapping
from dataclasses import dataclass

from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.units import split_unit
from clinpred_desktop.values import UNKNOWN as UNKNOWN_WORDS
from clinpred_desktop.values import fold, match_level

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Answer:
    text: str = ""
    chosen: str | None = ""  # The unit beside the field. None until one has been chosen.

    @property
    def unit(self) -> str | None:
        """One that is typed comes before the one that is chosen."""
        return split_unit(self.text)[1] or self.chosen

    @property
    def is_unknown(self) -> bool:
        return fold(self.text) in UNKNOWN_WORDS

    def in_full(self, item: Input) -> str:
        has_choice = isinstance(item, NumberInput) and item.other_units
        if has_choice and self.chosen and not (split_unit(self.text)[1] or self.is_unknown):
            return f"{self.text} {self.chosen}"
        return self.text


def blank_answer(item: Input, remembered: Mapping[str, str]) -> Answer:
    """The model's own unit is offered only where a value in another would be noticed."""
    if isinstance(item, CategoryInput):
        return Answer()
    last = None if item.unit_required else item.unit_named(remembered.get(fold(item.label), ""))
    return Answer(chosen=last.name if last else None if item.confusable else item.unit)


class Answers:
    def __init__(self) -> None:
        self._given: dict[tuple[bool, str, str], Answer] = {}

    def __bool__(self) -> bool:
        return any(answer.text for answer in self._given.values())

    def keep(self, model: Model, item: Input, answer: Answer) -> None:
        self._given[_key(model, item)] = answer

    def find(self, model: Model, item: Input, blank: Answer) -> Answer:
        """What was given under the same label, if this input has that level or takes that unit."""
        key = _key(model, item)
        answer = self._given.get(key)
        if answer is None or [_key(model, other) for other in model.inputs].count(key) > 1:
            return blank
        if isinstance(item, CategoryInput):
            position = match_level(answer.text, item.levels)
            if position is not None:
                return Answer(item.levels[position])
            return answer if answer.text == UNKNOWN else blank
        if answer.is_unknown:
            return Answer(answer.text, blank.chosen)
        if answer.unit is None:
            return answer if blank.chosen is None else blank
        if unit := item.unit_named(answer.unit):
            return Answer(answer.text, unit.name)
        return answer if not (answer.unit or item.unit) else blank


def _key(model: Model, item: Input) -> tuple[bool, str, str]:
    return model.example, fold(item.label), item.kind  # Practice stays apart.
