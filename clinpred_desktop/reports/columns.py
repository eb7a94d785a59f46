"""A table as it is read, on screen or paper: an estimate and its interval share one column."""

from dataclasses import dataclass

from clinpred_desktop.reports.content import Format, Table


@dataclass(frozen=True)
class Column:
    title: str
    numeric: bool
    values: list[str]
    intervals: list[str]  # Blank where there is none.

    def joined(self, gap: str) -> list[str]:
        pairs = zip(self.values, self.intervals, strict=True)
        return [f"{value}{gap}{interval}" if interval else value for value, interval in pairs]


def columns_of(table: Table) -> list[Column]:
    columns = []
    for index, head in enumerate(table.headings):
        if head.group and head.title in ("Lower", "Upper"):
            continue
        estimate = bool(head.group) and head.title == "Estimate"
        following = [one.title for one in table.headings[index + 1 : index + 3]]
        values = [head.format.show(row[index]) for row in table.rows]
        intervals = [""] * len(values)
        if estimate and following == ["Lower", "Upper"]:
            bounds = (map(head.format.show, row[index + 1 : index + 3]) for row in table.rows)
            intervals = [f"({low} to {high})" if low else "" for low, high in bounds]
        title = head.group if estimate else head.title
        columns.append(Column(title, head.format is not Format.TEXT, values, intervals))
    return columns
