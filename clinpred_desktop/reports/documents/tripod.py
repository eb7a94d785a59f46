"""A worksheet for writing a study up under TRIPOD+AI: what is known, and what the author owes."""

from pydantic import ValidationError

from clinpred_desktop.fitting.recipe import Predictor, Recipe
from clinpred_desktop.reports.content import Block, Heading, Report, Table, Text, heading, note
from clinpred_desktop.reports.documents.dossier import Dossier
from clinpred_desktop.reports.documents.tripod_items import ITEMS
from clinpred_desktop.reports.measures import measure
from clinpred_desktop.reports.model_facts import INTENDED_USE, performance_text
from clinpred_desktop.scoring.provenance import Performance
from clinpred_desktop.values import number_text
from clinpred_desktop.wording import capitalised, listed

_HEADINGS = ("Item", "The question", "What ClinPred knows", "To do")
_SCOPES = {"": "", "D": " (Development only.)", "E": " (Evaluation only.)"}
# The program's answer to these is all that is asked. Any other answer is only a start.
_WHOLE = ("12b", "12g", "21")
Answers = dict[str, str]


def tripod_worksheet(dossier: Dossier) -> Report:
    sources = _of_the_model, _of_the_fit, _of_the_validation, _of_the_reports
    parts = [source(dossier) for source in sources]
    blocks: list[Block] = [
        Text(
            text="The item numbers are those of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378). "
            "The questions are ClinPred's own summaries: read the statement itself, and send a "
            "journal the official checklist. ClinPred knows only what was done within it."
        )
    ]
    for title, items in ITEMS.items():
        rows = []
        for number, scope, question in items:
            answer = "\n".join(filter(None, (part.get(number) for part in parts)))
            to_do = "Check" if number in _WHOLE else "Add to it"
            rows.append([number, question + _SCOPES[scope], answer, to_do if answer else "Author"])
        blocks += [heading(title), Table.of([Heading(title=name) for name in _HEADINGS], rows)]
    key = "“Author” marks an item of which ClinPred knows nothing."
    return dossier.document("TRIPOD+AI worksheet", [*blocks, note(f"{key} {INTENDED_USE}")])


def _labelled(facts: dict[str, str], *names: str) -> str:
    return "\n".join(f"{name}: {facts[name]}" for name in names if name in facts)


def _of_the_model(dossier: Dossier) -> Answers:
    model, facts = dossier.model, dossier.facts
    origin, inputs = model.provenance, f"{facts['Inputs']}. See the data dictionary."
    adjusted = _labelled(facts, "Comes from") * bool(model.adjustments)
    blanks = "ClinPred refuses an impossible value, and warns of one outside the model's range."
    return {
        "1": _labelled(facts, "Predicts", "In whom"),
        "3b": capitalised(model.outcome.population),
        "5a": _labelled(facts, "Developed on", "Source", "Comes from"),
        "8a": _labelled(facts, "Predicts", "The event"),
        "8b": "The outcome is clinicians’ judgment." * model.outcome.judgment,
        "9b": inputs * bool(model.inputs),
        "12c": _labelled(facts, "Method"),
        "12f": adjusted,
        "15": f"{listed(model.outcome.names, most=12)}.\n{_labelled(facts, 'Bands')}".strip(),
        "21": _labelled(facts, "Developed on"),
        "22": f"Its file, exported from Models, holds the whole model ({model.fingerprint[:12]}).",
        "23a": _labelled(facts, "Validation", "Held-out test"),
        "24": adjusted and f"{adjusted}\nIt is now version {model.version}.",
        "25": dossier.validation_text,
        "26": facts.get("Cautions", ""),
        "27a": blanks * bool(model.inputs),
        "18f": listed([f"{name} {number}" for name, number in origin.versions.items()]),
    }


def _form(predictor: Predictor) -> str:
    shapes = []
    if predictor.log_shift is not None:
        shift = f" after adding {number_text(predictor.log_shift)}" * bool(predictor.log_shift)
        shapes.append(f"its logarithm{shift}")
    if predictor.knots:
        shapes.append(f"a restricted cubic spline, with {predictor.knots} knots asked for")
    return f"{predictor.column}: {', then '.join(shapes)}." if shapes else ""


def _of_the_fit(dossier: Dossier) -> Answers:
    origin = dossier.model.provenance
    try:
        recipe = Recipe.model_validate(origin.recipe)
    except ValidationError:  # It was published, typed in or imported.
        return {}
    forms = [
        *filter(None, map(_form, recipe.predictors)),
        *(f"{first} interacts with {second}." for first, second in recipe.interactions),
    ]
    rest = f"{'Otherwise, each' if forms else 'Each'} was given to the method as it stands."
    share, basis = recipe.validation.test_share, origin.performance.basis
    missing = {
        None: "No predictor was missing in the development rows.",
        "drop": "In development, any row that lacked a predictor was left out.",
        "impute": "In development, any missing predictor was imputed, afresh in each resample.",
    }
    kept_back = f"About {share:.0%} of the rows were kept back for a final test. " * bool(share)
    return {
        "4": "A model was developed.",
        "9a": f"The candidates were {listed([p.column for p in recipe.predictors], most=40)}."
        * bool(recipe.predictors),
        "11": missing[recipe.missing],
        "12a": kept_back + f"{'The rest' if share else 'All usable rows'} built the model.",
        "12b": "\n".join([*forms, rest]),
        "12c": basis and f"Validated internally by {basis}.",
        "12d": f"Each site, by {recipe.validation.column}, was left out in turn."
        * (recipe.validation.scheme == "site"),
        "13": "ClinPred never rebalances outcomes."
        + " The risks were shifted to a given base rate." * bool(recipe.base_rate),
        "18f": f"The model's file holds its recipe and seed ({recipe.seed}), to be replayed.",
    }


def _of_the_validation(dossier: Dossier) -> Answers:
    evidence, report = dossier.validation, dossier.validation_report
    if evidence is None or report is None:
        return {}
    figures = Performance(basis=f"{evidence.basis} validation", measures=evidence.measures)
    compared = any(section.title == "Case mix" for section in report.sections)
    case_mix = f"See Case mix, in the report ({report.label})." * compared
    return {
        "4": f"The model was evaluated ({evidence.basis}).",
        "5a": f"Evaluated on: {evidence.checked_on}",
        "12g": f"By ClinPred, from the stored model ({dossier.model.fingerprint[:12]}).",
        "16": case_mix,
        "20c": case_mix,
        "21": f"Evaluated on: {evidence.checked_on}",
        "23a": f"Here: {performance_text(dossier.model.outcome.kind, figures)}",
    }


def _of_the_reports(dossier: Dossier) -> Answers:
    kind, flows, tables, keys = dossier.model.outcome.kind, [], [], list[str]()
    for report in filter(None, [dossier.fit_report, dossier.validation_report]):
        keys += report.evidence.measures if report.evidence else []
        if flow := report.first_table("Participants"):
            steps = "; ".join(f"{step} ({rows:,})" for step, rows, _ in flow.rows)
            flows.append(f"{report.label}. Rows: {steps}.")
            tables.append(f"See Participants, in the report ({report.label}).")
    names = [measure(kind, key).name for key in dict.fromkeys(keys)]
    answers = {
        "12e": f"{listed(names, most=12)}, with the report's charts." * bool(names),
        "20a": "\n".join(flows),
        "20b": "\n".join(tables),
    }
    if dossier.subgroups:
        source, table = dossier.subgroups
        groups = listed([row[0] for row in table.rows[1:]], most=12)
        answers["14"] = f"Performance was compared between groups: {groups}."
        answers["23a"] = f"See Subgroups, in the report ({source})."
    return answers
