"""A model in a few lines, for Assess, the library and the reports."""

from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import band_span, percent
from clinpred_desktop.wording import capitalised, listed, local_time

INTENDED_USE = (
    "An aid to clinical judgment, not a substitute for it. ClinPred has no regulatory clearance."
)
_METHODS = {"logistic": "Logistic regression", "firth": "Logistic regression, by Firth's method"}


def method_text(model: Model) -> str:
    return _METHODS.get(model.provenance.method, capitalised(model.provenance.method))


def model_facts(model: Model) -> list[tuple[str, str]]:
    origin, performance = model.provenance, model.provenance.performance
    bands = [
        f"{band.name} ({band_span(model, index)})" + (f": {band.action}" if band.action else "")
        for index, band in enumerate(model.bands)
    ]
    facts = [
        ("Predicts", f"Whether people {model.outcome.phrase}"),
        ("In whom", capitalised(model.outcome.population) or "Not stated"),
        ("The event", f"{model.outcome.column} is {listed(model.outcome.events, 'or')}"),
        ("Inputs", ", ".join(item.title for item in model.inputs) or "None"),
        ("Bands", "\n".join(bands)),
        ("Method", method_text(model)),
        (
            "Developed on",
            f"{origin.rows:,} rows with {origin.events:,} events ({percent(model.base_rate)}), "
            f"from {origin.source}",
        ),
        (
            "Internal validation",
            f"AUC {performance.auc.text()}; calibration slope "
            f"{performance.calibration_slope.text()}; Brier score {performance.brier.text(3)}. "
            f"By {performance.basis}; the intervals are approximate.",
        ),
        ("Cautions", "\n".join(origin.notes)),
        ("Made", f"{local_time(origin.created)}; fingerprint {model.fingerprint[:12]}"),
    ]
    return [(name, text) for name, text in facts if text]
