"""The commands and their options."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, NoReturn

from clinpred_desktop import __version__
from clinpred_desktop.errors import UserError


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}.", f"See “{self.prog} --help”.")


class _CommandParser(_Parser):
    """Lets options stand between the other arguments, as in `validate MODEL --json FILE`."""

    _inside = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._inside:  # Before Python 3.12, the intermixed parser calls this method itself.
            return super().parse_known_args(args, namespace)
        self._inside = True
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._inside = False


def _many(parser: Any, name: str, metavar: str, help_text: str) -> None:
    parser.add_argument(name, action="append", default=[], metavar=metavar, help=help_text)


def make_parser() -> ArgumentParser:
    parser = _Parser(prog="clinpred", description="With no command, opens the window.")
    parser.add_argument("--version", action="version", version=f"ClinPred {__version__}")
    commands = parser.add_subparsers(
        dest="command", required=True, metavar="COMMAND", parser_class=_CommandParser
    )

    def command(name: str, summary: str) -> ArgumentParser:
        made = commands.add_parser(name, help=summary, description=summary)
        made.add_argument("--json", action="store_true", help="print the result as JSON")
        return made

    inspect = command("inspect", "Show how a sheet is read, and what is in doubt.")
    inspect.add_argument("file", type=Path)
    _sheet_options(inspect)

    fit = command("fit", "Fit and validate a model.")
    fit.add_argument("file", type=Path)
    _outcome_options(fit, required=True)
    fit.add_argument("--predictor", action="extend", nargs="+", default=[], metavar="COL")
    _many(fit, "--spline", "COL:KNOTS", "a restricted cubic spline, with 3 to 7 knots")
    _many(fit, "--log", "COL[:SHIFT]", "the logarithm, after adding SHIFT")
    _many(fit, "--interaction", "COL:COL", "the product of two predictors")
    fit.add_argument("--method", default="logistic", help="logistic (the default) or firth")
    fit.add_argument("--validation", choices=["bootstrap", "cv"], help="instead of the usual rule")
    fit.add_argument("--resamples", type=int, default=500, metavar="N", help="for the bootstrap")
    fit.add_argument("--seed", type=int, default=1, metavar="N")
    fit.add_argument("--out", type=Path, required=True, metavar="MODEL.clinpred")
    words = fit.add_argument_group("what the clinician sees")
    words.add_argument("--name", help="the model's name; by default, the file's")
    words.add_argument("--happens", default="", help="completes “about 24 ...”, as in “die”")
    words.add_argument("--by-when", default="", help="as in “within 20 years”")
    words.add_argument("--population", default="", help="in whom it predicts")
    _many(words, "--label", "COL=TEXT", "a predictor's name on the form")
    _many(words, "--unit", "COL=TEXT", "a predictor's unit")
    _many(words, "--band", "START:NAME[:ACTION]", "as in “20%%:High:Refer today”; one starts at 0")
    _sheet_options(fit)

    score = command("score", "Give the risk for one case, or for every row of a sheet.")
    score.add_argument("model", help="a file, or a name in the library")
    score.add_argument(
        "values", nargs="*", default=[], metavar="NAME=VALUE", help="a value may be “unknown”"
    )
    score.add_argument("--cases", type=Path, metavar="FILE")
    score.add_argument("--out", type=Path, metavar="FILE", help="an .xlsx or .csv file")
    _sheet_options(score, matching=True)

    validate = command("validate", "Check a model, or a column of risks, against outcomes.")
    validate.add_argument("model", nargs="?", help="a file, or a name in the library")
    validate.add_argument("file", type=Path)
    validate.add_argument("--risk-column", metavar="COL", help="instead of a model")
    validate.add_argument(
        "--overlap", action="store_true", help="some of these patients helped to build it"
    )
    _outcome_options(validate, required=False)
    _many(validate, "--threshold", "P", "as in 0.2 or 20%%; by default, the model's own")
    _sheet_options(validate, matching=True)

    command("self-test", "Load, fit, score, record and export, in a scratch folder.")
    return parser


def _outcome_options(parser: ArgumentParser, *, required: bool) -> None:
    parser.add_argument("--outcome", required=required, metavar="COL")
    _many(parser, "--event", "LEVEL", "a level of the outcome that is the event")
    _many(parser, "--no-event", "LEVEL", "a level that is not, where there are several")
    _many(parser, "--leave-out", "LEVEL", "a level whose rows are not used")
    parser.add_argument("--missing", choices=["drop", "impute"], help="for incomplete rows")
    parser.add_argument("--patient", metavar="COL", help="where a patient has several rows")
    parser.add_argument("--report", type=Path, metavar="FILE.xlsx")


def _sheet_options(parser: ArgumentParser, *, matching: bool = False) -> None:
    group = parser.add_argument_group("reading the sheet")
    group.add_argument("--sheet", metavar="NAME")
    group.add_argument("--header-row", type=int, metavar="N")
    group.add_argument("--encoding", metavar="NAME")
    group.add_argument("--separator", choices=[",", ";", "|", "tab"], metavar="MARK")
    _many(group, "--category", "COL", "read codes such as 1, 2, 3 as levels")
    _many(group, "--number", "COL", "read as numbers")
    _many(group, "--answer", "COL:TEXT=VALUE", "answer a question, or rename or merge a level")
    _many(group, "--where", "CONDITION", "use only these rows, as in “age>=18”")
    _many(group, "--cutoff", "NAME=CONDITION", "a yes/no column, as in “High=crp>10”")
    _many(group, "--duration", "NAME=COL:COL:UNIT", "the time between two dates")
    if matching:
        _many(group, "--column", "INPUT=COL", "the column for an input that is named otherwise")
