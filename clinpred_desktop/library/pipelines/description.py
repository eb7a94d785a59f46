"""What the user says of a pipeline, and the model that the two make together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.pipelines.forests import Forest
from clinpred_desktop.library.pipelines.pipeline import Pipeline, refusals
from clinpred_desktop.library.pipelines.sources import Source
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput, Spread
from clinpred_desktop.scoring.links import LogisticLink
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.outcomes import (
    BinaryOutcome,
    NumberOutcome,
    Outcome,
    UnorderedOutcome,
)
from clinpred_desktop.scoring.predictors import (
    ForestPredictor,
    LeafScale,
    LinearPredictor,
    MultinomialPredictor,
    Predictor,
)
from clinpred_desktop.scoring.provenance import Provenance
from clinpred_desktop.scoring.rules import NO_BANDS, Band, Caution
from clinpred_desktop.scoring.terms import Feature, Term
from clinpred_desktop.scoring.ticks import round_ends
from clinpred_desktop.values import fold, match_level, tidy
from clinpred_desktop.wording import count, listed, quoted

IMPORTED = "imported"
_FLOOR = 1e-12  # Keeps the log odds finite where every tree agrees.
_FEWEST_IN_A_LEAF, _LONGEST_NAME = 5, 200
_UNCHECKED = (
    "No worked example or validation came with it, and it has no interval. Compare a few cases "
    "with its author's results, and validate it on your own patients."
)
_REBALANCED = (
    "It was fitted with class weights, so its risks are probably distorted. Validate and update it "
    "before relying on them."
)


@dataclass(frozen=True)
class InputWords:
    """A blank leaves it as the file has it."""

    name: str = ""
    label: str = ""
    unit: str = ""
    usual: tuple[float, float] | None = None


@dataclass(frozen=True)
class Description:
    name: str
    predicts: str  # What happens, what is measured, or what the classes are of.
    event: str = ""
    unit: str = ""
    population: str = ""
    inputs: Mapping[str, InputWords] = field(default_factory=dict)  # By their names in the file.


def usual_range(source: Source) -> tuple[float, float] | None:
    """Rounded outwards, since a scaler's extremes are single patients' values."""
    if source.usual is None:
        return None
    low, high = source.usual
    return round_ends(low, high, 25) if 1e-100 < high - low < 1e100 else None


def cautions_of(pipeline: Pipeline) -> list[str]:
    """Shown with every result."""
    return [_REBALANCED] * pipeline.rebalanced


def notes_of(pipeline: Pipeline) -> list[str]:
    fitted = pipeline.fitted
    if not isinstance(fitted, Forest) or fitted.smallest_leaf >= _FEWEST_IN_A_LEAF:
        return []
    return [
        f"Its smallest leaf holds {count(fitted.smallest_leaf, 'patient')}. Leaves of under "
        f"{_FEWEST_IN_A_LEAF} give unsteady results, and can reveal the outcomes of those who "
        "were in its data, so share it with care."
    ]


def described(pipeline: Pipeline, said: Description) -> Model:
    if not 0 < len(tidy(said.name)) <= _LONGEST_NAME:
        raise UserError("The model needs a name.", f"Give one of up to {_LONGEST_NAME} letters.")
    outcome = _outcome(pipeline.classes, said)
    words = [said.inputs.get(source.name, InputWords()) for source in pipeline.sources]
    names = _names(pipeline.sources, words)
    ranges = [_range(*each) for each in zip(pipeline.sources, names, words, strict=True)]
    swapped = isinstance(outcome, BinaryOutcome) and outcome.events[0] == pipeline.classes[0]
    bands = outcome.levels if isinstance(outcome, UnorderedOutcome) else [NO_BANDS]
    with refusals(pipeline.file_name):
        model = Model(
            name=tidy(said.name),
            outcome=outcome,
            inputs=list(map(_input, pipeline.sources, names, words, ranges)),
            predictor=_predictor(pipeline, names, swapped),
            links=[LogisticLink()] if pipeline.classes else [],
            bands=[Band(name=name) for name in bands],
            cautions=[Caution(text=text) for text in cautions_of(pipeline)],
            provenance=Provenance(
                created=datetime.now(UTC).replace(microsecond=0),
                method=IMPORTED,
                tuning=f"{pipeline.estimator}, from scikit-learn {pipeline.version}",
                source=pipeline.file_name,
                checked=_UNCHECKED,
                notes=notes_of(pipeline),
            ),
        )
        return model_file.reopened(model)


def _outcome(classes: Sequence[str], said: Description) -> Outcome:
    predicts, population = tidy(said.predicts), tidy(said.population)
    event = match_level(said.event, classes)
    if len(classes) == 2 and event is None:
        choices = listed([quoted(name) for name in classes], "or")
        raise UserError("The file does not say which class is the event.", f"Choose {choices}.")
    if not predicts:
        wanted = "what happens, as in “die within 30 days”" if len(classes) == 2 else "what it is"
        raise UserError("The file does not say what it predicts.", f"Say {wanted}.")
    if not classes:
        return NumberOutcome(
            column="outcome", label=predicts, unit=tidy(said.unit), population=population
        )
    if len(classes) > 2 or event is None:
        return UnorderedOutcome(
            column="outcome", levels=classes, label=predicts, population=population
        )
    return BinaryOutcome(
        column="outcome",
        events=[classes[event]],
        non_events=[classes[1 - event]],
        happens=predicts,
        population=population,
    )


def _names(sources: Sequence[Source], words: Sequence[InputWords]) -> list[str]:
    names = [tidy(own.name) or source.name for source, own in zip(sources, words, strict=True)]
    folded = [fold(name) for name in names]
    for name in names:
        if not name or folded.count(fold(name)) > 1:
            raise UserError(
                f"{quoted(name)} cannot be told from the other columns.", "Give each its own name."
            )
    return names


def _range(source: Source, name: str, words: InputWords) -> tuple[float, float]:
    if source.levels:
        return 0, len(source.levels) - 1
    usual = words.usual or usual_range(source)
    if usual is None or usual[0] >= usual[1]:
        raise UserError(
            f"{quoted(name)} needs a usual range, for its scale and to query slips.",
            "Give its lowest and then its highest usual value.",
        )
    return usual


def _input(source: Source, name: str, words: InputWords, usual: tuple[float, float]) -> Input:
    label = tidy(words.label) or name
    if source.levels:
        counts = [0] * len(source.levels)
        return CategoryInput(
            name=name, label=label, fill=source.fill, levels=source.levels, counts=counts
        )
    seen = Spread.between(*usual)
    return NumberInput(name=name, label=label, fill=source.fill, unit=tidy(words.unit), seen=seen)


def _predictor(pipeline: Pipeline, names: Sequence[str], swapped: bool) -> Predictor:
    fitted, classes = pipeline.fitted, len(pipeline.classes)
    terms = [
        Term(features=[_feature(source, name, for_trees=isinstance(fitted, Forest))])
        for source, name in zip(pipeline.sources, names, strict=True)
    ]
    if isinstance(fitted, Forest):
        scale: LeafScale = "ratios" if classes > 2 else "cumulative" if classes else "value"
        packed = fitted.trees(pipeline.sources, swapped=swapped).to_bytes()
        return ForestPredictor(terms=terms, packed=packed, scale=scale, floor=_FLOOR)
    if classes > 2:
        return MultinomialPredictor(terms=terms, coefficients=fitted.tolist())
    return LinearPredictor(terms=terms, coefficients=(-fitted if swapped else fitted)[0].tolist())


def _feature(source: Source, name: str, *, for_trees: bool) -> Feature:
    if source.levels or not for_trees:
        return Feature(input=name, levels=len(source.levels), every_level=for_trees)
    [column] = source.columns.values()
    return Feature(input=name, scalings=column.scalings)
