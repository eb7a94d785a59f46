"""Several problems on one form, each with its place."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from clinpred_desktop.errors import UserError
from clinpred_desktop.values import tidy


class Blank(UserError):
    """Something has yet to be given, and nothing is wrong."""


class Fault(NamedTuple):
    place: str  # A field of the form.
    row: int | None
    text: str
    blank: bool


class Faults(list[Fault]):
    @contextmanager
    def at(self, place: str, row: int | None = None) -> Iterator[None]:
        """Notes a user's error and carries on, so that each can be shown beside its cause."""
        try:
            yield
        except UserError as error:
            self.append(Fault(place, row, str(error), isinstance(error, Blank)))

    def find(self, place: str, row: int | None = None) -> Fault | None:
        return next((fault for fault in self if (fault.place, fault.row) == (place, row)), None)


def needed(text: str, what: str) -> str:
    if not tidy(text):
        raise Blank(f"Give {what}.")
    return tidy(text)
