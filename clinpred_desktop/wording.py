"""Small pieces of English that messages share."""

from collections.abc import Sequence
from datetime import datetime


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listed(items: Sequence[object], joiner: str = "and", most: int = 8) -> str:
    """`a, b and c`, cut short after `most` items."""
    texts = [str(item) for item in items[:most]]
    if len(items) > most:
        texts.append(f"{len(items) - most:,} more")
    return f"{', '.join(texts[:-1])} {joiner} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def rows_named(numbers: Sequence[int], most: int = 8) -> str:
    return f"{'row' if len(numbers) == 1 else 'rows'} {listed(numbers, most=most)}"


def quoted(text: str) -> str:
    return f"“{text if len(text) <= 60 else text[:57] + '…'}”"


def shortened(name: str, most: int) -> str:
    """From the middle, because long names often differ only at their ends."""
    half = most // 2
    return name if len(name) <= most else f"{name[:half]}…{name[1 - half :]}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def local_time(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"
