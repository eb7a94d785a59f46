"""How the study was done, and its check against sampling."""

from clinpred_desktop.evaluation.beta_scores import LOG_ODDS
from clinpred_desktop.evaluation.beta_study import (
    BEST,
    CONCENTRATIONS,
    EVENT_MEANS,
    MEASURES,
    MINORITY_SHARES,
    MODELS,
    NEARLY_TIED,
    OTHER_MEANS,
    PREVALENCES,
    BetaStudy,
    Check,
)
from clinpred_desktop.reports.content import (
    Cell,
    Facts,
    Format,
    Heading,
    Section,
    Table,
    Text,
    note,
)
from clinpred_desktop.reports.study.findings import INVENTED, agreement
from clinpred_desktop.wording import listed


def sampling_section(study: BetaStudy) -> Section:
    headings = [
        Heading(title="Scores, as m/c"),
        Heading(title="Prevalence", format=Format.PERCENT),
        *(
            Heading(title=f"{figure},\n{way}", format=Format.FOUR_PLACES)
            for figure in (*MEASURES, "Sensitivity", "Specificity")
            for way in ("integrated", "sampled")
        ),
    ]
    key = (
        "The scores are those of the majority's events, the minority's events, the majority's "
        "non-events and the minority's non-events. Every figure is pooled. Sensitivity and "
        "specificity are at the common cut, and give the costs."
    )
    table = Table.of(headings, map(_check_row, study.checks))
    return Section(title="Sampling check", blocks=[Text(text=agreement(study)), table, note(key)])


def _check_row(check: Check) -> list[Cell]:
    scores = ", ".join(f"{one.mean:.2f}/{one.concentration:g}" for one in check.scores)
    pairs = zip(check.integrated, check.sampled, strict=True)
    return [scores, check.population.prevalence, *(figure for pair in pairs for figure in pair)]


def method_section(study: BetaStudy) -> Section:
    event_means, other_means, concentrations = (
        listed([f"{value:.2f}" for value in values], "or")
        for values in (EVENT_MEANS, OTHER_MEANS, CONCENTRATIONS)
    )
    prevalences, shares = (
        listed([f"{value:.0%}" for value in values], "or")
        for values in (PREVALENCES, MINORITY_SHARES)
    )
    items = {
        "Models": (
            "A model gives scores to the events and the non-events of a majority and a minority. "
            f"Each of the four is Beta(mc, (1 − m)c). The mean m is {event_means} for events, and "
            f"{other_means} for non-events. The concentration c is {concentrations}. That makes "
            f"{MODELS:,} models for each population."
        ),
        "Populations": (
            f"Each group's prevalence is {prevalences}, and the minority's share is {shares}. "
            f"That makes {len(study.found)} populations, and {study.models:,} models in all."
        ),
        "AUROC and AUPRC": (
            "The areas under the ROC and precision-recall curves, with the groups pooled. They are "
            f"integrated over {len(LOG_ODDS):,} cuts from −{LOG_ODDS[0]:.0f} to {LOG_ODDS[0]:.0f} "
            "on the log odds, because at the lowest concentration many scores round to 0 or 1."
        ),
        "Cost and net benefit": (
            "With w the cost of a false alarm over that of a miss, expected cost is "
            "(FN + w FP) / n and net benefit is (TP − w FP) / n. They add up to the prevalence."
        ),
        "Cuts": (
            "The common cut is w / (1 + w), which is best only for calibrated scores. A group's "
            "own best cut is the single cut of least cost, and may flag everyone or no one. It is "
            "found from the true distributions, so a cut found from a sample would save less."
        ),
        "The best models": (
            f"Figures are means over the {BEST} best. Models that tie for the last place share it, "
            "which is the mean over every way of breaking the tie. Models within "
            f"{NEARLY_TIED:.4f} of each other are near ties, too close for integration to order."
        ),
        "Limits": (
            f"{INVENTED} Every pairing of scores is counted once, so both groups have the same "
            "models to draw on. That alone holds the mean pooled AUROC level."
        ),
    }
    return Section(title="Method", blocks=[Facts(items=list(items.items()))])
