"""What each measure is called, and how to read it."""

from typing import NamedTuple

from clinpred_desktop.scoring.estimate import Estimate


class Measure(NamedTuple):
    name: str
    meaning: str
    digits: int = 2
    share: bool = False

    def text(self, figure: Estimate, more_digits: int = 0) -> str:
        if not self.share or figure.estimate is None:
            return figure.text(self.digits + more_digits)
        value, lower, upper = (f"{x or 0:.1%}" for _, x in figure)
        return value if figure.lower is None else f"{value} ({lower} to {upper})"


_MEASURES = {
    "auc": Measure("AUC", "0.5 is a coin toss; 1 ranks everyone correctly."),
    "c_index": Measure("Harrell's C", "Of two patients, how often it picks the earlier event."),
    "calibration_slope": Measure(
        "Calibration slope", "1 is ideal. Below 1, risks are too extreme."
    ),
    "calibration_intercept": Measure(
        "Calibration intercept", "0 is ideal. Above 0, risks are too low."
    ),
    "oe_ratio": Measure("O/E ratio", "Events observed over events expected. 1 is ideal."),
    "ici": Measure("ICI", "The average gap between risk and outcome rate.", 3),
    "brier": Measure("Brier score", "The mean squared error. Lower is better.", 3),
    "accuracy": Measure("Accuracy", "How often the likeliest level was the one seen.", share=True),
    "r_squared": Measure("R²", "The share of the variation explained. 0 is none."),
    "rmse": Measure("RMSE", "The typical error, giving large ones more weight."),
    "mae": Measure("MAE", "The average error, whichever its sign."),
    "mean_error": Measure("Mean error", "0 is ideal. Above 0, predictions are too low."),
    "coverage": Measure(
        "Interval coverage", "How often the 95% interval held the value.", share=True
    ),
}
_OVER_LEVELS = {
    "auc": Measure("Mean AUC", "Over the levels. 0.5 is a coin toss; 1 is perfect."),
    "calibration_slope": Measure("Mean calibration slope", _MEASURES["calibration_slope"].meaning),
}
_BY_KIND = {
    "number": {
        "calibration_slope": Measure("Calibration slope", "1 is ideal. Below 1, it is too extreme.")
    },
    "survival": {
        "auc": Measure("AUC at the horizon", _MEASURES["auc"].meaning),
        "brier": Measure("Brier score", "The squared error, weighted for censoring.", 3),
    },
    "ordered": _OVER_LEVELS,
    "unordered": _OVER_LEVELS,
}
_LEADING = {
    "survival": ("c_index", "calibration_slope", "brier"),
    "number": ("r_squared", "calibration_slope", "rmse"),
}


def measure(kind: str, key: str) -> Measure:
    return _BY_KIND.get(kind, {}).get(key) or _MEASURES.get(key) or Measure(key, "")


def leading(kind: str) -> tuple[str, str, str]:
    """Its measures of ranking, of calibration and of error."""
    return _LEADING.get(kind, ("auc", "calibration_slope", "brier"))
