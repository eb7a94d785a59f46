"""Running a command, and reporting a user's error as one message and exit code 2."""

import io
import json
import sys
from collections.abc import Sequence
from importlib import import_module

from clinpred_desktop.cli.output import Command
from clinpred_desktop.cli.parser import make_parser
from clinpred_desktop.errors import UserError


def run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console may lack a column's letters.
            stream.reconfigure(errors="backslashreplace")
    try:
        options = make_parser().parse_args(arguments)
        output = _command(options.command)(options)
    except UserError as error:
        print(f"clinpred: {error}", file=sys.stderr)
        return 2
    if options.json:
        print(json.dumps(output.data | {"warnings": output.warnings}, indent=2, allow_nan=False))
    else:
        print("\n".join([*output.lines, *(f"Note: {warning}" for warning in output.warnings)]))
    return output.exit_code


def _command(name: str) -> Command:
    return import_module(f"clinpred_desktop.cli.{name.replace('-', '_')}").run
