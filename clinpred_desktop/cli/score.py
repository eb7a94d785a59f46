"""clinpred score"""

from argparse import Namespace

from clinpred_desktop.cli.output import Output
from clinpred_desktop.errors import UserError
from clinpred_desktop.files import check_writable
from clinpred_desktop.reports.case_note import PRACTICE, result_lines
from clinpred_desktop.scoring.model import Model, Status
from clinpred_desktop.wording import listed, quoted
from clinpred_desktop.workflows.assess import assess, read_value
from clinpred_desktop.workflows.clinic import Clinic


def run(options: Namespace) -> Output:
    if bool(options.cases) != bool(options.out) or (options.cases and options.values):
        raise UserError(
            "Give either NAME=VALUE for one case, or both --cases and --out for a sheet."
        )
    clinic = Clinic()
    model = clinic.find_model(options.model)
    status = clinic.status(model)
    output = (_sheet if options.cases else _one_case)(model, status, options)
    output.lines.insert(0, f"{model.title} ({status.text.lower()})")
    output.data.update(model=model.title, status=status)
    output.warnings.extend([PRACTICE] if model.example else [])
    return output


def _one_case(model: Model, status: Status, options: Namespace) -> Output:
    values: dict[str, float | None] = {}
    for argument in options.values:
        # A name or a level may hold "=" itself, as in size=<=20.
        names = [item.name for item in model.inputs if argument.startswith(f"{item.name}=")]
        name = max(names, key=len, default=argument.partition("=")[0])
        if name == argument:
            raise UserError(f"{quoted(argument)} has no value.", "Write it as NAME=VALUE.")
        item, text = model.input(name), argument[len(name) + 1 :]
        if item.name in values:
            raise UserError(f"{item.name} is given twice.", "Give it once.")
        try:
            values |= {item.name: read_value(item, text)} if text.strip() else {}
        except UserError as error:
            raise UserError(f"{item.name}: {error.cause}", error.remedy) from None
    if blank := [item.name for item in model.inputs if item.name not in values]:
        raise UserError(
            f"There is no value for {listed(blank)}.", "Give each as NAME=VALUE, or NAME=unknown."
        )
    shown = assess(model, status, values)
    data: dict[str, object] = {
        "risk": shown.risk.model_dump(),
        "base_rate": model.base_rate,
        "band": shown.band,
        "action": shown.action,
        "extrapolated": shown.extrapolated,
    }
    warnings = [notice.text for notice in shown.notices]
    if shown.risk.estimate is None:
        warnings.append(
            "Something is unknown, so the bounds are a range of risks, not an interval."
        )
    return Output(result_lines(shown), data, warnings)


def _sheet(model: Model, status: Status, options: Namespace) -> Output:
    from clinpred_desktop.cli.sheets import chosen_columns, open_table, questions_as_options
    from clinpred_desktop.workflows.matching import reading_of
    from clinpred_desktop.workflows.score_sheet import check_suffix, score_sheet

    check_suffix(options.out)
    check_writable(options.out, options.cases)
    table = open_table(options.cases, options, reading_of(model))
    with questions_as_options():
        scored = score_sheet(model, status, table, chosen_columns(model, options))
    scored.save(options.out)
    data: dict[str, object] = {"rows_read": len(table), "rows_scored": len(table) - scored.refused}
    return Output(
        [scored.summary, f"Saved {options.out}."], data, table.sheet.notes + scored.reasons
    )
