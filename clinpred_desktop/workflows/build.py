"""From prepared rows to a model and its report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation.breakdown import Breakdown
from clinpred_desktop.evaluation.performance import Evaluation
from clinpred_desktop.fitting.comparison import Comparison, Entry
from clinpred_desktop.fitting.fit import Fit, fit, stored
from clinpred_desktop.fitting.methods.registry import method_of
from clinpred_desktop.fitting.recipe import Recipe
from clinpred_desktop.fitting.study import Estimated
from clinpred_desktop.fitting.validation import Validated
from clinpred_desktop.reports.comparison import comparison_section, usual_threshold
from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.model_report import build_report
from clinpred_desktop.reports.sections.checks import fit_sections
from clinpred_desktop.reports.sections.participants import participants_section
from clinpred_desktop.reports.sections.subgroups import with_subgroups
from clinpred_desktop.scoring.model import MOST_BANDS, Model
from clinpred_desktop.scoring.outcomes import (
    BinaryOutcome,
    Outcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.values import fold, match_level, tidy
from clinpred_desktop.wording import capitalised, listed
from clinpred_desktop.workflows.preparing import Prepared
from clinpred_desktop.workflows.subgroups import NOT_ASKED, Asked, Judged, break_down


@dataclass(frozen=True)
class Built:
    model: Model
    fitted: Fit
    prepared: Prepared
    comparison: Comparison | None = None  # From which its method was chosen.
    test: Evaluation | None = None
    asked: Asked = NOT_ASKED

    @property
    def judged(self) -> Judged:
        prepared = self.prepared
        positions = (
            prepared.test_positions if self.test else prepared.positions[self.fitted.judged_rows]
        )
        return Judged(self.evaluation, prepared.table, positions, self.model.outcome, self.model)

    @cached_property
    def subgroups(self) -> Breakdown | None:
        """Slow enough to want a worker."""
        return break_down(self.judged, self.asked)

    @property
    def evaluation(self) -> Evaluation:
        """The best evidence that there is."""
        return self.test or self.fitted.evaluation

    @property
    def warnings(self) -> list[str]:
        findings = [finding.text for finding in self.prepared.findings]
        return [*self.model.provenance.notes, *findings, *self.evaluation.warnings]

    def finished(self, name: str, bands: Sequence[Band]) -> "Built":
        if not 0 < len(tidy(name)) <= 200:
            raise UserError("The model needs a name.", "Type one of up to 200 characters.")
        bands = checked_bands(bands, self.model.outcome)
        return replace(self, model=self.model.replace(name=tidy(name), bands=bands))

    def report(self, status: Status) -> Report:
        further = fit_sections(self.model, self.fitted)
        if self.comparison:
            threshold = (
                next(iter(self.model.thresholds), None)
                if usual_threshold(self.comparison)
                else None
            )
            further.insert(0, comparison_section(self.comparison, threshold))
        data, cohort, model = self.prepared.data, self.prepared.cohort, self.model
        cases = {item.name: cohort.cases[item.name] for item in model.inputs}
        further.append(participants_section(data, model.outcome, cohort, model.inputs, cases))
        report = build_report(model, status, self.evaluation, data, self.warnings, further=further)
        return with_subgroups(report, self.subgroups)


def checked_bands(bands: Sequence[Band], outcome: Outcome) -> tuple[Band, ...]:
    if isinstance(outcome, UnorderedOutcome):
        actions = {match_level(band.name, outcome.levels): band.action for band in bands}
        if None in actions:
            raise UserError(
                "Each band of this outcome is a level.", f"Name them {listed(outcome.levels)}."
            )
        return tuple(
            Band(name=level, action=actions.get(at, "")) for at, level in enumerate(outcome.levels)
        )
    ordered = tuple(sorted(bands, key=lambda band: -math.inf if band.start is None else band.start))
    if len({band.start for band in ordered}) < len(ordered):
        raise UserError("Two bands start at the same place.", "Change or remove one of them.")
    if len({fold(band.name) for band in ordered}) < len(ordered):
        raise UserError("Two bands have the same name.", "Rename one of them.")
    if not 0 < len(ordered) <= MOST_BANDS or ordered[0].start is not None:
        start = "have no start" if outcome.kind == "number" else "start at 0%"
        raise UserError(
            f"The lowest band must {start}.", f"Give one that does, and up to {MOST_BANDS} in all."
        )
    return ordered


def build(
    prepared: Prepared, progress: Progress = unwatched, comparison: Comparison | None = None
) -> Built:
    # A predictor that gives the outcome away must be known to whoever later uses the model.
    serious = [finding.text for finding in prepared.findings if finding.serious]
    recipe = prepared.recipe
    try:
        fitted = fit(
            recipe, prepared.cohort, prepared.data.source, progress, _done_in(comparison, prepared)
        )
    except UserError as error:
        # It may also be why nothing could be fitted.
        raise UserError(error.cause, " ".join([error.remedy, *serious]).strip()) from None
    model, origin = fitted.model, fitted.model.provenance
    provenance = origin.replace(
        recipe=stored(recipe.replace(method=method_of(recipe).name)),
        reading=prepared.reading.model_dump(mode="json"),
        # Of the whole sheet, so that validating on it later is seen to be apparent.
        data_fingerprint=prepared.fingerprint_for(model),
        notes=(*serious, *origin.notes, *_choice_notes(comparison, recipe)),
    )
    model = model.replace(provenance=provenance, example=prepared.example is not None)
    rest = replace(prepared, findings=[f for f in prepared.findings if not f.serious])
    return Built(model, fitted, rest, comparison)


def _done_in(
    comparison: Comparison | None, prepared: Prepared
) -> tuple[Estimated, Validated] | None:
    """A tuned method's validation would be the very one that the comparison made."""
    recipe = prepared.recipe
    if comparison is None or not method_of(recipe).tuned or recipe.validation.scheme == "bootstrap":
        return None
    if comparison.cohort.fingerprint != prepared.cohort.fingerprint:
        return None
    entry = next(
        (e for e in comparison.fitted if e.recipe.method == recipe.method and not e.without), None
    )
    return (
        (entry.estimated, entry.validated)
        if entry and entry.estimated and entry.validated
        else None
    )


def _choice_notes(comparison: Comparison | None, recipe: Recipe) -> list[str]:
    if comparison is None or recipe.method == comparison.recommended.recipe.method:
        return []
    return [
        f"It was picked from {len(comparison.fitted)} models compared on the same rows, "
        "in place of "
        f"the one recommended ({comparison.recommended.label}). Picking a winner flatters "
        "it a little."
    ]


def with_choice(prepared: Prepared, entry: Entry) -> Prepared:
    """On the rows that were compared, even where fewer predictors would have left fewer out."""
    recipe = prepared.recipe.without(entry.without).replace(method=entry.recipe.method)
    return replace(prepared, recipe=recipe)


def usual_name(outcome: Outcome) -> str:
    column = outcome.column.replace("_", " ")
    if not isinstance(outcome, BinaryOutcome | SurvivalOutcome):
        return capitalised(outcome.label or column)[:200]
    event = "" if outcome.is_plain_yes else listed(outcome.events, "or")
    when = (
        outcome.horizon
        if isinstance(outcome, BinaryOutcome)
        else outcome.by_when(outcome.horizons[0])
    )
    return capitalised(tidy(f"{event} {column} {when}"))[:200]
