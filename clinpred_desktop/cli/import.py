"""clinpred import"""

from argparse import Namespace

from clinpred_desktop.cli.output import Output
from clinpred_desktop.cli.sheets import malformed, pairs
from clinpred_desktop.errors import UserError
from clinpred_desktop.files import check_writable
from clinpred_desktop.library.pipelines import pipeline as pipelines
from clinpred_desktop.library.pipelines.description import (
    Description,
    InputWords,
    cautions_of,
    described,
    usual_range,
)
from clinpred_desktop.library.pipelines.pipeline import Pipeline
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.values import fold, parse_number
from clinpred_desktop.wording import listed, quoted
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.importing import is_pipeline, read_model

_WORDS = ("name", "event", "happens", "measures", "population", "rename", "label", "unit", "range")
_OUTCOME = "outcome"


def run(options: Namespace) -> Output:
    if options.out:
        check_writable(options.out, options.file)
    model, warnings = _read(options)
    if options.out:
        model_file.save(model, options.out)
        done = f"Saved {options.out}."
    else:
        model = Clinic().library.add(model)
        done = f"{model.title} is in the library."
    data: dict[str, object] = {
        "name": model.name,
        "version": model.version,
        "fingerprint": model.fingerprint,
        "inputs": [item.name for item in model.inputs],
    }
    facts = [f"{name}: {text}" for name, text in model_facts(model) if name != "Cautions"]
    return Output([*facts, done], data, [*warnings, *model.provenance.notes])


def _read(options: Namespace) -> tuple[Model, list[str]]:
    """The model, and what to warn of."""
    if is_pipeline(options.file):
        pipeline = pipelines.load(options.file)
        _check_options(pipeline, options)
        return described(pipeline, _description(pipeline, options)), cautions_of(pipeline)
    if given := [f"--{word}" for word in _WORDS if getattr(options, word)]:
        raise UserError(f"{options.file.name} describes itself.", f"Leave out {listed(given)}.")
    return read_model(options.file), []


def _check_options(pipeline: Pipeline, options: Namespace) -> None:
    binary = len(pipeline.classes) == 2
    classes = listed([quoted(name) for name in pipeline.classes], most=12)
    what = f"{options.file.name} predicts {f'the classes {classes}' if classes else 'a number'}."
    needed, others = ("event", "happens"), ("measures",)
    wanted, unwanted = (needed, others) if binary else (others, needed)
    if extra := [f"--{word}" for word in unwanted if getattr(options, word)]:
        raise UserError(what, f"Leave out {listed(extra)}.")
    if absent := [f"--{word}" for word in ("name", *wanted) if not getattr(options, word)]:
        raise UserError(what, f"Say what it is with {listed(absent)}.")


def _description(pipeline: Pipeline, options: Namespace) -> Description:
    known = {fold(source.name): source.name for source in pipeline.sources}
    names = _by_column(options.rename, "COL=NAME", known)
    known |= {fold(new): old for old, new in names.items()}
    labels = _by_column(options.label, "COL=TEXT", known)
    units = _by_column(options.unit, "COL=TEXT", {_OUTCOME: ""} | known)
    ranges = _by_column(options.range, "COL=LOW:HIGH", known)
    unranged = [
        names.get(source.name, source.name)
        for source in pipeline.sources
        if not (source.levels or source.name in ranges or usual_range(source))
    ]
    if unranged:
        raise UserError(
            f"The file gives no usual range for {listed(unranged, most=30)}.",
            f"Give each as in --range {unranged[0]}=LOW:HIGH.",
        )
    inputs = {
        name: InputWords(
            names.get(name, ""),
            labels.get(name, ""),
            units.get(name, ""),
            _range(ranges[name]) if name in ranges else None,
        )
        for name in known.values()
    }
    predicts = options.happens or options.measures
    return Description(
        options.name, predicts, options.event, units.get("", ""), options.population, inputs
    )


def _by_column(texts: list[str], form: str, known: dict[str, str]) -> dict[str, str]:
    found = {}
    for name, text in pairs(texts, form):
        if fold(name) not in known:
            raise UserError(
                f"The model has no column {quoted(name)}.",
                f"It has {listed(list(known), most=30)}.",
            )
        found[known[fold(name)]] = text
    return found


def _range(text: str) -> tuple[float, float]:
    low, colon, high = text.partition(":")
    if not colon:
        raise malformed(text, "LOW:HIGH")
    return parse_number(low), parse_number(high)
