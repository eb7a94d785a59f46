"""How a model, or a ready-made column of risks or scores, does on a sheet with known outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from clinpred_desktop.errors import Progress, UserError, unwatched
from clinpred_desktop.evaluation import discrimination, paired
from clinpred_desktop.evaluation.binary import BinarySample
from clinpred_desktop.evaluation.breakdown import Breakdown
from clinpred_desktop.evaluation.markers import Marker
from clinpred_desktop.evaluation.numbers import NumberSample
from clinpred_desktop.evaluation.performance import Basis, Evaluation, Part
from clinpred_desktop.fitting.cohort import Cohort
from clinpred_desktop.fitting.imputation import impute
from clinpred_desktop.fitting.samples import later_horizons, sample_of
from clinpred_desktop.library.library import Library, LocalCheck
from clinpred_desktop.reports.content import Report
from clinpred_desktop.reports.model_report import DataUsed, build_report, provenance_section
from clinpred_desktop.reports.plain_words import BASES
from clinpred_desktop.reports.sections.case_mix import case_mix_section
from clinpred_desktop.reports.sections.marker import marker_sections
from clinpred_desktop.reports.sections.participants import participants_section
from clinpred_desktop.reports.sections.side_by_side import Rival, side_by_side_section
from clinpred_desktop.reports.sections.subgroups import headline_texts, with_subgroups
from clinpred_desktop.reports.subgroup_words import tempered
from clinpred_desktop.reports.verdict import Verdict, verdict_on
from clinpred_desktop.scoring.arrays import Cases
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.inputs import NumberInput
from clinpred_desktop.scoring.links import HazardLink, ShiftLink
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import Outcome, SurvivalOutcome
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.scoring.terms import Feature, features_of
from clinpred_desktop.spreadsheets.table import Table
from clinpred_desktop.wording import count, local_time
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.drafts import replayable
from clinpred_desktop.workflows.enough import precision_text
from clinpred_desktop.workflows.exports import keep_report
from clinpred_desktop.workflows.gathering import (
    Applied,
    Request,
    Rows,
    ScoreColumn,
    Subject,
    gather,
)
from clinpred_desktop.workflows.preparing import prepare
from clinpred_desktop.workflows.subgroups import NOT_ASKED, Asked, Judged, break_down

_METHOD = "comparing its predictions with the outcomes in this sheet"
_STANDINGS = {
    "fails": "Failed validation here",
    "recalibrate": "Miscalibrated here",
    "too-few": "Inconclusive here",
    "uneven": "Flagged in a subgroup here",
}


@dataclass(frozen=True)
class Validated:
    """Of the first subject, beside any others."""

    request: Request
    rows: Rows
    rivals: list[Rival]
    data: DataUsed
    warnings: list[str]
    data_warnings: list[str]  # Those among them that are about the sheet.
    judged: Judged
    asked: Asked = NOT_ASKED
    subgroups: Breakdown | None = None

    def by_subgroup(self, asked: Asked, progress: Progress = unwatched) -> "Validated":
        return replace(self, asked=asked, subgroups=break_down(self.judged, asked, progress))

    @property
    def model(self) -> Model | None:
        return self.rows.subject.model if isinstance(self.rows.subject, Applied) else None

    @property
    def evaluation(self) -> Evaluation:
        return self.rivals[0].evaluation

    @property
    def verdict(self) -> Verdict:
        return tempered(verdict_on(self.evaluation), self.subgroups)

    @property
    def precision(self) -> str:
        """What could be expected of this many rows."""
        return precision_text(self.model, self.rows.cohort) if self.model else ""

    def marker(self, cuts: Sequence[float]) -> Marker | None:
        sample, sign = self.evaluation.sample, _sign(self.rows.subject)
        return Marker(sample, sign, cuts) if sign and isinstance(sample, BinarySample) else None

    def report(self, status: Status | None, cuts: Sequence[float] = ()) -> Report:
        """The `cuts` are risks or, for a raw score, its own values."""
        report = self._overall(status, cuts)
        return with_subgroups(report, self.subgroups, after=len(self.verdict.blocks))

    def _overall(self, status: Status | None, cuts: Sequence[float]) -> Report:
        model, evaluation, name = self.model, self.evaluation, self.rivals[0].name
        beside = [side_by_side_section(self.rivals)] if len(self.rivals) > 1 else []
        rows, inputs = self.rows, model.inputs if model else ()
        beside.append(
            participants_section(self.data, rows.outcome, rows.cohort, inputs, rows.as_given)
        )
        if marker := self.marker(cuts):
            summary, *rest = marker_sections(name, marker, evaluation, self.verdict, self.warnings)
            return Report(
                title=f"{name} in {self.data.source}",
                label=f"{BASES[evaluation.basis]}, {local_time(datetime.now(UTC))}",
                status=None,
                example=False,
                sections=[summary, *beside, *rest, provenance_section(None, evaluation, self.data)],
            )
        if model and model.inputs:
            beside.append(case_mix_section(model, self.rows.as_given))
        report = build_report(
            model, status, evaluation, self.data, self.warnings, cuts, verdict=self.verdict
        )
        summary, *rest = report.sections
        return report.replace(sections=[summary, *beside, *rest])

    def note_in(self, library: Library) -> None:
        """So that Assess and Models can say how it does here."""
        model = self.model
        if model and self.evaluation.basis is not Basis.APPARENT and library.get(model.fingerprint):
            check = LocalCheck(
                at=datetime.now(UTC),
                rows=len(self.rows.cohort),
                verdict=f"{self.verdict.title}.",
                standing=_STANDINGS.get(self.verdict.code, ""),
                subgroups=headline_texts(self.subgroups),
            )
            library.note_check(model, check)


def validate(table: Table, subjects: Sequence[Subject], request: Request) -> Validated:
    gathered = gather(table, subjects, request)
    first, *others = gathered.each
    if isinstance(first.subject, Applied) and _fitted_to(first.subject.model, table):
        request = replace(request, overlap=True)
    evaluation = _evaluate(first, request)
    rivals = [Rival(first.subject.name, evaluation, {})]
    warnings = evaluation.warnings + gathered.warnings + _cautions(first, table, request)
    for rows in others:
        own = _evaluate(rows, replace(request, overlap=False))
        raw = _sign(first.subject) or _sign(rows.subject)
        gaps = paired.differences(own.sample, evaluation.sample, errors=not raw)
        rivals.append(Rival(rows.subject.name, own, gaps))
        if own.basis is Basis.APPARENT:
            warnings.append(f"{rows.subject.name} was built on these rows, which flatters it.")
    if _sign(first.subject):
        warnings = _for_a_marker(first.subject.name, evaluation, gathered.warnings)
    data = gathered.selection.data_used(first.cohort, gathered.columns, table.name)
    model = first.subject.model if isinstance(first.subject, Applied) else None
    positions, raw_score = np.flatnonzero(gathered.selection.kept), bool(_sign(first.subject))
    judged = Judged(evaluation, table, positions, request.outcome, model, raw_score)
    return Validated(request, first, rivals, data, warnings, gathered.warnings, judged)


def kept_validation(
    clinic: Clinic, validated: Validated, cuts: Sequence[float], progress: Progress
) -> Report:
    """Its report, which is kept with the model unless the user has cancelled."""
    model = validated.model
    report = validated.report(clinic.status(model) if model else None, cuts)
    progress(1)
    if model:
        keep_report(clinic.library, model, report)
        validated.note_in(clinic.library)
    return report


def built_on(model: Model, cohort: Cohort) -> bool:
    origin = model.provenance
    return cohort.fingerprint in (origin.data_fingerprint, *origin.earlier_data)


def _fitted_to(model: Model, table: Table) -> bool:
    """Even where the fit left out other rows than this validation does."""
    if not model.provenance.recipe.get("missing"):
        return False
    try:
        prepared = prepare(table, replayable(model).recipe)
    except UserError:
        return False
    return prepared.fingerprint_for(model) == model.provenance.data_fingerprint


def filled(model: Model, cohort: Cohort) -> Cases:
    """With what is missing imputed."""
    if cohort.complete:
        return cohort.cases
    features = {n: Feature(input=n, levels=len(cohort.levels.get(n, ()))) for n in cohort.cases}
    features |= features_of(model.predictor.terms)
    cases = impute(list(features.values()), cohort.cases, np.ones(len(cohort)))
    if isinstance(model.predictor, FormulaPredictor):
        # A formula can take neither a share of each level, nor half a point.
        for item in model.inputs:
            if cases[item.name].ndim == 2:
                cases[item.name] = cases[item.name].argmax(axis=1).astype(float)
            elif isinstance(item, NumberInput) and item.whole:
                cases[item.name] = cases[item.name].round()
        return model.completed(cases)
    return cases


def judge(
    model: Model,
    cohort: Cohort,
    cases: Cases,
    basis: Basis,
    method: str,
    base_rate: float | None,
    outcome: Outcome | None = None,
) -> Evaluation:
    """`cases` are the cohort's, with nothing missing. By default, `outcome` is the model's own."""
    outcome = outcome or model.outcome
    figures = model.unchecked_figures(cases)[np.arange(len(cohort)) * bool(model.inputs)]
    if not np.isfinite(figures.estimate).all():
        raise UserError("Some rows are too extreme for this model to score.", "Check their values.")
    estimates = figures.estimate
    if model.outcome.kind == "survival":
        # Close to 1, a rounded risk has lost the log hazard that the slope is found from.
        exact = HazardLink().apply(model.scores(cases))
        estimates = np.where(model.is_rate | (exact > 0.999), exact, estimates)
    sample = sample_of(outcome, cohort, estimates, base_rate)
    measures = sample.measures()
    if isinstance(sample, NumberSample) and model.residuals:
        measures["coverage"] = sample.coverage(figures.lower[:, 0], figures.upper[:, 0])
    later = later_horizons(outcome, cohort, estimates)
    special = model.bands_on_score or model.band_rules or model.is_rate
    bands = model.bands_of(figures.estimate, cases) if special else None
    notes = ("Its rate is judged as the risk within one year.",) * model.is_rate + _passed_over(
        outcome, later
    )
    return Evaluation(
        basis, method, measures, sample, notes=notes, later_horizons=later, bands=bands
    )


def _passed_over(outcome: Outcome, later: Sequence[Part]) -> tuple[str, ...]:
    names = outcome.names[1:] if isinstance(outcome, SurvivalOutcome) else []
    return tuple(
        f"{name} was not checked: no one is followed that long, or no event comes that soon."
        for name in names
        if name not in [part.name for part in later]
    )


def _sign(subject: Subject) -> int:
    """0 unless it is a raw score."""
    meaning = subject.meaning if isinstance(subject, ScoreColumn) else "risk"
    return {"risk": 0, "higher": 1, "lower": -1}[meaning]


def _evaluate(rows: Rows, request: Request) -> Evaluation:
    subject, cohort, sign = rows.subject, rows.cohort, _sign(rows.subject)
    apparent = request.overlap or (isinstance(subject, Applied) and built_on(subject.model, cohort))
    basis = Basis.APPARENT if apparent else Basis.EXTERNAL
    if isinstance(subject, Applied):
        cases = filled(subject.model, cohort)
        return judge(subject.model, cohort, cases, basis, _METHOD, request.base_rate, rows.outcome)
    values = cohort.cases[subject.name]
    if sign:
        ranked = BinarySample(cohort.outcomes, sign * values, cohort.patients, request.base_rate)
        return Evaluation(basis, _METHOD, {"auc": discrimination.auc(ranked)}, ranked)
    sample = sample_of(rows.outcome, cohort, values[:, None], request.base_rate)
    return Evaluation(basis, _METHOD, sample.measures(), sample)


def _for_a_marker(name: str, evaluation: Evaluation, warnings: list[str]) -> list[str]:
    """It has no risks to be clipped or calibrated."""
    backwards = (
        f"The AUC is below 0.5: here {name} points the other way. It has not been turned round. "
        "Check its direction, and that the event is the right level."
    )
    return [backwards] * ((evaluation.measures["auc"].estimate or 0) < 0.5) + warnings


def _cautions(rows: Rows, table: Table, request: Request) -> list[str]:
    if not isinstance(rows.subject, Applied):
        return []
    model, found = rows.subject.model, []
    outside = np.logical_or.reduce([i.extrapolated(rows.as_given[i.name]) for i in model.inputs])
    if np.any(outside):
        stated = isinstance(model.predictor, FormulaPredictor)
        where = "the usual range" if stated else "the development data"
        found.append(
            f"{count(int(outside.sum()), 'row has', 'rows have')} a value outside {where}."
        )
    apparent = request.overlap or built_on(model, rows.cohort)
    if not apparent and table.name == model.provenance.source:
        found.append(
            f"The model was developed on a file also called {table.name}. If any of these patients "
            "were in it, the figures flatter the model."
        )
    if request.base_rate is None and any(isinstance(link, ShiftLink) for link in model.links):
        found.append(
            "The model was built on a case-control sample. If this is one too, give its true base "
            "rate, or the risks will seem far too low."
        )
    return found
