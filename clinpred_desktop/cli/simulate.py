"""clinpred simulate"""

from argparse import Namespace

from clinpred_desktop.cli.output import Output
from clinpred_desktop.evaluation.beta_study import BEST, GROUPS, MEASURES, InPopulation
from clinpred_desktop.evaluation.cuts import common_cut
from clinpred_desktop.reports.study.findings import cautions, findings, setting
from clinpred_desktop.reports.study.report import study_report
from clinpred_desktop.values import parse_number
from clinpred_desktop.workflows.exports import check_report_path, save_report
from clinpred_desktop.workflows.simulate import simulate


def run(options: Namespace) -> Output:
    if options.report:
        check_report_path(options.report)
    study = simulate(parse_number(options.weight))
    lines, found = [setting(study)], findings(study)
    for title, sentences in found.items():
        lines += ["", title, *(f"  {sentence}" for sentence in sentences)]
    if options.report:
        save_report(study_report(study), options.report)
        lines += ["", f"Wrote {options.report}."]
    data: dict[str, object] = {
        "models": study.models,
        "weight": study.weight,
        "common_cut": common_cut(study.weight),
        "findings": [sentence for sentences in found.values() for sentence in sentences],
        "largest_gap_from_sampling": study.largest_gap,
        "populations": [_population_json(one) for one in study.found],
    }
    return Output(lines, data, cautions(study))


def _population_json(found: InPopulation) -> dict[str, object]:
    population = found.population
    data: dict[str, object] = {
        "minority_share": population.minority_share,
        "prevalence": dict(zip(GROUPS, population.prevalences, strict=True)),
    }
    for measure in MEASURES:
        best = found.best[measure, BEST]
        figures: dict[str, object] = {"mean": found.pooled[measure].mean(), "best": best.measure}
        for index, group in enumerate(GROUPS):
            cost, least = best.cost.mean[index], best.least_cost.mean[index]
            figures[group] = {
                "auroc": best.auroc.mean[index],
                "net_benefit": population.prevalences[index] - cost,
                "cost": cost,
                "net_benefit_at_own_cut": population.prevalences[index] - least,
                "cost_at_own_cut": least,
            }
        data[measure.lower()] = figures
    return data
