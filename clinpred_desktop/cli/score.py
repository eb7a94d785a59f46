"""clinpred score"""

from argparse import Namespace

from clinpred_desktop.casebook.records import Assessment
from clinpred_desktop.cli.output import Output
from clinpred_desktop.errors import UserError
from clinpred_desktop.files import check_writable
from clinpred_desktop.reports.case_note import PRACTICE, result_lines
from clinpred_desktop.reports.model_facts import JUDGMENT
from clinpred_desktop.reports.result_words import interval_meaning, interval_ratio
from clinpred_desktop.scoring.arrays import repeated
from clinpred_desktop.scoring.explanation import crossing_share
from clinpred_desktop.scoring.findings import INDEPENDENCE, has_several_findings
from clinpred_desktop.scoring.inputs import NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import (
    MEAN,
    PAST_CUTOFF,
    PREDICTION,
    NumberOutcome,
    OrderedOutcome,
    SurvivalOutcome,
    UnorderedOutcome,
)
from clinpred_desktop.scoring.rounding import interval_title
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.scoring.units import split_unit
from clinpred_desktop.wording import listed, quoted
from clinpred_desktop.workflows.assess import asked, assess, read_value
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
    output.warnings.extend(filter(None, [status.warning]))
    output.data.update(model=model.title, status=status)
    output.warnings.extend([PRACTICE] * model.example + [JUDGMENT] * model.outcome.judgment)
    return output


def _one_case(model: Model, status: Status, options: Namespace) -> Output:
    values: dict[str, float | None] = {}
    typed: dict[str, str] = {}
    for argument in options.values:
        # A name or a level may hold "=" itself, as in size=<=20.
        names = [item.name for item in model.inputs if argument.startswith(f"{item.name}=")]
        name = max(names, key=len, default=argument.partition("=")[0])
        if name == argument:
            raise UserError(f"{quoted(argument)} has no value.", "Write it as NAME=VALUE.")
        item, text = model.input(name), argument[len(name) + 1 :]
        if item.name in values:
            raise UserError(f"{item.name} is given twice.", "Give it once.")
        typed[item.name] = text
        try:
            values |= {item.name: read_value(item, text)} if text.strip() else {}
        except UserError as error:
            raise UserError(f"{item.name}: {error.cause}", error.remedy) from None
    wanted = asked(model, {name: value for name, value in values.items() if value is not None})
    if blank := [item.name for item in wanted if item.name not in values]:
        raise UserError(
            f"There is no value for {listed(blank)}.", "Give each as NAME=VALUE, or NAME=unknown."
        )
    shown = assess(model, status, values, typed)
    data: dict[str, object] = {
        **_figures(model, shown),
        "interval": interval_title(model),
        "other_band_share": None
        if shown.figure.estimate is None
        else crossing_share(model.for_patient(shown.known), shown.known),
        **({} if model.points(repeated(model.typical_case, 1)) is None else {"score": shown.score}),
        "band": shown.band,
        "action": shown.action,
        "extrapolated": shown.extrapolated,
    }
    warnings = [notice.text for notice in shown.notices]
    warnings += [
        f"{item.name} has no unit, and was taken to be in {item.unit}."
        for item in wanted
        if isinstance(item, NumberInput)
        and item.confusable
        and values[item.name] is not None
        and not split_unit(typed[item.name])[1]
    ]
    if shown.figure.estimate is None:
        warnings.append(
            "Something is unknown, so the bounds are a range of results, not an interval."
        )
    lines = result_lines(shown)
    if meaning := model.residuals and interval_meaning(model, shown.figure):
        lines.insert(1, f"The interval is {meaning}.")
    return Output(lines, data, warnings + [INDEPENDENCE] * has_several_findings(model))


def _figures(model: Model, shown: Assessment) -> dict[str, object]:
    outcome, each = model.outcome, [detail.figure.model_dump() for detail in shown.details]
    if isinstance(outcome, NumberOutcome):
        return {
            "value": each[PREDICTION],
            "mean": each[MEAN],
            "no_predictors": model.baseline[0].model_dump() if model.baseline else None,
            "interval_ratio": interval_ratio(model, shown.figure),
            "past_cutoff": None if outcome.cutoff is None else each[PAST_CUTOFF],
        }
    if isinstance(outcome, UnorderedOutcome):
        return {"probabilities": dict(zip(outcome.levels, each, strict=True))}
    if model.is_rate:
        return {"rate": each[0], "rate_unit": "events per 100 person-years"}
    found: dict[str, object] = {
        "risk": shown.figure.model_dump(),
        "base_rate": model.base_rate or None,
    }
    if isinstance(outcome, OrderedOutcome):
        found["probabilities"] = dict(zip(outcome.levels, each[outcome.score_count :], strict=True))
        found["cumulative"] = dict(zip(outcome.levels[1:], each, strict=False))
    if isinstance(outcome, SurvivalOutcome):
        found["horizons"] = [
            {"horizon": t, "risk": f} for t, f in zip(outcome.horizons, each, strict=True)
        ]
    return found


def _sheet(model: Model, status: Status, options: Namespace) -> Output:
    from clinpred_desktop.cli.sheets import chosen_sources, open_matched, questions_as_options
    from clinpred_desktop.workflows.score_sheet import check_suffix, score_sheet

    check_suffix(options.out)
    check_writable(options.out, options.cases)
    table = open_matched(options.cases, options, model)
    with questions_as_options():
        scored = score_sheet(model, status, table, chosen_sources([model], options)[0])
    scored.save(options.out)
    data: dict[str, object] = {"rows_read": len(table), "rows_scored": len(table) - scored.refused}
    return Output([scored.summary, f"Saved {options.out}."], data, scored.notes + scored.reasons)
