"""Round numbers for an axis."""

import math


def round_step(span: float, most_steps: int) -> float:
    """The smallest 1, 2 or 5 times a power of ten that covers `span` in `most_steps`."""
    power = 10.0 ** math.floor(math.log10(span / most_steps))
    return next(m * power for m in (1, 2, 5, 10) if span / (m * power) <= most_steps)


def round_ticks(low: float, high: float, most_steps: int) -> list[float]:
    """Those from `low` to `high`."""
    step = round_step(high - low or 1, most_steps)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [float(f"{step * multiple:.12g}") for multiple in multiples]


def round_ends(low: float, high: float, most_steps: int = 6) -> tuple[float, float]:
    """Ends that take in `low` and `high`."""
    step = round_step(high - low or abs(high) or 1, most_steps)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return float(f"{step * first:.12g}"), float(f"{step * max(last, first + 1):.12g}")
