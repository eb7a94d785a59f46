"""The smooth calibration curve: R's lowess with span 2/3 and no robustness steps."""

import numpy as np

from clinpred_desktop.evaluation.sample import Sample
from clinpred_desktop.scoring.arrays import Floats, Ints

_SPAN = 2 / 3
_BINS = 1000
_RESAMPLES = 400


def bin_of(risks: Floats) -> Ints:
    """Bins narrow enough not to move the curve, so that its cost does not grow with the rows."""
    lowest, width = risks.min(), np.ptp(risks) or 1.0
    # The square root gives more bins to low risks, where a rare outcome's rows crowd.
    return (np.sqrt((risks - lowest) / width) * _BINS).astype(np.intp)


class Smoother:
    """Local straight lines at `grid`, through bins that hold `counts` rows at `centres`."""

    def __init__(self, centres: Floats, counts: Floats, grid: Floats) -> None:
        self._offsets = centres - grid[:, None]
        distance = np.abs(self._offsets)
        nearest = distance.argsort(axis=1)
        neighbours = max(2, int(_SPAN * counts.sum() + 1e-7))
        last = (counts[nearest].cumsum(axis=1) >= neighbours).argmax(axis=1)
        reach = np.take_along_axis(distance, nearest, 1)[np.arange(len(grid)), last][:, None]
        # A hair more, so that bins tied at the very edge count when nothing is nearer.
        self._kernel = (1 - (distance / (reach * (1 + 1e-9) + 1e-300)).clip(max=1) ** 3) ** 3
        self._flat = (0.001 * np.ptp(centres) + 1e-9) ** 2  # Or rounding would invent a slope.

    def curve(self, counts: Floats, totals: Floats) -> Floats:
        """The smoothed mean of a quantity, from each bin's total. Rows are separate samples."""
        kernel, moment = self._kernel.T, (self._kernel * self._offsets).T
        with np.errstate(divide="ignore", invalid="ignore"):
            weight = counts @ kernel
            offset, level = counts @ moment / weight, totals @ kernel / weight
            variance = counts @ (moment * self._offsets.T) / weight - offset**2
            slope = (totals @ moment / weight - offset * level) / variance
            return level - np.where(variance > self._flat, slope, 0) * offset


def smooth_mean(risks: Floats, counts: Floats, totals: Floats, grid: Floats) -> Floats:
    """The curve through bins, some of which may be empty. `risks` is each bin's sum of them."""
    held = counts > 0
    smoother = Smoother(risks[held] / counts[held], counts[held], grid)
    return smoother.curve(counts[held], totals[held])


def resampled_bins(sample: Sample, bins: Ints) -> tuple[Floats, Floats]:
    """Each bin's rows and events in a Poisson bootstrap, of patients where rows repeat."""
    random, width = np.random.default_rng(0), int(bins.max()) + 1
    cells = bins + width * ~sample.events  # The events' bins, and then the others'.
    if sample.patients is None:
        counts = np.bincount(cells, minlength=2 * width)
        drawn = random.poisson(counts, (_RESAMPLES, 2 * width)).astype(float)
    else:
        drawn = np.empty((_RESAMPLES, 2 * width))
        for resample in drawn:
            weights = random.poisson(1, sample.patients.max() + 1)[sample.patients]
            resample[:] = np.bincount(cells, weights, 2 * width)
    events, others = drawn[:, :width], drawn[:, width:]
    if sample.base_rate is not None:  # Every resample stands for the same population.
        for part, share in ((events, sample.rate), (others, 1 - sample.rate)):
            part *= share * len(sample) / part.sum(axis=1, keepdims=True).clip(min=1)
    return events + others + 1e-12, events
