"""clinpred models"""

from argparse import Namespace

from clinpred_desktop.cli.output import Output, aligned
from clinpred_desktop.library.library import matching
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.scoring.inputs import CategoryInput, Input
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.clinic import Clinic


def run(options: Namespace) -> Output:
    clinic = Clinic()
    models = matching(clinic.library.models(), " ".join(options.words))
    models = [
        m for m in clinic.library.models() if [clinic.library.key(m)] == options.words
    ] or models
    rows = [
        [
            clinic.library.key(m),
            m.title,
            "Example" if m.example else clinic.status(m).text,
            m.provenance.specialty,
        ]
        for m in models
    ]
    lines = aligned(rows) or ["No model matches."]
    if len(models) == 1:
        lines += [
            "",
            *(f"{name}: {text}" for name, text in model_facts(models[0])),
            "",
            "Give each as NAME=VALUE:",
        ]
        lines += aligned(
            [[f"  {item.name}", item.label, _takes(item)] for item in models[0].inputs]
        )
    data: dict[str, object] = {"models": [_as_row(clinic, model) for model in models]}
    return Output(lines, data, clinic.library.problems)


def _takes(item: Input) -> str:
    if isinstance(item, CategoryInput):
        return listed(item.levels, "or", most=100)
    others = listed([unit.name for unit in item.other_units], "or")
    text = f"{item.seen_text} {item.unit}".strip() + (others and f"; or in {others}")
    return text + "; give the unit" * item.unit_required


def _as_row(clinic: Clinic, model: Model) -> dict[str, object]:
    inputs = [
        {"name": item.name, "label": item.label}
        | (
            {"levels": item.levels}
            if isinstance(item, CategoryInput)
            else {"units": [u.name for u in item.units]}
        )
        for item in model.inputs
    ]
    return {
        "key": clinic.library.key(model),
        "name": model.name,
        "version": model.version,
        "status": clinic.status(model),
        "validated": clinic.checked_here(model),
        "specialty": model.provenance.specialty,
        "source": model.provenance.source,
        "fingerprint": model.fingerprint,
        "inputs": inputs,
    }
