"""Counts of people, as they are typed from a paper."""

from clinpred_desktop.errors import UserError
from clinpred_desktop.values import DecimalMark, parse_number
from clinpred_desktop.wording import quoted

_MOST_PEOPLE = 10**10


def read_count(text: str, mark: DecimalMark) -> int:
    number = parse_number(text, mark=mark)
    if not (0 <= number <= _MOST_PEOPLE and number.is_integer()):
        raise UserError(f"{quoted(text)} is not a count.", "Type a whole number of people.")
    return int(number)


def read_share(events: str, patients: str, mark: DecimalMark) -> tuple[int, int]:
    some, everyone = read_count(events, mark), read_count(patients, mark)
    if some > everyone or not everyone:
        raise UserError(f"There cannot be {some:,} of {everyone:,}.", "Correct the counts.")
    return some, everyone
