"""Where a spline's knots go, by the conventions of R's rms."""

import numpy as np

from clinpred_desktop.scoring.arrays import Floats

_CROWDED = 0.05


def place_knots(values: Floats, wanted: int) -> tuple[float, ...]:
    """Equal knots merge, so there may be fewer than `wanted`, and none if fewer than three."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= wanted + 2:
        return _merged(distinct[1:-1].tolist())
    crowded = counts / len(values) >= _CROWDED
    # A pile of rows at one end, such as zeros, would draw several knots to the same value.
    pin_low, pin_high = crowded[[0, -1]] & ~crowded[1:-1].any()
    pinned = [distinct[1]] * int(pin_low) + [distinct[-2]] * int(pin_high)
    rest = np.sort(values)
    rest = rest[rest > distinct[1]] if pin_low else rest
    rest = rest[rest < distinct[-2]] if pin_high else rest
    tail = 0.1 if wanted == 3 else 0.05 if wanted < 7 else 0.025
    free = wanted - len(pinned)
    knots = np.quantile(rest, np.linspace(0.5 if free < 3 else tail, 1 - tail, free))
    if 5 <= len(rest) < 100:
        knots[0] = knots[0] if pin_low else rest[4]
        knots[-1] = knots[-1] if pin_high else rest[-5]
    return _merged([*pinned, *knots])


def _merged(knots: list[float]) -> tuple[float, ...]:
    distinct = sorted({float(knot) for knot in knots})
    return tuple(distinct) if len(distinct) >= 3 else ()
