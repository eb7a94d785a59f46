"""clinpred inspect"""

from argparse import Namespace

from clinpred_desktop.cli.output import Output
from clinpred_desktop.cli.sheets import open_table, ways_to_answer
from clinpred_desktop.wording import count
from clinpred_desktop.workflows.profile import profile


def run(options: Namespace) -> Output:
    table = open_table(options.file, options)
    size = f"{count(len(table), 'row')} and {count(len(table.columns), 'column')}"
    header = f", under the header in row {table.sheet.header_row}" if table.sheet.header_row else ""
    lines = [f"{table.name}: {size}{header}."]
    if encoding := table.sheet.grid.encoding:
        lines.append(f"Read as {encoding} text. If letters or signs look wrong, give --encoding.")
    width = min(40, max(len(column.name) for column in table.columns))
    columns, changes = [], []
    for column in table.columns:
        found = profile(column)
        missing = f"; {found.missing:,} missing" if found.missing else ""
        lines.append(f"  {column.name:<{width}}  {column.kind:<16}  {found.summary}{missing}")
        described: dict[str, object] = {"name": column.name, "kind": column.kind}
        described |= {"unit": column.typed.unit, "missing": found.missing, "summary": found.summary}
        if column.kind.has_levels:
            described["levels"] = dict(zip(column.levels, found.counts, strict=False))
        columns.append(described)
        changes += column.typed.changes
    lines += [f"Changed: {change.text(8)}" for change in changes]
    questions = [f"{d.question} {ways_to_answer(d)}" for d in table.doubts(table.columns)]
    listed = [
        {"column": c.column, "before": c.before, "after": c.after, "rows": c.rows.tolist()}
        for c in changes
    ]
    data = {
        "rows": len(table),
        "header_row": table.sheet.header_row,
        "sheet": table.sheet.grid.sheet,
        "encoding": encoding,
    }
    return Output(
        lines, {**data, "columns": columns, "changes": listed}, table.sheet.notes + questions
    )
