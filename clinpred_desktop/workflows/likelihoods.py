"""A finding's likelihood ratio, from whatever its source prints."""

from dataclasses import dataclass, field

from clinpred_desktop.errors import UserError
from clinpred_desktop.values import DecimalMark, number_text, parse_number
from clinpred_desktop.wording import quoted
from clinpred_desktop.workflows.counts import read_count
from clinpred_desktop.workflows.faults import needed

RATIO, ACCURACY, TABLE = "Likelihood ratio", "Sensitivity and specificity", "2 × 2 table"
POSITIVE, NEGATIVE = "Positive", "Negative"
NUMBERS = {
    RATIO: ("Likelihood ratio",),
    ACCURACY: ("Sensitivity (%)", "Specificity (%)"),
    TABLE: ("True positives", "False negatives", "False positives", "True negatives"),
}
_STRONGEST = 1e6


@dataclass
class Finding:
    name: str = ""
    kind: str = RATIO
    result: str = ""  # In this patient. A bare ratio is already that of the result.
    numbers: dict[str, str] = field(default_factory=dict)  # By their titles.


@dataclass(frozen=True)
class Evidence:
    name: str
    text: str
    ratio: float
    variance: float | None = None  # Of its logarithm, where there are counts.
    corrected: bool = False  # For a count of 0.


def evidence_of(finding: Finding, mark: DecimalMark) -> Evidence:
    name = needed(finding.name, "this finding a name")
    texts = [
        needed(finding.numbers.get(title, ""), f"the {title.lower().removesuffix(' (%)')}")
        for title in NUMBERS[finding.kind]
    ]
    if finding.kind == RATIO:
        return _evidence(name, "", parse_number(texts[0], mark=mark))
    result = needed(finding.result, "this patient's result")
    name, positive = f"{name} ({result.lower()})", result == POSITIVE
    if finding.kind == ACCURACY:
        return _from_accuracy(name, [_percent(text, mark) for text in texts], positive=positive)
    return _from_table(name, [read_count(text, mark) for text in texts], positive=positive)


def _percent(text: str, mark: DecimalMark) -> float:
    percent = parse_number(text, "%", mark)
    # A bare 0.9 is far likelier to mean 90% than 0.9%.
    if not 0 < percent <= 100 or (percent <= 1 and not text.endswith("%")):
        raise UserError(
            f"{quoted(text)} is not taken for a percentage.",
            "Type 90 for 90%. For 1% or less, type the % too.",
        )
    return percent


def _from_accuracy(name: str, percents: list[float], *, positive: bool) -> Evidence:
    sensitivity, specificity = percents
    ill, well = (sensitivity, 100 - specificity) if positive else (100 - sensitivity, specificity)
    if not (ill and well):
        raise UserError(
            "At 100%, this result would give certainty, which no study can show.",
            "Give the study's 2 × 2 table instead.",
        )
    source = f"sensitivity {number_text(sensitivity)}%, specificity {number_text(specificity)}%"
    return _evidence(name, source, ill / well)


def _from_table(name: str, counts: list[int], *, positive: bool) -> Evidence:
    ill, well = counts[0] + counts[1], counts[2] + counts[3]
    if not (ill and well):
        raise UserError("The table needs people with and without the condition.", "Check it.")
    with_it, without = counts[0::2] if positive else counts[1::2]
    if not (with_it or without):
        raise UserError("Nobody in this table had that result.", "Check it.")
    source = f"in {with_it:,} of {ill:,} with the condition and {without:,} of {well:,} without"
    half = 0.5 * (0 in counts)
    shares = [(with_it + half, ill + 2 * half), (without + half, well + 2 * half)]
    # The log method: Simel, Samsa and Matchar, J Clin Epidemiol 1991;44:763-770.
    variance = sum(1 / some - 1 / everyone for some, everyone in shares)
    among_ill, among_well = (some / everyone for some, everyone in shares)
    return _evidence(name, source, among_ill / among_well, variance, corrected=bool(half))


def _evidence(
    name: str, source: str, ratio: float, variance: float | None = None, *, corrected: bool = False
) -> Evidence:
    if not 1 / _STRONGEST <= ratio <= _STRONGEST:
        raise UserError(
            f"A likelihood ratio of {number_text(ratio, 3)} cannot be used.",
            "It is above 0, and under 1 for a finding that speaks against the condition.",
        )
    text = f"likelihood ratio {number_text(ratio, 3 if source else 15)}"
    return Evidence(name, f"{text} ({source})" if source else text, ratio, variance, corrected)
