"""What the statistics mean, for a reader who has no use for their names."""

import math

from clinpred_desktop.evaluation.performance import Basis, Evaluation
from clinpred_desktop.reports.measures import leading
from clinpred_desktop.values import number_text

BASES = {
    Basis.INTERNAL: "Internal validation",
    Basis.TEMPORAL: "Temporal validation",
    Basis.HELD_OUT: "Held-out test",
    Basis.EXTERNAL: "External validation",
    Basis.APPARENT: "Apparent performance",
}
_PAIRS = {
    "binary": (
        "Given one patient with the event and one without, it gives the first the higher risk"
    ),
    "survival": "Given two patients, it gives the higher risk to the one whose event comes first",
    "ordered": "Given two patients either side of a step, it puts them in the right order",
    "unordered": "Given one patient at a level and one not, it gives the first more chance of it",
}


def reading(evaluation: Evaluation) -> list[str]:
    first = _errors if evaluation.kind == "number" else _ranking
    return [first(evaluation), _calibration(evaluation), _gain(evaluation)]


def _errors(evaluation: Evaluation) -> str:
    words = (
        "On average, a prediction is out by "
        f"{number_text(evaluation.measures['mae'].estimate or 0, 3)}."
    )
    coverage = evaluation.measures.get("coverage")
    if coverage is None or coverage.estimate is None:
        return words
    words += f" The 95% interval held the value for {coverage.estimate:.0%} of patients"
    return words + (", so it is too narrow." if (coverage.upper or 1) < 0.95 else ".")


def _ranking(evaluation: Evaluation) -> str:
    auc = evaluation.measures[leading(evaluation.kind)[0]]
    if auc.estimate is None:
        return "Too few events to tell how well it ranks patients."
    words = f"{_PAIRS[evaluation.kind]} about {min(99, round(100 * auc.estimate))} times in 100."
    if auc.upper is not None and auc.upper < 0.5:
        return f"{words} That is worse than a coin toss."
    if auc.lower is None and auc.estimate > 0.5:
        return f"{words} No interval can be put round a figure this perfect, so treat it with care."
    if auc.lower is None or auc.lower <= 0.5:
        return f"{words} These data do not show that it beats a coin toss."
    return f"{words} A coin toss would manage 50."


def _overall(evaluation: Evaluation) -> list[str]:
    ratio, error = evaluation.measures.get("oe_ratio"), evaluation.measures.get("mean_error")
    if (
        ratio
        and ratio.estimate
        and ratio.lower
        and ratio.upper
        and not ratio.lower <= 1 <= ratio.upper
    ):
        return [
            f"Its risks are too {'low' if ratio.estimate > 1 else 'high'} on the whole: "
            f"{round(100 * ratio.estimate)} events happened for every 100 that it expected."
        ]
    if (
        error
        and error.estimate
        and error.lower
        and error.upper
        and not error.lower <= 0 <= error.upper
    ):
        side = "low" if error.estimate > 0 else "high"
        return [
            f"Its predictions are too {side} on the whole, by "
            f"{number_text(abs(error.estimate), 3)}."
        ]
    off = [
        figure
        for key, figure in evaluation.measures.items()
        if key.startswith("oe_ratio ")
        and figure.lower
        and figure.upper
        and not figure.lower <= 1 <= figure.upper
    ]
    return ["Some levels are seen more or less often than it expects."] if off else []


def _calibration(evaluation: Evaluation) -> str:
    slope, found = evaluation.measures["calibration_slope"], _overall(evaluation)
    risks = "predictions" if evaluation.kind == "number" else "risks"
    if slope.estimate is None or slope.lower is None or slope.upper is None:
        return " ".join([*found, f"The spread of its {risks} cannot be checked on these data."])
    if slope.upper < 1 or slope.estimate < 0.9:
        verb = "are" if slope.upper < 1 else "may be"
        found.append(f"Its {risks} {verb} too extreme: high ones too high, and low ones too low.")
    elif slope.lower > 1 or slope.estimate > 1.15:
        verb = "are" if slope.lower > 1 else "may be"
        found.append(f"Its {risks} {verb} too timid: high ones too low, and low ones too high.")
    if found:
        return " ".join(found)
    if slope.upper - slope.lower > 0.6:
        return f"These data cannot tell whether its {risks} match what happens."
    return f"On the whole, its {risks} match what happens."


def _gain(evaluation: Evaluation) -> str:
    number = evaluation.kind == "number"
    error = evaluation.measures[leading(evaluation.kind)[2]].estimate or 0
    gain = 1 - error ** (1 + number) / (evaluation.sample.null_loss or math.inf)
    plain = f"giving everyone the average {'value' if number else 'risk'}"
    if gain < 0.005:
        return f"It is no more accurate than {plain}."
    return f"Its squared error is {gain:.0%} smaller than from {plain}."
