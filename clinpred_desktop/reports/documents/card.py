"""A model on one page: what it is for, how well it does, and who has approved it."""

from itertools import zip_longest

from clinpred_desktop.reports.content import Block, Facts, Heading, Report, Table, heading, note
from clinpred_desktop.reports.documents.dictionary import values_text
from clinpred_desktop.reports.documents.dossier import Dossier
from clinpred_desktop.reports.measures import leading, measure
from clinpred_desktop.reports.model_facts import INTENDED_USE
from clinpred_desktop.scoring.inputs import CategoryInput, Input, NumberInput
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.wording import count, local_time, shortened

# Past these the page would shrink beyond reading, so the rest is counted and left to the reports.
_MOST_INPUTS, _MOST_LINES, _MOST_LETTERS, _MOST_GROUPS = 24, 8, 1100, 12
_LONGEST_NAME = 80


def model_card(dossier: Dossier) -> Report:
    model, facts = dossier.model, dossier.facts
    use = [
        ("Purpose", _brief(facts["Predicts"])),
        ("Population", _brief(facts["In whom"])),
        ("Use it", _when(model)),
        ("Do not use it", _when_not(model)),
        ("Bands", _brief(facts.get("Bands", "None are set."))),
    ]
    blocks: list[Block] = [
        heading("What it is for"),
        Facts(items=use),
        heading("Inputs and ranges"),
        *_inputs(model),
        heading("How well it does"),
        *_performance(dossier),
        *_subgroups(dossier),
        heading("Limits, version and approval"),
        Facts(items=_standing(dossier)),
        note(INTENDED_USE),
    ]
    return dossier.document("Model card", blocks).replace(one_page=True)


def _brief(text: str) -> str:
    lines = text.splitlines()
    kept = "\n".join(lines[:_MOST_LINES])[:_MOST_LETTERS]
    return text if kept == text else f"{kept}… (There is more in Models.)"


def _when(model: Model) -> str:
    who = (
        "a patient of that population"
        if model.outcome.population
        else "a patient like those that it was built on"
    )
    return f"For {who}, before the outcome is known, to inform a decision that a clinician makes."


def _when_not(model: Model) -> str:
    return (
        "For other patients or another outcome; to judge what a treatment would change; or as the "
        "only ground for a decision."
        + " Distrust it outside the ranges below."
        * bool(model.inputs)
    )


def _input_cells(item: Input) -> list[str]:
    values = values_text(item)
    if isinstance(item, CategoryInput) and len(values) > _LONGEST_NAME:
        values = f"{len(item.levels)} levels, as in the data dictionary"
    return [shortened(item.label, _LONGEST_NAME), values]


def _inputs(model: Model) -> list[Block]:
    """Two to a line, reading down."""
    if not model.inputs:
        return [note("It has none.")]
    cells = [_input_cells(item) for item in model.inputs[:_MOST_INPUTS]]
    half = (len(cells) + 1) // 2
    pairs = zip_longest(cells[:half], cells[half:], fillvalue=["", ""])
    headings = [Heading(title="Input"), Heading(title="Values")] * min(2, len(cells))
    table = Table.of(headings, ((left + right)[: len(headings)] for left, right in pairs))
    numbers = [item for item in model.inputs if isinstance(item, NumberInput)]
    basis = "the usual ones" if any(n.seen.usual for n in numbers) else "those that it was built on"
    more = len(model.inputs) - len(cells)
    said = f"The ranges are {basis}. " * bool(numbers)
    said += f"The data dictionary has {count(more, 'more input')}." * bool(more)
    return [table, *([note(said.strip())] if said else [])]


def _performance(dossier: Dossier) -> list[Block]:
    origin, kind, local = dossier.model.provenance, dossier.model.outcome.kind, dossier.validation
    sources = {
        "Internal validation": origin.performance.measures,
        "Held-out test": origin.test.measures if origin.test else {},
        f"Here ({local.basis})" if local else "": local.measures if local else {},
    }
    sources = {name: measures for name, measures in sources.items() if measures}
    ranking, slope, error = leading(kind)
    keys = [ranking, slope, "oe_ratio", "mean_error", error]
    rows = [
        [
            measure(kind, key).name,
            *(measure(kind, key).text(m[key]) if key in m else "" for m in sources.values()),
            measure(kind, key).meaning,
        ]
        for key in keys
        if any(key in measures for measures in sources.values())
    ]
    developed = dossier.facts.get("Developed on")
    internal = f"By {origin.performance.basis}. Its intervals are approximate."
    facts = [
        ("Developed on", developed) if developed else ("Source", _brief(origin.source)),
        (
            "Internal validation",
            internal if origin.performance.measures else "No figures are recorded with the model.",
        ),
        ("Validation here", dossier.validation_text or "None is recorded."),
    ]
    if dossier.subgroups is None:
        facts.append(("By subgroup", "Not examined here. It may do worse in some groups."))
    headings = [Heading(title=title) for title in ("Measure", *sources, "How to read it")]
    return [*([Table.of(headings, rows)] if rows else []), Facts(items=facts)]


def _subgroups(dossier: Dossier) -> list[Block]:
    if dossier.subgroups is None:
        return []
    source, table = dossier.subgroups
    said = f"By subgroup ({source})."
    everyone, *groups = table.rows
    if len(groups) > _MOST_GROUPS:
        flagged = [row for row in groups if str(row[-1]).startswith("Flag")]
        said += (
            f" Of {len(groups):,} groups, {count(len(flagged), 'is', 'are')} flagged. "
            f"These are {_MOST_GROUPS}, the flagged first."
        )
        ranked = [*flagged, *(row for row in groups if row not in flagged)]
        table = table.replace(rows=[everyone, *ranked[:_MOST_GROUPS]])
    return [note(said), table]


def _standing(dossier: Dossier) -> list[tuple[str, str]]:
    model, facts = dossier.model, dossier.facts
    made = f", made {local_time(model.provenance.created)}" * ("Made" in facts)
    version = f"{model.version}{made}. {facts['Method']}. Fingerprint {model.fingerprint[:12]}."
    if parent := facts.get("Comes from"):
        version += f" From {parent}."
    approval = dossier.approval or "A draft. No lead has approved it."
    if model.example:
        approval = "An example, for practice. It cannot be approved."
    return [
        (
            "Limits",
            _brief(
                facts.get("Cautions", "None has been recorded. That is not to say it has none.")
            ),
        ),
        ("Version", version),
        ("Approval", _brief(approval)),
    ]
