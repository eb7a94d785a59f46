"""A model in a few lines, for Assess, the library and the reports."""

from clinpred_desktop.reports.measures import leading, measure
from clinpred_desktop.scoring.equation import FormulaPredictor
from clinpred_desktop.scoring.findings import INDEPENDENCE, has_several_findings
from clinpred_desktop.scoring.inputs import Input, NumberInput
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
from clinpred_desktop.scoring.rounding import band_span, band_title, percent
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
    if isinstance(outcome, SurvivalOutcome) and outcome.rate:
        predicts = f"How many of 100 people {outcome.happens} each year"
    source = "" if isinstance(model.predictor, FormulaPredictor) else source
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
    if not model.base_rate or model.is_rate or model.outcome.kind in ("number", "unordered"):
        return ""
    case_control = any(isinstance(link, ShiftLink) for link in model.links)
    return percent(model.base_rate) + ", as given; the sample was case-control" * case_control


def _bands_text(model: Model) -> str:
    if not model.has_bands:
        return ""
    lines = [
        band_title(model, at) + (f": {band.action}" if band.action else "")
        for at, band in enumerate(model.bands)
    ]
    for rule in model.band_rules:
        spans = [band_span(model, rule.starts, at) for at in range(len(model.bands))]
        lines.append(f"For {rule.who}: {'; '.join(spans)}")
    return "\n".join([*lines, *filter(None, [model.band_source])])


def _input_text(item: Input) -> str:
    if not isinstance(item, NumberInput) or not item.seen.usual:
        return item.title
    units = listed([unit.name for unit in item.units], "or")
    return f"{item.label} ({units})" if units else item.label


def _inputs_text(model: Model) -> str:
    texts = [_input_text(item) for item in model.inputs]
    if len(texts) <= 40 and any("," in text for text in texts):
        return "; ".join(texts)
    return listed(texts, most=40) or "None"


def model_facts(model: Model) -> list[tuple[str, str]]:
    origin, kind = model.provenance, model.outcome.kind
    validation, parent = performance_text(kind, origin.performance), origin.parent
    always = [caution.text for caution in model.cautions if caution.when == "1"]
    cautions = [
        *always,
        *[INDEPENDENCE] * has_several_findings(model),
        *origin.notes,
        *origin.caveats,
    ]
    developed = f"{rows_text(origin.rows, origin.events)}, from {origin.source}"
    examples = count(len(origin.examples), "worked example")
    facts = [
        *outcome_facts(model),
        ("Inputs", _inputs_text(model)),
        ("Bands", _bands_text(model)),
        ("Method", method_text(model)),
        ("Comes from", f"{parent.title}, by {parent.change}" if parent else ""),
        ("Developed on", developed) if origin.rows else ("Source", origin.source),
        ("Base rate", _base_rate_text(model)),
        ("Validation", validation and f"{validation} The intervals are approximate."),
        ("Held-out test", performance_text(kind, origin.test) if origin.test else ""),
        (
            "How it was checked",
            f"{origin.checked} It reproduces {examples}.".strip()
            if origin.examples
            else origin.checked,
        ),
        ("Cautions", "\n".join(cautions)),
        ("Fingerprint", model.fingerprint[:12])
        if origin.method == "published" and not parent
        else ("Made", f"{local_time(origin.created)}; fingerprint {model.fingerprint[:12]}"),
    ]
    return [(name, text) for name, text in facts if text]
