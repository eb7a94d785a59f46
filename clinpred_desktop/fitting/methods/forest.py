"""Random forests, with their settings chosen out of bag or by cross-validation."""

from functools import partial
from importlib import import_module
from threading import Thread

from clinpred_desktop.errors import Progress, unwatched
from clinpred_desktop.fitting.design import Design
from clinpred_desktop.fitting.forest_search import ForestSearch, search, usual_widths
from clinpred_desktop.fitting.growing import Rows, grow, importance
from clinpred_desktop.fitting.methods.common import tuning_folds
from clinpred_desktop.fitting.resampling import checkpoint, share_of
from clinpred_desktop.fitting.study import Estimated, Study, Tuned
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.predictors import ForestPredictor, leaf_scale, leaf_scores

PRIVATE_LEAF = 5
_TRIAL_TREES = 100  # For tuning, and for each fold of a validation.


def _load_scikit_learn() -> None:
    """It takes a second or more, so this thread stays free to hear Cancel."""
    loading = Thread(target=import_module, args=("sklearn.tree",))
    loading.start()
    while loading.is_alive():
        checkpoint()
        loading.join(0.05)


def forest(study: Study, progress: Progress) -> Estimated:
    _load_scikit_learn()
    recipe, cohort, design = study.recipe, study.cohort, study.whole
    tuning, seed = recipe.tuning, recipe.seed
    scale, floor = leaf_scale(recipe.outcome.kind), 0.5 / len(cohort)
    trial_trees = min(_TRIAL_TREES, tuning.trees)

    def rows_of(own: Design, weights: Floats) -> Rows:
        classes = 0 if cohort.numeric else recipe.outcome.score_count + 1
        return Rows(own.matrix[:, 1:], cohort.outcomes, classes, weights, cohort.patients)

    def tune(rows: Rows, watch: Progress = unwatched) -> ForestSearch:
        widths = tuning.widths or usual_widths(rows.x.shape[1])
        folds = tuning_folds(study, rows.weights) if tuning.folds else None
        return search(
            rows, widths, tuning.node_sizes, tuning.leaves, trial_trees, seed, folds, watch
        )

    def regrow(own: Design, weights: Floats, trees: int) -> Floats:
        rows = rows_of(own, weights)
        found = tune(rows)
        reusable = found.grown if trees == trial_trees else None
        grown = reusable or grow(rows, found.settings[found.best], trees, seed)
        return leaf_scores(grown.fitted, scale, floor)

    def with_same_setting(own: Design, weights: Floats) -> Floats:
        grown = grow(rows_of(own, weights), setting, trial_trees, seed)
        return leaf_scores(grown.fitted, scale, floor)

    everyone = rows_of(design, study.everyone)
    found = tune(everyone, share_of(progress, 0, 0.4))
    setting = found.settings[found.best]
    grown = grow(everyone, setting, tuning.trees, seed, share_of(progress, 0.4, 1))
    loss = "Mean squared error" if cohort.numeric else "Brier score"
    exposed = (
        f"Its smallest leaf is {setting.leaf}, so the model file could give a patient away. Use "
        f"{PRIVATE_LEAF} or more before you share it.",
    )
    return Estimated(
        ForestPredictor(
            terms=design.terms, packed=grown.trees.to_bytes(), scale=scale, floor=floor
        ),
        leaf_scores(grown.fitted, scale, floor),
        study.one_by_one(partial(regrow, trees=trial_trees)),
        tuned=Tuned(
            [
                f"{s.width} predictors a split, node size {s.node_size}, leaf {s.leaf}"
                for s in found.settings
            ],
            found.losses,
            found.errors,
            found.best,
            f"{loss}, {'cross-validated' if tuning.folds else 'out of bag'}",
        ),
        notes=exposed if setting.leaf < PRIVATE_LEAF else (),
        importance=lambda: dict(
            zip(
                design.names, importance(everyone, grown, design.groups, seed).tolist(), strict=True
            )
        ),
        refit=study.one_by_one(
            partial(regrow, trees=tuning.trees) if recipe.refits else with_same_setting
        ),
        out_of_bag=leaf_scores(grown.out_of_bag, scale, floor),
    )
