"""Questions about cells that may be a model's levels under other names."""

from collections.abc import Collection
from difflib import get_close_matches

import numpy as np

from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.inputs import CategoryInput
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.typed import AS_MISSING, Choice, Doubt
from clinpred_desktop.values import level_key, match_level, tidy, yes_or_no
from clinpred_desktop.wording import quoted

_MOST_ASKED = 30  # With more spellings than this, it is the wrong column.
_SEXES = {"man": "male", "men": "male", "woman": "female", "women": "female", "w": "female"}


def level_doubts(item: CategoryInput, column: Column, values: Floats) -> list[Doubt]:
    """`values` are the positions among the input's levels, of the cells that spell one."""
    cells, read = column.raw.cells.as_texts(), ~np.isnan(column.values)
    codes = np.unique(cells.codes[read]).tolist()
    if column.sources or len(codes) > _MOST_ASKED:
        return []
    spellings = {level_key(cells.texts[code]): tidy(cells.texts[code]) for code in codes}
    # Beside a 2 and no 0, nothing says that 1 is "yes".
    from_one = "2" in spellings and "0" not in spellings and "1" not in map(level_key, item.levels)
    all_found = len(np.unique(values[~np.isnan(values)])) == len(item.levels)
    doubts = []
    for key, text in spellings.items():
        own = [code for code in codes if level_key(cells.texts[code]) == key]
        rows = np.flatnonzero(np.isin(cells.codes, own) & read)
        unsure = key == "1" and from_one
        if key in column.raw.answers or not (unsure or np.isnan(values[rows]).any()):
            continue
        likely = _likely(key, item, column, spellings.keys())
        if unsure or likely or not all_found:  # Otherwise it is plainly a level of its own.
            doubts.append(_doubt(item, column, text, rows, likely))
    return doubts


def _doubt(item: CategoryInput, column: Column, text: str, rows: Ints, likely: str) -> Doubt:
    levels = sorted(item.levels, key=lambda level: level_key(level) != likely)
    choices = [Choice(f"It is {quoted(level)}", level) for level in levels]
    if match_level(text, item.levels) is None:
        choices.append(Choice("None of these: leave those rows out", text))
    finding = f"what is {quoted(text)}, in {{rows}}, as the model's {item.label}?"
    return column.raw.doubt(text, finding, rows, *choices, AS_MISSING)


def _likely(key: str, item: CategoryInput, column: Column, present: Collection[str]) -> str:
    """The key of the level that it most likely stands for. It only orders the choices."""
    levels = [level_key(level) for level in item.levels]
    begun = [level for level in levels if level.startswith(_SEXES.get(key, key))]
    if len(begun) == 1 and not key.isdigit():
        return begun[0]
    meaning = False if key == "2" and "0" not in present else yes_or_no(key)
    if len(levels) == 2 and len(present) <= 2 and meaning is not None:
        # A column called "female" counts women; most other codings give men the 1.
        counted = [level for level in (level_key(column.label), "male", "yes") if level in levels]
        if counted:
            return levels[levels.index(counted[0]) ^ (not meaning)]
    if len(present) == len(levels) and all(code.isdecimal() for code in present):
        return levels[sorted(present, key=int).index(key)]
    return next(iter(get_close_matches(key, levels, 1, 0.8)), "")
