"""In a case-control sample, the share of rows with the event is set by design and says nothing."""

from dataclasses import replace

from clinpred_desktop.fitting.study import Estimated, Replay, Study
from clinpred_desktop.scoring.arrays import Floats, logit, safe_logit


def case_control(study: Study, estimated: Estimated) -> Estimated:
    events = study.cohort.outcomes

    def at_one_rate(replay: Replay) -> Replay:
        def shifted(weights: Floats) -> Floats:
            drift = safe_logit(weights @ events / weights.sum(axis=1)) - logit(events.mean())
            return replay(weights) - drift[:, None, None]

        return shifted

    covariance = estimated.covariance
    if covariance is not None:
        # So the intercept is surer than the likelihood says (Scott and Wild, 1986).
        covariance = covariance.copy()
        covariance[0, 0] -= 1 / events.sum() + 1 / (~events).sum()
    return replace(
        estimated,
        replay=at_one_rate(estimated.replay),
        refit=estimated.refit and at_one_rate(estimated.refit),
        covariance=covariance,
    )
