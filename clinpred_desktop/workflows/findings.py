"""A probability with no data at all: a base rate, moved by one patient's findings."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime

from clinpred_desktop.casebook.records import Assessment, Entered, Notice
from clinpred_desktop.errors import UserError
from clinpred_desktop.library.definitions import Definition
from clinpred_desktop.scoring.arrays import Z95
from clinpred_desktop.scoring.equation import Item
from clinpred_desktop.scoring.findings import INDEPENDENCE
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.rounding import threshold_text
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.values import DecimalMark, parse_risk, tidy
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.assess import assess
from clinpred_desktop.workflows.counts import read_share
from clinpred_desktop.workflows.faults import Faults, needed
from clinpred_desktop.workflows.likelihoods import Evidence, Finding, evidence_of

METHOD, MOST_FINDINGS, LONGEST_CONDITION = "findings", 20, 120
_LONGEST_ODDS = 1e8


@dataclass
class Worksheet:
    """As it is typed. It is about one patient, so it is never stored outside the casebook."""

    condition: str = ""
    counted: bool = False  # The base rate is given as counts.
    base_rate: str = ""
    events: str = ""
    patients: str = ""
    findings: list[Finding] = field(default_factory=list)
    test_from: str = ""
    treat_from: str = ""


@dataclass(frozen=True)
class Reasoning:
    """A model for this patient alone, and what went into it."""

    sheet: Worksheet
    model: Model
    entered: list[Entered]
    notes: list[str]

    def assessment(self, status: Status = Status.DRAFT) -> Assessment:
        shown = assess(self.model, status, {})
        return shown.replace(
            entered=self.entered,
            interval="no interval" if shown.figure.lower is None else shown.interval,
            notices=[*shown.notices, *(Notice(kind="caution", text=note) for note in self.notes)],
        )


def reason(sheet: Worksheet, mark: DecimalMark) -> tuple[Reasoning | None, Faults]:
    """A finding with a blank is not yet counted, so it can be used only if there are no faults."""
    faults, start, findings = Faults(), None, []
    with faults.at("condition"):
        needed(sheet.condition, "the condition a name")
    with faults.at("base_rate"):
        start = _start(sheet, mark)
    for at, finding in enumerate(sheet.findings):
        with faults.at("findings", at):
            findings.append(evidence_of(finding, mark))
            if start:
                _check_doubt(math.prod(one.ratio for one in (start, *findings)))
    with faults.at("thresholds"):
        bands = _bands(sheet, mark)
    if start is None or not all(fault.blank for fault in faults):
        return None, faults
    return _reasoning(sheet, start, findings, bands), faults


def _check_doubt(odds: float) -> None:
    """Past this, the steps could not be shown rightly."""
    if not 1 / _LONGEST_ODDS < odds < _LONGEST_ODDS:
        raise UserError("This comes nearer to certainty than any study can.", "Check the figures.")


def _risk(text: str, mark: DecimalMark) -> float:
    risk = parse_risk(text, mark)
    _check_doubt(risk / (1 - risk) if risk < 1 else math.inf)
    return risk


def _start(sheet: Worksheet, mark: DecimalMark) -> Evidence:
    """Its ratio is the odds."""
    if not sheet.counted:
        rate = _risk(needed(sheet.base_rate, "the base rate"), mark)
        return Evidence("Base rate", threshold_text(rate), rate / (1 - rate))
    events = needed(sheet.events, "the number who had the condition")
    some, everyone = read_share(events, needed(sheet.patients, "the number of patients"), mark)
    half = 0.5 * (some in (0, everyone))
    with_it, without = some + half, everyone - some + half
    text = f"{some:,} of {everyone:,}"
    return Evidence("Base rate", text, with_it / without, 1 / with_it + 1 / without, bool(half))


def _bands(sheet: Worksheet, mark: DecimalMark) -> list[Band]:
    test, treat = (
        _risk(text, mark) if text.strip() else None for text in (sheet.test_from, sheet.treat_from)
    )
    if test and treat and test >= treat:
        raise UserError("The threshold for testing is not the lower.", "Correct one of them.")
    above = [
        Band(name=name, start=start, action=f"At or above your threshold for {doing}.")
        for name, start, doing in (("Test", test, "testing"), ("Treat", treat, "treating"))
        if start
    ]
    name, doing = ("Do not test", "testing") if test else ("Do not treat", "treating")
    return [Band(name=name, action=f"Below your threshold for {doing}."), *above] if above else []


def _reasoning(
    sheet: Worksheet, start: Evidence, findings: list[Evidence], bands: list[Band]
) -> Reasoning:
    condition, every = tidy(sheet.condition) or "the condition", [start, *findings]
    odds = f"ln({start.ratio!r}) + sum"
    variance = sum(one.variance or 0 for one in every)
    uncounted = [one.name for one in findings if one.variance is None]
    margin = Z95 * math.sqrt(variance)
    bounded = variance > 0 and not uncounted
    model = Definition(
        name=f"Probability of {condition}",
        citation="The base rate and findings that were entered for this patient",
        happens=f"have {condition}",
        base_rate=start.ratio / (1 + start.ratio),
        inputs=(),
        form="ratios",
        terms=tuple(
            Item(formula=f"ln({one.ratio!r})", coefficients=(1,), label=one.name)
            for one in findings
        ),
        results=(f"expit({odds})",),
        bounds=(f"expit({odds} - {margin!r})", f"expit({odds} + {margin!r})") if bounded else None,
        bands=tuple(bands),
    ).model(METHOD, datetime.now(UTC).replace(microsecond=0))
    notes = [INDEPENDENCE] * (len(findings) > 1)
    if bounded:
        certain = ", and takes the base rate as certain" * (start.variance is None)
        notes.append(
            f"The interval allows only for chance in the counts{certain}. It leaves out how this "
            "patient differs from those studied."
        )
    elif variance:
        notes.append(f"There is no interval, since there are no counts for {listed(uncounted)}.")
    if corrected := [one.name for one in every if one.corrected]:
        notes.append(f"{listed(corrected)}: a count was 0, so 0.5 was added to each.")
    entered = [
        Entered(input=f"step {at}", label=one.name, text=one.text, value=None)
        for at, one in enumerate(every)
    ]
    return Reasoning(sheet, model, entered, notes)
