"""Problems that a user can put right. Any other exception is a fault in the program."""

from collections.abc import Callable


class UserError(Exception):
    """Says what is wrong and what to do about it, in words fit to show as they are."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause
        self.remedy = remedy


class Cancelled(Exception):
    """The user stopped a long job."""


# Long jobs report the share that is done, from 0 to 1. The call raises Cancelled to stop them.
Progress = Callable[[float], None]


def unwatched(_done: float) -> None:
    """The progress of a job that nobody is watching."""
