"""The Rotterdam models as they would be typed in, from R's coefficients."""

from datetime import UTC, datetime

from clinpred_desktop.library.definitions import Definition
from tests.reference import cases_in
from tests.support import data_file

GBSG = data_file("gbsg.csv")
MIDDLE = {"age": 55, "meno": "Yes", "size": "20-50", "grade3": "Yes", "nodes": 3, "hormon": "Yes"}
_INPUTS = [
    {"name": "age", "unit": "years", "usual": [20, 90]},
    {"name": "meno"},
    {"name": "size", "levels": ["<=20", "20-50", ">50"]},
    {"name": "grade3"},
    {"name": "nodes", "minimum": 0, "usual": [0, 34]},
    {"name": "pgr", "minimum": 0, "usual": [0, 5000]},
    {"name": "hormon"},
]
_FORMULAS = {
    "(Intercept)": "1",
    "size20-50": 'size = "20-50"',
    "size>50": 'size = ">50"',
    "log(nodes + 1)": "ln(nodes + 1)",
    "log(pgr + 1)": "ln(pgr + 1)",
}


def reference(topic, name):
    return next(case for case in cases_in(topic) if case["id"] == name)["expected"]


def typed_in(name, coefficients, **parts):
    terms = [[_FORMULAS.get(c["term"], c["term"]), c["estimate"]] for c in coefficients]
    inputs = [one for one in _INPUTS if any(one["name"] in formula for formula, _ in terms)]
    definition = Definition(name=name, citation="Royston 2013", inputs=inputs, terms=terms, **parts)
    return definition.model("typed-in", datetime.now(UTC))


def cox_model(years=(5, 2)):
    fit = reference("cox", "rotterdam_plain_terms")
    survival = [fit["baseline_at_zero"][year - 1]["survival"] for year in years]
    return typed_in(
        "Typed Cox",
        fit["coefficients"],
        happens="have a recurrence or die",
        horizons=years,
        time_unit="years",
        results=[f"1 - {s} ^ exp(sum)" for s in survival],
    )


def logistic_model(name="rotterdam_2y_full", **parts):
    coefficients = reference("logistic", name)["coefficients"]
    return typed_in(name, coefficients, happens="relapse", results=["expit(sum)"], **parts)
