"""A raw score or marker beside yes/no outcomes. It can rank patients, but it is not a risk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from clinpred_desktop.evaluation import thresholds
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.discrimination import Roc
from clinpred_desktop.values import number_text

_MOST_CUTS, _MOST_BANDS = 40, 7


@dataclass(frozen=True)
class Marker:
    # Its "risks" are the values times `sign`, so that higher always points to the event.
    sample: BinarySample
    sign: int
    cuts: Sequence[float] = ()  # The user's own, as the sheet has them.

    @property
    def rule(self) -> str:
        return "or more" if self.sign > 0 else "or less"

    @property
    def youden(self) -> float:
        roc = Roc.of(self.sample)
        return self.sign * float(roc.cuts[roc.youden])

    def at_cuts(self, *, spread: bool) -> list[thresholds.AtThreshold]:
        """At the user's own cuts, and with `spread` at others across its range."""
        cuts = {self.sign * cut for cut in self.cuts}
        if spread:
            cuts |= {*self._spread(_MOST_CUTS, _MOST_CUTS), self.sign * self.youden}
        rows = thresholds.at_thresholds(self.sample, sorted(cuts))
        return [replace(row, threshold=self.sign * row.threshold + 0.0) for row in rows]

    def bands(self) -> dict[str, thresholds.InBand]:
        """Between the user's cuts; or else each value, where there are few; or else quarters."""
        cuts = sorted({self.sign * cut for cut in self.cuts}) or self._spread(_MOST_BANDS, 4)
        edges = [number_text(self.sign * cut, 8) for cut in cuts]
        short = "under" if self.sign > 0 else "over"
        names = ["Everyone"]
        if edges:
            between = (f"{start} to {short} {end}" for start, end in pairwise(edges))
            names = [f"{short.title()} {edges[0]}", *between, f"{edges[-1]} {self.rule}"]
        return dict(zip(names, thresholds.in_bands(self.sample, cuts), strict=False))

    def _spread(self, most: int, parts: int) -> list[float]:
        values = self.sample.risks
        cuts = np.unique(values)
        if len(cuts) > most:
            cuts = np.unique(np.quantile(values, np.arange(parts) / parts, method="higher"))
        return [float(cut) for cut in cuts[1:]]
