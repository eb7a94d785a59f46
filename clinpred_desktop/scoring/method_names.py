"""What each way of making a model is called."""

from clinpred_desktop.wording import capitalised

_LABELS = {
    "base-rate": "Base rates",
    "take-the-best": "Take the best",
    "unit-weights": "Unit weights",
    "naive-bayes": "Naive Bayes",
    "logistic": "Logistic regression",
    "firth": "Firth's logistic regression",
    "linear": "Linear regression",
    "ordinal": "Proportional odds",
    "multinomial": "Multinomial regression",
    "cox": "Cox regression",
    "lasso": "LASSO",
    "ridge": "Ridge",
    "elastic-net": "Elastic net",
    "forest": "Random forest",
    "published": "Published",
    "typed-in": "Typed in",
    "findings": "Base rate and likelihood ratios",
}
_NO_PREDICTORS = {"binary": "Base rate", "number": "Mean alone", "survival": "Kaplan-Meier alone"}


def method_label(name: str, kind: str) -> str:
    label = _LABELS.get(name, capitalised(name))
    return _NO_PREDICTORS.get(kind, label) if name == "base-rate" else label
