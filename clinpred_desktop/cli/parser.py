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
    _recipe_options(fit)
    _subgroup_options(fit)
    fit.add_argument("--method", metavar="NAME", help="by default, the outcome's plain regression")
    fit.add_argument("--out", type=Path, required=True, metavar="MODEL.clinpred")

    compare = command("compare", "Run every method on the same splits, and recommend one.")
    _recipe_options(compare)
    _many(compare, "--method", "NAME", "only these, beside the base rate")
    _many(compare, "--costly", "COL", "also run each method without this predictor")
    compare.add_argument(
        "--threshold", metavar="P", help="for net benefit; by default, the base rate"
    )
    compare.add_argument("--out", type=Path, metavar="MODEL.clinpred", help="the one recommended")

    replay = command(
        "replay", "Fit a model's or a run's recipe again, to the same or a newer file."
    )
    replay.add_argument("model", help="a file, a name in the library, or a run in the history")
    replay.add_argument("file", type=Path)
    replay.add_argument("--missing", choices=["drop", "impute"], help="instead of the recipe's")
    replay.add_argument("--out", type=Path, required=True, metavar="MODEL.clinpred")
    replay.add_argument("--report", type=Path, metavar="FILE", help="an .xlsx or .pdf file")
    _sheet_options(replay)

    history = command("history", "List past runs, or set some side by side.")
    history.add_argument("runs", nargs="*", default=[], metavar="RUN")

    score = command("score", "Give the result for one case, or for every row of a sheet.")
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
    _many(validate, "--also", "MODEL", "another, to compare on the same rows")
    _many(validate, "--risk-column", "COL", "ready-made risks, instead of a model or beside it")
    _many(validate, "--score-column", "COL:higher|lower", "a raw score, and which way is the event")
    _many(validate, "--threshold", "P", "as in 0.2 or 20%%, or a raw score's own value")
    validate.add_argument("--report", type=Path, metavar="FILE", help="an .xlsx or .pdf file")
    _subgroup_options(validate)
    _local_options(validate)

    recalibrate = command("recalibrate", "Update a model to a sheet, or to --base-rate alone.")
    recalibrate.add_argument("model", help="a file, or a name in the library")
    recalibrate.add_argument("file", type=Path, nargs="?")
    recalibrate.add_argument(
        "--method", choices=["intercept", "slope", "refit"], help="instead of the one recommended"
    )
    recalibrate.add_argument("--seed", type=int, default=1, metavar="N")
    recalibrate.add_argument("--save", action="store_true", help="add the version to the library")
    recalibrate.add_argument("--out", type=Path, metavar="MODEL.clinpred")
    _local_options(recalibrate)

    models = command(
        "models", "List the library or, where one model matches, its facts and inputs."
    )
    models.add_argument(
        "words", nargs="*", default=[], metavar="WORD", help="of a name or a specialty"
    )

    document = command("document", "Write a model's card, data dictionary or TRIPOD+AI worksheet.")
    document.add_argument("model", help="a file, or a name in the library")
    document.add_argument("kind", choices=["card", "dictionary", "tripod"])
    document.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="an .xlsx or .pdf file"
    )

    _import_options(command("import", "Add a model to the library, or convert one to a file."))

    simulate = command("simulate", "Study whom the best models by AUROC, or by AUPRC, serve.")
    simulate.add_argument(
        "--weight", default="0.2", metavar="W", help="a false alarm's cost over a miss's (0.2)"
    )
    simulate.add_argument("--report", "--out", type=Path, metavar="FILE")

    command("self-test", "Load, fit, score, record and export, in a scratch folder.")
    return parser


def _subgroup_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("subgroups")
    _many(group, "--subgroup", "COL[:CUTS][*COL]", "as in sex, age:60,70,80 or “sex*age”")
    group.add_argument(
        "--cost-ratio", metavar="W", help="a false alarm's over a miss's; else from the threshold"
    )
    _many(group, "--group-share", "GROUP=P", "try another mix, as in “sex F=30%%”")
    _many(group, "--group-rate", "GROUP=P", "try another base rate in a group")


def _import_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a .clinpred, a .toml definition or a .joblib")
    parser.add_argument("--out", type=Path, metavar="MODEL.clinpred", help="instead of the library")
    words = parser.add_argument_group("what a .joblib does not say")
    words.add_argument("--name", default="", help="the model's name")
    words.add_argument("--event", default="", metavar="CLASS", help="which of two is the event")
    words.add_argument("--happens", default="", help="completes “about 24 ...”, as in “die”")
    words.add_argument("--measures", default="", help="what the number, or the classes, are of")
    words.add_argument("--population", default="", help="in whom it predicts")
    _many(words, "--rename", "COL=NAME", "unnamed columns are x1, x2 and so on")
    _many(words, "--label", "COL=TEXT", "what the form calls a column")
    _many(words, "--unit", "COL=TEXT", "the unit of a column, or of “outcome”")
    _many(words, "--range", "COL=LOW:HIGH", "a number's usual range")


def _recipe_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    _outcome_options(parser, required=True)
    parser.add_argument("--report", type=Path, metavar="FILE", help="an .xlsx or .pdf file")
    parser.add_argument("--order", metavar="LOW,...,HIGH", help="for ordered levels")
    parser.add_argument("--higher-is", choices=["worse", "better"], help="for ordered levels")
    parser.add_argument("--concern", metavar="LEVEL", help="bands are for this level or beyond")
    passing = parser.add_mutually_exclusive_group()
    passing.add_argument("--above", metavar="X", help="for a number, give the chance of X or more")
    passing.add_argument("--below", metavar="X", help="for a number, give the chance of under X")
    parser.add_argument(
        "--judgment", action="store_true", help="the outcome is clinicians' ratings"
    )
    parser.add_argument("--predictor", action="extend", nargs="+", default=[], metavar="COL")
    _many(parser, "--spline", "COL:KNOTS", "a restricted cubic spline, with 3 to 7 knots")
    _many(parser, "--log", "COL[:SHIFT]", "the logarithm, after adding SHIFT")
    _many(parser, "--interaction", "COL:COL", "the product of two predictors")
    parser.add_argument(
        "--expect", type=float, metavar="X", help="the AUC or R², for the sample size"
    )
    parser.add_argument("--seed", type=int, default=1, metavar="N")

    checking = parser.add_argument_group("validation")
    schemes = ["bootstrap", "out-of-bag", "cv", "loo", "site", "time"]
    checking.add_argument("--validation", choices=schemes, help="instead of the usual rule")
    checking.add_argument("--by", metavar="COL", help="the column of sites, or of dates")
    for name in ("folds", "repeats", "resamples"):
        checking.add_argument(f"--{name}", type=int, metavar="N")
    checking.add_argument("--test-share", metavar="P", help="keep rows back for one final test")
    checking.add_argument(
        "--refits", type=int, metavar="N", help="for stability; 200, or few for a forest"
    )

    tuning = parser.add_argument_group(
        "tuning; give several values, between commas, to search them"
    )
    _many(tuning, "--penalty", "LAMBDA", "for lasso, ridge and elastic-net")
    tuning.add_argument("--mix", type=float, metavar="X", help="the elastic net's share of LASSO")
    _many(tuning, "--mtry", "N", "the predictors that a forest tries at each split")
    _many(tuning, "--node-size", "N", "the smallest node that is split")
    _many(tuning, "--leaf", "N", "the fewest patients in a leaf")
    for name in ("trees", "tuning-folds", "tuning-repeats"):
        tuning.add_argument(f"--{name}", type=int, metavar="N")

    words = parser.add_argument_group("what the clinician sees")
    words.add_argument("--name", help="the model's name; by default, the file's")
    words.add_argument("--happens", default="", help="completes “about 24 ...”, as in “die”")
    words.add_argument("--by-when", default="", help="as in “within 20 years”")
    words.add_argument("--population", default="", help="in whom it predicts")
    _many(words, "--label", "COL=TEXT", "the name of a predictor, or of the outcome")
    _many(words, "--unit", "COL=TEXT", "the unit of a predictor, the outcome or the time")
    _many(
        words, "--band", "START:NAME[:ACTION]", "as in “20%%:High:Refer”; the lowest has no start"
    )
    _sheet_options(parser)


def _outcome_options(parser: ArgumentParser, *, required: bool) -> None:
    parser.add_argument("--outcome", required=required, metavar="COL")
    _many(parser, "--event", "LEVEL", "a level of the outcome that is the event")
    _many(parser, "--no-event", "LEVEL", "a level that is not, where there are several")
    _many(parser, "--leave-out", "LEVEL", "a level whose rows are not used")
    parser.add_argument("--time", metavar="COL", help="the time to the event or to censoring")
    _many(parser, "--horizon", "T", "in the units of --time")
    parser.add_argument("--base-rate", metavar="P", help="the true one, in a case-control sample")
    parser.add_argument("--missing", choices=["drop", "impute"], help="for incomplete rows")
    parser.add_argument("--patient", metavar="COL", help="where a patient has several rows")


def _local_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overlap", action="store_true", help="some of these patients helped to build it"
    )
    _outcome_options(parser, required=False)
    parser.add_argument(
        "--no-time", action="store_true", help="the outcome is a plain yes or no by the horizon"
    )
    _sheet_options(parser, matching=True)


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
        _many(group, "--constant", "INPUT=VALUE", "an input that is the same for everyone")
        _many(group, "--unit", "COL=TEXT", "the unit that a column is in")
