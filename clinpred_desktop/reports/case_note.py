"""A case as plain text, to paste into the patient's notes."""

from clinpred_desktop.casebook.records import Assessment, Case
from clinpred_desktop.scoring.rules import NO_BANDS
from clinpred_desktop.values import tidy
from clinpred_desktop.wording import local_time

PRACTICE = "PRACTICE: an example model, not for patient care."


def decision_lines(case: Case) -> list[str]:
    decision = case.decision
    lines = [f"{decision.text}. {case.clinician}, {local_time(case.at)}."]
    lines += [f"Reason: {decision.reason.text}."] if decision.reason else []
    return lines + ([f"Note: {decision.note}"] if decision.note else [])


def result_lines(assessment: Assessment) -> list[str]:
    return [
        f"{assessment.subject}: {assessment.headline} ({assessment.interval})."
        + (assessment.base_rate and f" {assessment.base_rate}."),
        assessment.sentence,
        *detail_lines(assessment),
        *[tidy(f"{assessment.band_text}. {assessment.action} {assessment.steadiness}")]
        * (assessment.band != NO_BANDS),
    ]


def detail_lines(assessment: Assessment) -> list[str]:
    lines: dict[str, str] = {}
    for detail in assessment.details:
        name = detail.name.strip("“”")
        lines.pop(name, None)  # Reaching the last level is being at it, so it is listed once.
        interval = f" ({detail.interval})" if detail.interval else ""
        lines[name] = f"  {detail.name}: {detail.text}{interval}"
    return list(lines.values()) if len(lines) > 1 else []


def case_note(assessment: Assessment, patient: str, case: Case | None, *, practice: bool) -> str:
    values = "; ".join(f"{item.label} {item.text}" for item in assessment.entered)
    lines = [
        PRACTICE if practice else "",
        f"Risk assessment: {assessment.model_title} ({assessment.status.text.lower()})",
        assessment.status.warning,
        f"Patient: {patient}" if patient else "",
        f"Values: {values}" if values else "",
        *result_lines(assessment),
        *(notice.text for notice in assessment.notices),
        *(decision_lines(case) if case else ["No decision has been recorded."]),
    ]
    return "\n".join(filter(None, lines))
