"""All that is known of a model, from which its documents are written."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from clinpred_desktop.library.library import LocalCheck
from clinpred_desktop.reports.content import Block, Evidence, Heading, Report, Section, Table
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.wording import count, local_time


@dataclass(frozen=True)
class Dossier:
    model: Model
    status: Status
    approval: str  # Who last set its status, when and why. Blank if no one has.
    reports: Sequence[Report]  # The oldest first.
    check: LocalCheck | None

    @cached_property
    def facts(self) -> dict[str, str]:
        return dict(model_facts(self.model))

    @property
    def fit_report(self) -> Report | None:
        fits = (r for r in reversed(self.reports) if r.evidence and not r.evidence.verdict)
        return next(fits, None)

    @property
    def validation_report(self) -> Report | None:
        """The latest or, if that is only apparent, the latest on other patients."""
        found = [(r, r.evidence) for r in self.reports if r.evidence and r.evidence.verdict]
        external = [report for report, evidence in found if evidence.basis == "external"]
        return next(reversed(external or [report for report, _ in found]), None)

    @property
    def validation(self) -> Evidence | None:
        return self.validation_report.evidence if self.validation_report else None

    @property
    def later_check(self) -> LocalCheck | None:
        """A validation from the command line leaves its verdict in the library, but no report."""
        check, evidence = self.check, self.validation
        if check is None or check.internal:
            return None
        same = evidence and (evidence.rows, f"{evidence.verdict}.") == (check.rows, check.verdict)
        return None if same else check

    @property
    def validation_text(self) -> str:
        report, evidence, lines = self.validation_report, self.validation, []
        if check := self.later_check:
            lines.append(f"{_label(check)}: {count(check.rows, 'row')}. {check.verdict}")
        if report and evidence:
            earlier = "The figures are from an earlier one. " * bool(lines)
            lines.append(f"{earlier}{report.label}: {evidence.checked_on}. {evidence.verdict}.")
        return "\n".join(lines)

    @property
    def subgroups(self) -> tuple[str, Table] | None:
        """Where the latest table of them is from, and the table, whose first row is everyone."""
        if (check := self.later_check) and check.subgroups:
            titles, *rows = check.subgroups
            return _label(check), Table.of([Heading(title=title) for title in titles], rows)
        for report in reversed(self.reports):
            if table := report.first_table("Subgroups"):
                return report.label, table
        return None

    def document(self, name: str, blocks: Sequence[Block]) -> Report:
        return Report(
            title=self.model.title,
            label=f"{name}, {local_time(datetime.now(UTC))}",
            status=self.status,
            example=self.model.example,
            sections=[Section(title=name, blocks=blocks)],
        )


def _label(check: LocalCheck) -> str:
    return f"External validation, {local_time(check.at)}"
