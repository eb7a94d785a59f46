"""A cohort's outcomes beside some predictions, as the kind of sample that suits them."""

from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.levels import LevelSample
from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.performance import Part, Predictions
from clinpred_desktop.evaluation.survival import SurvivalSample
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.outcomes import BinaryOutcome, NumberOutcome, Outcome, SurvivalOutcome


def sample_of(
    outcome: Outcome, cohort: Cohort, figures: Floats, base_rate: float | None = None
) -> Predictions:
    """`figures` has a column for each of the outcome's readings."""
    if isinstance(outcome, BinaryOutcome):
        return BinarySample(cohort.outcomes, figures[:, 0], cohort.patients, base_rate)
    if isinstance(outcome, NumberOutcome):
        return NumberSample(cohort.outcomes, figures[:, 0], cohort.patients)
    if isinstance(outcome, SurvivalOutcome):
        return SurvivalSample(cohort.follow_up, outcome.horizons[0], figures[:, 0], cohort.patients)
    return LevelSample(cohort.outcomes, figures, outcome.kind == "ordered", cohort.patients)


def later_horizons(outcome: Outcome, cohort: Cohort, figures: Floats) -> tuple[Part, ...]:
    if not isinstance(outcome, SurvivalOutcome):
        return ()
    return tuple(
        Part(
            outcome.names[index],
            len(cohort),
            SurvivalSample(
                cohort.follow_up, horizon, figures[:, index], cohort.patients
            ).measures(),
        )
        for index, horizon in enumerate(outcome.horizons)
        if index and cohort.follow_up.at_risk(horizon) and cohort.follow_up.events_by(horizon)
    )
