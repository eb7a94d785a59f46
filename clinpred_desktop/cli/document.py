"""clinpred document"""

from argparse import Namespace
from pathlib import Path

from clinpred_desktop.cli.output import Output
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.documents import NAMES, document
from clinpred_desktop.workflows.exports import check_report_path, save_report


def run(options: Namespace) -> Output:
    check_report_path(options.out, Path(options.model))
    clinic = Clinic()
    model = clinic.find_model(options.model)
    save_report(document(clinic, model, options.kind), options.out)
    said = f"Wrote {options.out}: {NAMES[options.kind]} for {model.title}."
    return Output([said], {"document": options.kind, "file": str(options.out)})
