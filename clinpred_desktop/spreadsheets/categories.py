"""Reading a column of levels, where several spellings may be one level."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from clinpred_desktop.scoring.inputs import MOST_LEVELS
from clinpred_desktop.spreadsheets.grid import UNCALCULATED, batches
from clinpred_desktop.spreadsheets.kinds import is_blank, scale_order
from clinpred_desktop.spreadsheets.numbers import stray_doubts
from clinpred_desktop.spreadsheets.reading import MISSING
from clinpred_desktop.spreadsheets.typed import AS_MISSING, Choice, Doubt, Raw, Typed
from clinpred_desktop.values import UNKNOWN, level_key, match_level, tidy, yes_or_no
from clinpred_desktop.wording import quoted


def read_levels(raw: Raw) -> Typed:
    raw = replace(raw, cells=raw.cells.as_texts())
    cells = raw.cells
    spelt: dict[int, str] = {}
    formulas = []
    for code in cells.counts:
        text, reply = tidy(cells.texts[code]), raw.reply(code)
        if reply is None and text == UNCALCULATED:
            formulas.append(code)
        else:
            spelt[code] = reply if reply is not None else MISSING if is_blank(text) else text

    named = _level_names(spelt, cells.counts, raw.order)
    levels = _in_order(set(named.values()), raw.order)
    position_of = {level: position for position, level in enumerate(levels)}
    positions = np.full(len(cells.texts), np.nan)
    for code, level in named.items():
        positions[code] = position_of[level]
    changed = {c: named.get(c, MISSING) for c in spelt if named.get(c) != tidy(cells.texts[c])}
    typed = Typed(positions[cells.codes], levels, changes=raw.changes(changed))
    typed.doubts = stray_doubts(raw, formulas, "a level") + _level_doubts(raw, typed)
    return typed


def read_texts(raw: Raw) -> Typed:
    """Identifiers and free text. `007` and `7` stay apart."""
    cells = raw.cells.as_texts()
    texts: list[str] = []
    used: list[int] = []
    hashes = [np.empty(0, dtype=np.int64)]
    for batch in batches(len(cells.tally[0])):
        codes = cells.tally[0][batch].tolist()
        some = list(map(str.strip, map(cells.texts.__getitem__, codes)))
        # Telling a blank is slow, and none is long or ends in a digit.
        if blanks := {t for t in some if not t[-1:].isdigit() and len(t) <= 12 and is_blank(t)}:
            codes = [code for code, text in zip(codes, some, strict=True) if text not in blanks]
            some = [text for text in some if text not in blanks]
        texts += some
        used += codes
        hashes.append(np.fromiter(map(hash, map(str.lower, some)), np.int64, len(some)))
    positions = np.full(len(cells.texts), np.nan)
    if np.diff(np.sort(np.concatenate(hashes))).all():  # All differ, so none need be looked up.
        positions[used] = np.arange(len(used))
        return Typed(positions[cells.codes], texts)
    position_of: dict[str, int] = {}
    levels: list[str] = []
    for code, text in zip(used, texts, strict=True):
        positions[code] = position_of.setdefault(text.lower(), len(levels))
        if len(position_of) > len(levels):
            levels.append(text)
    return Typed(positions[cells.codes], levels)


def _level_names(
    spelt: dict[int, str], counts: dict[int, int], known: Sequence[str]
) -> dict[int, str]:
    """Each level is known by its commonest spelling."""
    spellings: dict[str, Counter[str]] = {}
    for code, text in spelt.items():
        if text:
            key = level_key(text)
            whole_number = re.fullmatch(r"-?\d+", key)
            spellings.setdefault(key, Counter())[key if whole_number else text] += counts[code]
    names = {key: min(seen, key=lambda s: (-seen[s], s)) for key, seen in spellings.items()}
    meanings = {key: yes_or_no(key) for key in names}
    words = {key: meaning for key, meaning in meanings.items() if not key.isdigit()}
    # N may be "normal" or "north" unless there is a Y, and 1 is "yes" only where there is no 2.
    if any(yes_or_no(level) is None for level in known) and names.keys() <= set(
        map(level_key, known)
    ):
        words = {}
    elif None not in meanings.values() and words:
        words = meanings
    elif not {True, False} <= set(words.values()):
        words = {}
    names |= {
        key: "Yes" if meaning else "No" for key, meaning in words.items() if meaning is not None
    }
    return {code: names[level_key(text)] for code, text in spelt.items() if text}


def _in_order(levels: set[str], given: Sequence[str]) -> list[str]:
    """The first level is the reference."""
    usual = scale_order({level_key(level) for level in levels}) or ["no", "yes"]
    place = {key: index for index, key in reversed(list(enumerate(map(level_key, given or usual))))}

    def rank(level: str) -> tuple[object, ...]:
        key = level_key(level)
        number = re.search(r"-?\d+(\.\d+)?", key)
        stem = key[: number.start()].strip("<>≤≥= ") if number else key
        side = (key[0] in ">≥") - (key[0] in "<≤")
        return place.get(key, len(place)), stem, float(number[0]) if number else 0, side, key

    return sorted(levels, key=rank)


def _level_doubts(raw: Raw, typed: Typed) -> list[Doubt]:
    if len(typed.levels) > MOST_LEVELS:
        return []
    known = typed.values[typed.values == typed.values].astype(int)
    sizes = dict(zip(typed.levels, np.bincount(known).tolist(), strict=True))
    doubts = []
    for position, level in enumerate(typed.levels):
        key = level_key(level)
        if (
            key in raw.answers
            or match_level(level, [*raw.order, *raw.answers.values()]) is not None
        ):
            continue
        twins = [other for other in sizes if _misspells(level, other, sizes)]
        if key in UNKNOWN or key in ("99", "999", "-9", "-99") or (key == "-" and "+" not in sizes):
            finding, choice = "may mean that nothing was recorded", AS_MISSING
        elif len(twins) == 1:
            finding = f"may be the same as {quoted(twins[0])}"
            choice = Choice(f"It is {quoted(twins[0])}", twins[0])
        else:
            continue
        rows = np.flatnonzero(typed.values == position)
        keep = Choice("It is a level of its own", level)
        doubts.append(
            raw.doubt(level, f"{quoted(level)} in {{rows}} {finding}.", rows, choice, keep)
        )
    return doubts


def _misspells(level: str, other: str, sizes: dict[str, int]) -> bool:
    """M beside Male, or a rare Sevre beside a common Severe."""
    a, b = level_key(level), level_key(other)
    if a == b or not (a.isalpha() and b.isalpha()):
        return False
    # Stage IIIa is no slip for III, nor is hypotension for hypertension.
    if re.fullmatch("[ivx]+[a-d]?", b) or {a[:4], b[:4]} == {"hypo", "hype"}:
        return False
    if len(a) == 1:
        return len(b) > 3 and b.startswith(a) and b != "other"
    rare = 5 * sizes[level] <= sizes[other]
    return rare and len(a) > 3 and a[0] == b[0] and SequenceMatcher(None, a, b).ratio() >= 0.8
