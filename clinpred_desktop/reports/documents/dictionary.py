"""What each of a model's inputs is, and which values it takes."""

from clinpred_desktop.reports.content import Block, Heading, Report, Table, Text, note
from clinpred_desktop.reports.documents.dossier import Dossier
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.wording import listed

_HEADINGS = ("Column", "Meaning", "Kind", "Values", "Notes")


def data_dictionary(dossier: Dossier) -> Report:
    model, facts = dossier.model, dossier.facts
    rows = [
        [item.name, item.label, _kind(item), values_text(item), "\n".join(_notes(item))]
        for item in model.inputs
    ]
    outcome = [f"{name}: {facts[name]}" for name in ("Predicts", "The event") if name in facts]
    blocks: list[Block] = [
        *(Text(text=line.rstrip(".") + ".") for line in outcome),
        Table.of([Heading(title=title) for title in _HEADINGS], rows)
        if rows
        else Text(text="This model has no inputs."),
        note(
            "A sheet's columns are matched by name, whatever their letter case. Unless the notes "
            "say otherwise, a range is that of the development data, a number outside it is "
            "scored with a warning, and a blank is missing."
        ),
    ]
    return dossier.document("Data dictionary", blocks)


def values_text(item: Input) -> str:
    if isinstance(item, CategoryInput):
        return "; ".join(item.levels)
    span, comma, steps = item.seen_text.partition(", in ")
    return f"{span} {item.unit}".strip() + comma + steps


def _kind(item: Input) -> str:
    if isinstance(item, CategoryInput):
        return "Category"
    return "Whole number" if item.whole else "Number"


def _notes(item: Input) -> list[str]:
    notes = [item.help]
    if isinstance(item, NumberInput):
        notes.append("The range is the usual one." * item.seen.usual)
        if {item.minimum, item.maximum, item.above, item.below} != {None}:
            notes.append(item.limits_text)
        if item.other_units:
            notes.append(f"Also taken in {listed([u.name for u in item.other_units], 'or')}.")
        notes.append("Its unit must be given." * item.unit_required)
    if item.asked_if:
        notes.append(f"Asked only if {item.asked_if}.")
    if item.fill is not None:
        notes.append(f"The model takes a blank as {item.describe(item.fill, 6)}.")
    if item.aliases:
        notes.append(f"Also known as {listed(item.aliases, 'or')}.")
    return [text for text in notes if text]
