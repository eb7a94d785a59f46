"""A clinic's view of a model. It is kept in the casebook, never in the model."""

from enum import StrEnum


class Status(StrEnum):
    DRAFT = "draft"
    APPROVED = "approved"
    SUSPENDED = "suspended"
    RETIRED = "retired"

    @property
    def text(self) -> str:
        return "Draft, not approved" if self is Status.DRAFT else self.capitalize()

    @property
    def in_use(self) -> bool:
        """Whether a case can be recorded with it."""
        return self in (Status.DRAFT, Status.APPROVED)

    @property
    def warning(self) -> str:
        return "" if self.in_use else f"This model has been {self}, and is not for patient care."
