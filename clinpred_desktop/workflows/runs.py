"""Keeping each run in the history, opening the test set, and replaying a recipe."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from clinpred_desktop.evaluation.performance import Basis, Evaluation
from clinpred_desktop.fitting.comparison import Comparison
from clinpred_desktop.fitting.fit import stored, versions
from clinpred_desktop.fitting.study import Study
from clinpred_desktop.library.history import History, Result, Run
from clinpred_desktop.reports.measures import leading, measure
from clinpred_desktop.reports.model_facts import method_text
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.provenance import Performance
from clinpred_desktop.wording import count, local_time
from clinpred_desktop.workflows.build import Built, with_choice
from clinpred_desktop.workflows.drafts import replayable
from clinpred_desktop.workflows.gathering import check_enough
from clinpred_desktop.workflows.preparing import Prepared
from clinpred_desktop.workflows.validate import judge


def _run(
    job: Any, prepared: Prepared, results: Sequence[tuple[str, Evaluation]], **more: str
) -> Run:
    return Run(
        at=datetime.now(UTC),
        job=job,
        source=prepared.data.source,
        data_fingerprint=prepared.cohort.fingerprint,
        rows=len(prepared.cohort),
        kind=prepared.recipe.outcome.kind,
        results=[
            Result(label=label, performance=Performance(basis=e.method, measures=e.headline))
            for label, e in results
        ],
        versions=versions(),
        recipe=stored(prepared.recipe),
        reading=prepared.reading.model_dump(mode="json"),
        **more,
    )


def record_fit(history: History, built: Built) -> None:
    history.add(_run("fit", built.prepared, [(method_text(built.model), built.evaluation)]))


def record_comparison(history: History, prepared: Prepared, comparison: Comparison) -> None:
    chosen = comparison.recommended
    entries = sorted(comparison.fitted, key=lambda entry: entry is not chosen)
    prepared = with_choice(prepared, chosen)
    history.add(_run("comparison", prepared, [(e.label, e.evaluation) for e in entries]))


def looks(history: History, prepared: Prepared) -> list[str]:
    """Which models have been tested on rows from these data, in order."""
    tests = (
        run for run in history.runs()[::-1] if prepared.test and run.test_key == prepared.test.key
    )
    return list(dict.fromkeys(run.predictor_digest for run in tests))


def open_test(history: History, built: Built) -> Built:
    """The look is on record before any figure is given. Each different model is one look."""
    prepared, model, test = built.prepared, built.model, built.prepared.test
    assert test is not None
    rows = np.flatnonzero(test.rows)
    cohort = test.cohort.take(rows)
    check_enough(model.outcome, cohort, ["That is in the test set."])
    everyone = Study(built.fitted.study.recipe, test.cohort.only(built.fitted.study.cohort.cases))
    filled = everyone.design(1.0 - test.rows).cases
    cases = {item.name: filled[item.name][rows] for item in model.inputs}
    digest = hashlib.sha256(model.predictor.model_dump_json(context={}).encode()).hexdigest()
    # Going back to an earlier model, having seen another's result, is a choice made by the test.
    look = len({*looks(history, prepared), digest})
    method = f"the {len(cohort):,} rows that were kept back, " + (
        "opened once" if look == 1 else f"at look {look}"
    )
    evaluation = judge(model, cohort, cases, Basis.HELD_OUT, method, prepared.recipe.base_rate)
    history.add(
        _run(
            "test",
            prepared,
            [(method_text(model), evaluation)],
            test_key=test.key,
            predictor_digest=digest,
        )
    )
    again = (
        f"This is look {look} at a test set from these data. What was seen before may have shaped "
        "this model, so the test is no longer independent."
    )
    origin = model.provenance.replace(
        test=Performance(basis=method, measures=evaluation.headline),
        notes=(*model.provenance.notes, *[again] * (look > 1)),
    )
    return replace(built, model=model.replace(provenance=origin), test=evaluation)


def run_columns(runs: Sequence[Run]) -> list[tuple[str, list[str]]]:
    """Each fact about some runs, side by side."""
    facts = [_facts(run) for run in runs]
    names = dict.fromkeys(name for one in facts for name in one)
    return [(name, [one.get(name, "") for one in facts]) for name in names]


def run_summary(run: Run) -> str:
    key = leading(run.kind)[0]
    figure = run.results[0].performance.measures.get(key, Estimate(estimate=None))
    outcome = run.recipe.get("outcome")
    judged = isinstance(outcome, dict) and bool(outcome.get("judgment"))
    against = ", against clinicians’ judgment" * judged
    return f"{measure(run.kind, key).name} {figure.text()}{against}"


def _facts(run: Run) -> dict[str, str]:
    recipe, first = replayable(run).recipe, run.results[0]
    shapes = [
        p.column + " (log)" * (p.log_shift is not None) + f" ({p.knots} knots)" * bool(p.knots)
        for p in recipe.predictors
    ]
    measures = {key: measure(run.kind, key) for key in first.performance.measures}
    return {
        "When": local_time(run.at),
        "Method": first.label + " (recommended)" * (run.job == "comparison"),
        **{m.name: m.text(first.performance.measures[key], 1) for key, m in measures.items()},
        "Checked by": first.performance.basis,
        "Data": f"{run.source}, {count(run.rows, 'row')}",
        "Data fingerprint": run.data_fingerprint[:12],
        "Outcome": recipe.outcome.phrase,
        "Predictors": ", ".join([*shapes, *(" × ".join(pair) for pair in recipe.interactions)]),
        "Missing values": {"drop": "Left out", "impute": "Imputed", None: "None"}[recipe.missing],
        "Seed": str(recipe.seed),
        "Versions": ", ".join(f"{name} {version}" for name, version in run.versions.items()),
        **{other.label: run_summary(run.replace(results=[other])) for other in run.results[1:]},
    }
