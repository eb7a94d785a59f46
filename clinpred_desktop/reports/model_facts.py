"""A model in a few lines, for Assess, the library and the reports."""

from clinpred_desktop.reports.measures import leading, measure
from clinpred_desktop.scoring.findings import INDEPENDENCE, has_findings
from clinpred_desktop.scoring.links import ShiftLink
from clinpred_desktop.scoring.method_names import method_label
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import (
    NumberOutcome,
    OrderedOutcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.scoring.provenance import Performance
from clinpred_desktop.scoring.rounding import band_title, percent
from clinpred_desktop.wording import capitalised, count, listed, local_time

INTENDED_USE = (
    "An aid to clinical judgment, not a substitute for it. ClinPred has no regulatory clearance."
)
JUDGMENT = "It predicts clinicians’ judgment, not what happens to the patient."


def method_text(model: Model) -> str:
    name, tuning = model.provenance.method, model.provenance.tuning
    return method_label(name, model.outcome.kind) + (f" ({tuning})" if tuning else "")


def rows_text(rows: int, events: int | None) -> str:
    return count(rows, "row") + ("" if events is None else f" with {count(events, 'event')}")


def outcome_facts(model: Model) -> list[tuple[str, str]]:
    outcome = model.outcome
    if isinstance(outcome, NumberOutcome):
        predicts, source = outcome.phrase + (f", in {outcome.unit}" if outcome.unit else ""), ""
    elif isinstance(outcome, OrderedOutcome | UnorderedOutcome):
        joined = (" < " if outcome.kind == "ordered" else ", ").join(outcome.levels)
        predicts, source = f"{outcome.title}: {joined}", ""
    else:
        predicts = f"Whether people {outcome.phrase}"
        source = f"{outcome.column} is {listed(outcome.events, 'or')}"
    if isinstance(outcome, SurvivalOutcome):
        source += f", at {outcome.time}; anyone else is censored then"
        predicts += "".join(f", or {outcome.by_when(horizon)}" for horizon in outcome.horizons[1:])
    facts = [
        ("Predicts", capitalised(predicts) + f". {JUDGMENT}" * outcome.judgment),
        ("In whom", capitalised(outcome.population) or "Not stated"),
        ("The event", source),
    ]
    return [(name, text) for name, text in facts if text]


def performance_text(kind: str, performance: Performance) -> str:
    figures = [
        f"{measure(kind, key).name} {measure(kind, key).text(performance.measures[key])}"
        for key in leading(kind)
        if key in performance.measures
    ]
    return f"{'; '.join(figures)}. By {performance.basis}." if figures else ""


def _base_rate_text(model: Model) -> str:
    if any(isinstance(link, ShiftLink) for link in model.links):
        return f"{percent(model.base_rate)}, as given; the sample was case-control"
    return "" if model.outcome.kind in ("number", "unordered") else percent(model.base_rate)


def model_facts(model: Model) -> list[tuple[str, str]]:
    origin, kind = model.provenance, model.outcome.kind
    validation = performance_text(kind, origin.performance)
    bands = [
        band_title(model, index) + (f": {band.action}" if band.action else "")
        for index, band in enumerate(model.bands)
    ]
    cautions = [*[INDEPENDENCE] * has_findings(model), *origin.notes]
    facts = [
        *outcome_facts(model),
        ("Inputs", listed([item.title for item in model.inputs], most=40) or "None"),
        ("Bands", "\n".join(bands)),
        ("Method", method_text(model)),
        ("Developed on", f"{rows_text(origin.rows, origin.events)}, from {origin.source}"),
        ("Base rate", _base_rate_text(model)),
        ("Validation", validation and f"{validation} The intervals are approximate."),
        ("Held-out test", performance_text(kind, origin.test) if origin.test else ""),
        ("Cautions", "\n".join(cautions)),
        ("Made", f"{local_time(origin.created)}; fingerprint {model.fingerprint[:12]}"),
    ]
    return [(name, text) for name, text in facts if text]
