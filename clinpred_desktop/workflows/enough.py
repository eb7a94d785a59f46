"""Whether there are enough data: to build a model, or to validate one."""

from dataclasses import dataclass, replace

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.evaluation import precision
from clinpred_desktop.fitting import sample_size
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.sample_size import Criterion
from clinpred_desktop.fitting.study import Study
from clinpred_desktop.fitting.validation import parameter_count
from clinpred_desktop.reports.measures import measure
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import BinaryOutcome, NumberOutcome, Outcome, SurvivalOutcome
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import count, listed
from clinpred_desktop.workflows.preparing import Prepared

# Riley et al. (2020) advise this share of the greatest possible R², where nothing is known.
_USUAL_SHARE = 0.15


@dataclass(frozen=True)
class Enough:
    rows: int
    parameters: int
    criteria: list[Criterion]
    bearable: int
    assumption: str

    @property
    def needed(self) -> int:
        return max(criterion.size for criterion in self.criteria)

    @property
    def met(self) -> bool:
        return self.rows >= self.needed

    @property
    def text(self) -> str:
        need = (
            f"For {count(self.parameters, 'parameter')}, Riley's minimum is "
            f"{self.needed:,} patients"
        )
        if self.met:
            return f"{need}. These {self.rows:,} can bear up to {self.bearable:,}."
        if not self.bearable:
            return f"{need}. These {self.rows:,} are too few for any model to be precise."
        return f"{need}. These {self.rows:,} can bear {count(self.bearable, 'parameter')}."


def expectation_name(outcome: Outcome) -> str:
    """What a user can say of how good the model will be."""
    return {"number": "R²", "survival": "Nagelkerke R²"}.get(outcome.kind, "AUC")


def enough_to_build(prepared: Prepared, expected: float | None = None) -> Enough:
    """`expected` is of the measure that `expectation_name` gives."""
    study = Study(prepared.recipe, prepared.cohort)
    cohort, outcome, parameters = study.cohort, study.recipe.outcome, max(1, parameter_count(study))
    share, values = _USUAL_SHARE if expected is None else expected, cohort.outcomes
    assumption = f"It takes the model to explain {share:.0%} of what could be explained."
    setting: sample_size.Setting
    if isinstance(outcome, NumberOutcome):
        setting = sample_size.Continuous(float(values.mean()), float(values.std(ddof=1)), share)
    elif isinstance(outcome, SurvivalOutcome):
        assert cohort.times is not None
        follow_up = float(cohort.times.mean())
        setting = sample_size.Survival(values.mean() / follow_up, outcome.horizons[0], follow_up, 0)
        setting = replace(setting, r_squared=share * setting.most_r_squared)
    else:
        rate = _rate(outcome, cohort)
        setting = sample_size.Binary(rate, share * sample_size.Binary(rate, 0).most_r_squared)
        if expected is not None:
            setting = sample_size.Binary.with_auc(rate, expected)
            assumption = f"It takes the model to have an AUC of {number_text(expected)}."
        if not isinstance(outcome, BinaryOutcome):
            split = outcome.names[outcome.lead] if outcome.kind == "ordered" else "the rarest level"
            assumption += f" The criteria are for a yes/no outcome: here, {split} against the rest."
    rows = cohort.unit_count
    return Enough(
        rows,
        parameters,
        setting.sizes(parameters),
        sample_size.most_parameters(setting, rows),
        assumption,
    )


def _rate(outcome: Outcome, cohort: Cohort) -> float:
    if isinstance(outcome, SurvivalOutcome) and cohort.times is not None:
        return cohort.follow_up.risk_by(outcome.horizons[0]).estimate or 0.0
    shares = np.bincount(cohort.outcomes) / len(cohort)
    return float(
        shares[shares > 0].min()
        if outcome.kind == "unordered"
        else shares[outcome.lead + 1 :].sum()
    )


def precision_text(model: Model, cohort: Cohort) -> str:
    """How precise a validation on these rows can be, if the model does as well as it did."""
    outcome, rows = model.outcome, cohort.unit_count
    known = model.provenance.performance.measures.get("r_squared" if cohort.numeric else "auc")
    expected = known.estimate if known and known.estimate else 0.3 if cohort.numeric else 0.75
    more = ""
    try:
        if cohort.numeric:
            widths = precision.expected_number_widths(rows, expected)
        else:
            rate = _rate(outcome, cohort)
            if isinstance(outcome, SurvivalOutcome) and cohort.times is not None:
                # Those censored early say next to nothing.
                known_by = cohort.follow_up.events_by(
                    outcome.horizons[0]
                ) + cohort.follow_up.at_risk(outcome.horizons[0])
                rows = min(rows, known_by)
            widths, needed = (
                precision.expected_widths(rows, rate, expected),
                precision.rows_needed(rate, expected),
            )
            more = f" A precise validation would take about {needed:,} patients." * (needed > rows)
    except UserError:  # As for a model with no predictors, which has no slope to find.
        return ""
    margins = [
        f"{measure('binary', key).name} to about ± {width:.2f}" for key, width in widths.items()
    ]
    return f"These rows can give {listed(margins)}.{more}"
