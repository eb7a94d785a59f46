"""clinpred history"""

from argparse import Namespace

from clinpred_desktop.cli.output import Output, aligned
from clinpred_desktop.errors import UserError
from clinpred_desktop.wording import listed, local_time
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.runs import run_columns, run_summary


def run(options: Namespace) -> Output:
    everything = {one.id: one for one in Clinic().history.runs()}
    if unknown := [name for name in options.runs if name not in everything]:
        raise UserError(f"There is no run {listed(unknown, 'or')}.", "See “clinpred history”.")
    runs = [everything[name] for name in options.runs or everything]
    rows = [
        [r.id, local_time(r.at), r.job, r.source, r.results[0].label, run_summary(r)] for r in runs
    ]
    if options.runs:
        rows = [["Run", *options.runs], *([name, *texts] for name, texts in run_columns(runs))]
    data: dict[str, object] = {"runs": [{"id": r.id, **r.model_dump(mode="json")} for r in runs]}
    return Output(aligned(rows) or ["Nothing has been fitted yet."], data)
