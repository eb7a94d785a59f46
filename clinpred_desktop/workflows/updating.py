"""Updating a model to local patients. The result is a new version, and a draft."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation.performance import ENOUGH_EVENTS, Basis, evidence
from clinpred_desktop.fitting.comparison import Comparison, Entry
from clinpred_desktop.fitting.describing import describe_envelope, describe_input
from clinpred_desktop.fitting.fit import baseline_of, versions
from clinpred_desktop.fitting.local_fits import Line
from clinpred_desktop.fitting.recipe import Predictor, Recipe
from clinpred_desktop.fitting.refitting import refitted
from clinpred_desktop.fitting.splits import EVENTS_PER_PARAMETER
from clinpred_desktop.fitting.study import Study
from clinpred_desktop.fitting.updating import (
    REFIT,
    UNCHANGED,
    WAYS,
    Local,
    compare_updates,
)
from clinpred_desktop.library.library import Library, LocalCheck
from clinpred_desktop.reports.model_facts import performance_text, rows_text
from clinpred_desktop.reports.updates import way_name
from clinpred_desktop.reports.verdict import shortfall
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.inputs import Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.provenance import Performance, Provenance
from clinpred_desktop.scoring.rules import Rescale
from clinpred_desktop.wording import count
from clinpred_desktop.workflows.gathering import Applied
from clinpred_desktop.workflows.matching import Constant
from clinpred_desktop.workflows.validate import Validated, filled
from clinpred_desktop.workflows.versions import (
    PARTIAL_INTERVAL,
    derived,
    needs_base_rate,
    without_own_spread,
)

_PLAIN_METHODS = {"binary": "logistic", "survival": "cox", "number": "linear"}


@dataclass(frozen=True)
class Updates:
    validated: Validated
    local: Local
    comparison: Comparison

    @property
    def warnings(self) -> list[str]:
        evaluation, found = self.validated.evaluation, []
        if evaluation.basis is Basis.APPARENT:
            found.append("These patients helped to build the model, which flatters “No change”.")
        if self.validated.verdict.code == "fails":
            found.append("It ranks these patients poorly, which no intercept or slope can mend.")
        if self.local.model.band_rules:
            found.append("Its thresholds by group stay where they are. Check them afterwards.")
        slope = evaluation.measures["calibration_slope"]
        if (
            slope.lower is not None
            and slope.upper is not None
            and not slope.lower < 1 < slope.upper
        ):
            found.append(
                f"The calibration slope is {slope.text()}. An update that leaves the slope alone "
                "will still be out for the lowest and highest predictions, by more than its "
                "interval shows."
            )
        if evidence(evaluation.sample)[0] < ENOUGH_EVENTS:
            found.append(f"{shortfall(evaluation)} Any update is imprecise.")
        return found

    def entry(self, way: str) -> Entry:
        return self.comparison.entries[WAYS.index(way)]

    def version(self, way: str) -> Model:
        entry, local, model = self.entry(way), self.local, self.local.model
        if entry.problem or way == UNCHANGED:
            raise UserError(entry.problem or "With no change, there is no new version to make.")
        line = local.checked_fit(way)
        changes: dict[str, Any] = without_own_spread(model) | {
            "residuals": line.residuals(),
            "baseline": self._baseline(),
        }
        origin = self._provenance(entry, changes.pop("provenance"))
        if way == REFIT:
            changes |= self._refit(line)
            method = _PLAIN_METHODS[local.recipe.outcome.kind]
            origin = origin.replace(method=method, tuning="", checked="")
        else:
            covariance = line.covariance()
            rescale = Rescale(
                intercepts=line.intercepts.tolist(),
                slope=float(line.slopes[0]),
                covariance=None if covariance is None else covariance.tolist(),
            )
            changes["adjustments"] = [*model.adjustments, rescale]
        rows = rows_text(len(local.cohort), local.cohort.event_count)
        change = f"a {way_name(entry).lower()}, from {rows}"
        return derived(model, change, provenance=origin, **changes)

    def _baseline(self) -> list[Estimate]:
        local = self.local
        study = Study(local.recipe.replace(predictors=()), local.cohort.only(()))
        figures = baseline_of(study, own_residuals=False)
        if local.model.is_rate:
            return [Estimate.of(-100 * np.log1p(-(figures[0].estimate or 0)))]
        return figures

    def _refit(self, line: Line) -> dict[str, Any]:
        """Its coefficients now rest on the local rows alone, and so does its range."""
        model, cohort = self.local.model, self.local.cohort
        predictor, covariance = refitted(model, line)
        inputs = tuple(self._seen_here(item) for item in model.inputs)
        return {
            "predictor": predictor,
            "covariance": covariance,
            "adjustments": (),
            "inputs": inputs,
            "envelope": model.envelope and describe_envelope(inputs, cohort),
        }

    def _seen_here(self, item: Input) -> Input:
        cohort = self.local.cohort
        if np.nanmin(cohort.cases[item.name]) == np.nanmax(cohort.cases[item.name]):
            return item
        here = describe_input(Predictor(column=item.name), cohort)
        if isinstance(here, NumberInput):
            return item.replace(seen=here.seen)
        return item.replace(counts=here.counts)

    def _provenance(self, entry: Entry, origin: Provenance) -> Provenance:
        cohort, subject = self.local.cohort, self.validated.rows.subject
        assert isinstance(subject, Applied)
        notes = [*origin.notes, f"Before this update, it came from {origin.source.rstrip('.')}."]
        notes += [
            f"It was updated on patients whose {subject.model.input(name).label} was "
            f"{source.text}, and may not suit others."
            for name, source in subject.sources.items()
            if isinstance(source, Constant)
        ]
        if entry.recipe.method == REFIT:
            terms = self.local.columns.shape[1]
            if cohort.rarest < EVENTS_PER_PARAMETER * terms:
                notes.append(
                    f"It was refitted to few patients for {count(terms, 'parameter')}, so its "
                    "predictions may be too extreme and their intervals too narrow."
                )
        elif self.local.recipe.outcome.kind in _PLAIN_METHODS:
            notes.append(PARTIAL_INTERVAL)
        return origin.replace(
            source=self.validated.data.source,
            rows=len(cohort),
            events=cohort.event_count,
            data_fingerprint=cohort.fingerprint,
            earlier_data=[*origin.earlier_data, *filter(None, [origin.data_fingerprint])],
            seed=self.local.recipe.seed,
            versions=versions(),
            performance=Performance(
                basis=entry.evaluation.method, measures=entry.evaluation.headline
            ),
            notes=list(dict.fromkeys(notes)),
        )


def check_updatable(model: Model) -> None:
    if needs_base_rate(model):
        raise UserError(
            f"{model.title} asks for the base rate.",
            "Set the local base rate first, and then update that version.",
        )


def find_updates(validated: Validated, seed: int = 1, progress: Progress = unwatched) -> Updates:
    model, rows = validated.model, validated.rows
    assert model is not None
    check_updatable(model)
    recipe = Recipe(
        outcome=rows.outcome,
        predictors=[Predictor(column=item.name) for item in model.inputs],
        base_rate=validated.request.base_rate,
        seed=seed,
    )
    local = Local(recipe, rows.cohort, model=model, cases=filled(model, rows.cohort))
    return Updates(validated, local, compare_updates(local, progress))


def keep_update(library: Library, version: Model) -> Model:
    """With what its cross-validation showed, if it had one."""
    stored, origin = library.add(version), version.provenance
    if origin.performance.measures and library.local_check(stored) is None:
        kind = version.outcome.kind
        verdict = performance_text(kind, origin.performance)
        check = LocalCheck(at=datetime.now(UTC), rows=origin.rows, verdict=verdict, internal=True)
        library.note_check(stored, check)
    return stored
