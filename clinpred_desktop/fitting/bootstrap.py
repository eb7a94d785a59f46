"""Bootstrap optimism: how much better a refit looks on its own resample than on all the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.calibration import Curve
from clinpred_desktop.evaluation.resamples import differences, means, points_of
from clinpred_desktop.fitting import binary_optimism
from clinpred_desktop.fitting.methods.registry import method_of
from clinpred_desktop.fitting.out_of_fold import moved_to
from clinpred_desktop.fitting.recipe import REFITS
from clinpred_desktop.fitting.resampling import checkpoint, draw_resamples, run_batches
from clinpred_desktop.fitting.study import Estimated, Study
from clinpred_desktop.scoring.arrays import Floats, Ints
from clinpred_desktop.scoring.estimate import Estimate


@dataclass(frozen=True)
class Corrected:
    measures: dict[str, Estimate]
    apparent: dict[str, Estimate]
    curve: Curve | None
    failed: int
    refits: Floats | None


@dataclass(frozen=True)
class _Batch:
    optimism: list[dict[str, float]]
    bins: Floats | None
    refits: Floats


def correct(
    study: Study,
    estimated: Estimated,
    count: int,
    watched: Ints | None,
    progress: Progress = unwatched,
) -> Corrected:
    """It also keeps the `watched` rows' scores from as many refits as stability needs."""
    size = method_of(study.recipe).batch(study)
    wanted = 0 if watched is None else study.recipe.refits or REFITS

    def work(start: int) -> _Batch:
        random = np.random.default_rng([study.recipe.seed, 1, start])
        weights = draw_resamples(study.cohort, min(size, count - start), random)
        return _replayed(study, estimated, weights, watched if start < wanted else None)

    batches = run_batches(work, range(0, count, size), progress)
    found = _corrected(study, estimated, batches, count)
    if not 0 < wanted <= count:
        return found
    return replace(found, refits=np.concatenate([b.refits for b in batches if b.refits.size]))


def correct_by(study: Study, estimated: Estimated, weights: Floats) -> Corrected:
    """On resamples that are given."""
    return _corrected(study, estimated, [_replayed(study, estimated, weights, None)], len(weights))


def _replayed(study: Study, estimated: Estimated, weights: Floats, watched: Ints | None) -> _Batch:
    scores = estimated.replay(weights)
    usable = np.isfinite(scores[:, 0]).all(axis=1)
    if not usable.all():
        scores, weights = scores[usable], weights[usable]
    refits = scores[:, :0] if watched is None else scores[:, watched]
    recipe = study.recipe
    if recipe.outcome.kind == "binary" and recipe.base_rate is None and method_of(recipe).plain:
        events, shrunk = study.cohort.outcomes, "firth" in (recipe.method, estimated.method)
        each, bins = binary_optimism.optimism(events, weights, scores[..., 0], shrunk=shrunk)
        return _Batch(each, bins, refits)
    each = []
    for own, drawn in zip(scores, weights, strict=True):
        checkpoint()
        each.append(study.sample(own).optimism(drawn))
    return _Batch(each, None, refits)


def _corrected(
    study: Study, estimated: Estimated, batches: Sequence[_Batch], count: int
) -> Corrected:
    each = [one for batch in batches for one in batch.optimism]
    if not each:
        raise UserError("No resample could be fitted.", "Use more patients, or cross-validation.")
    sample = study.sample(estimated.scores)
    apparent, curve = sample.measures(), None
    measures = moved_to(apparent, differences(points_of(apparent), means(each)))
    if isinstance(sample, BinarySample) and batches[0].bins is not None:
        bins = np.sum([batch.bins for batch in batches if batch.bins is not None], axis=0)
        curve = sample.smooth.less(binary_optimism.curve_optimism(bins, sample.smooth.risks))
        measures["ici"] = curve.ici
    return Corrected(measures, apparent, curve, count - len(each), None)
