"""A model's documents, from what the library and the clinic know of it."""

from typing import Literal

from clinpred_desktop.reports.content import Report
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.exports import kept_reports

Kind = Literal["card", "dictionary", "tripod"]
NAMES: dict[Kind, str] = {
    "card": "Model card",
    "dictionary": "Data dictionary",
    "tripod": "TRIPOD+AI worksheet",
}


def document(clinic: Clinic, model: Model, kind: Kind, latest: Report | None = None) -> Report:
    """`latest` is a report that is in hand, and may not be in the library."""
    from clinpred_desktop.reports.documents import card, dictionary, dossier, tripod

    reports = [*kept_reports(clinic.library, model), *filter(None, [latest])]
    approval = clinic.approval(model)
    status, check = clinic.status(model), clinic.library.local_check(model)
    known = dossier.Dossier(model, status, approval.text if approval else "", reports, check)
    writers = {
        "card": card.model_card,
        "dictionary": dictionary.data_dictionary,
        "tripod": tripod.tripod_worksheet,
    }
    return writers[kind](known)
