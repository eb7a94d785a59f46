"""What the statistics mean, for a reader who has no use for their names."""

from clinpred_desktop.evaluation.performance import Basis, Evaluation

BASES = {
    Basis.INTERNAL: "Internal validation",
    Basis.EXTERNAL: "External validation",
    Basis.APPARENT: "Apparent performance",
}
MEANINGS = {
    "AUC": "0.5 is a coin toss; 1 ranks everyone correctly.",
    "Calibration slope": "1 is ideal. Below 1, risks are too extreme.",
    "Calibration intercept": "0 is ideal. Above 0, risks are too low.",
    "O/E ratio": "Events observed over events expected. 1 is ideal.",
    "ICI": "The average gap between risk and outcome rate.",
    "Brier score": "The mean squared error. Lower is better.",
}


def reading(evaluation: Evaluation) -> list[str]:
    return [_ranking(evaluation), _calibration(evaluation), _error(evaluation)]


def _ranking(evaluation: Evaluation) -> str:
    auc = evaluation.measures.auc
    if auc.estimate is None:
        return "Too few events to tell how well it ranks patients."
    words = (
        "Given one patient with the event and one without, it gives the first the higher risk "
        f"about {min(99, round(100 * auc.estimate))} times in 100."
    )
    if auc.upper is not None and auc.upper < 0.5:
        return f"{words} That is worse than a coin toss."
    if auc.lower is None and auc.estimate > 0.5:
        return f"{words} No interval can be put round a figure this perfect, so treat it with care."
    if auc.lower is None or auc.lower <= 0.5:
        return f"{words} These data do not show that it beats a coin toss."
    return f"{words} A coin toss would manage 50."


def _calibration(evaluation: Evaluation) -> str:
    slope, ratio = evaluation.measures.calibration_slope, evaluation.measures.oe_ratio
    found = []
    if ratio.estimate and ratio.lower and ratio.upper and not ratio.lower <= 1 <= ratio.upper:
        found.append(
            f"Its risks are too {'low' if ratio.estimate > 1 else 'high'} on the whole: "
            f"{round(100 * ratio.estimate)} events happened for every 100 that it expected."
        )
    if slope.estimate is None or slope.lower is None or slope.upper is None:
        return " ".join([*found, "The spread of its risks cannot be checked on these data."])
    if slope.upper < 1 or slope.estimate < 0.9:
        verb = "are" if slope.upper < 1 else "may be"
        found.append(f"Its risks {verb} too extreme: high ones too high, and low ones too low.")
    elif slope.lower > 1 or slope.estimate > 1.15:
        verb = "are" if slope.lower > 1 else "may be"
        found.append(f"Its risks {verb} too timid: high ones too low, and low ones too high.")
    if found:
        return " ".join(found)
    if slope.upper - slope.lower > 0.6:
        return "Too few events to tell whether its risks match what happens."
    return "On the whole, its risks match how often the event happens."


def _error(evaluation: Evaluation) -> str:
    rate = evaluation.sample.event_count / len(evaluation.sample)
    gain = 1 - (evaluation.measures.brier.estimate or 0) / (rate * (1 - rate))
    if gain < 0.005:
        return "It is no more accurate than giving everyone the average risk."
    return f"Its squared error is {gain:.0%} smaller than from giving everyone the average risk."
