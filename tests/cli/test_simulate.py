from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from clinpred_desktop.reports.study.findings import cautions, findings
from clinpred_desktop.workflows.simulate import simulate


def test_the_whole_study_and_its_workbook(clinpred, tmp_path):
    result = clinpred("simulate", "--out", tmp_path / "study.xlsx")
    assert (result["models"], result["weight"]) == (995_328, 0.2)
    assert result["largest_gap_from_sampling"] < 0.005
    [warning] = result["warnings"]
    assert "invented" in warning

    # A majority of 95% is given Beta(3.2, 0.8) and Beta(0.8, 3.2) by all of the best models.
    first = result["populations"][0]["auroc"]["majority"]
    assert first["cost"] == pytest.approx(0.088056, abs=1e-6)
    # R: k = plogis(log(3.8) / 2.4), where the likelihood ratio is 0.19 / 0.05, and then
    # 0.05 * pbeta(k, 3.2, 0.8) + 0.19 * (1 - pbeta(k, 0.8, 3.2))
    assert first["cost_at_own_cut"] == pytest.approx(0.0142789, abs=1e-6)

    book = openpyxl.load_workbook(tmp_path / "study.xlsx")
    assert {warning, *result["findings"]} <= {row[0] for row in book["Summary"].values}
    for group in ("majority", "minority"):
        rows = [row[3:11] for row in book[group.title()].values if isinstance(row[0], float)]
        expected = [
            [
                one[measure][group][figure + cut]
                for cut in ("", "_at_own_cut")
                for figure in ("net_benefit", "cost")
                for measure in ("auroc", "auprc")
            ]
            for one in result["populations"]
        ]
        assert np.array(rows) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("weight", ["0", "-1", "1e9", "heavy"])
def test_a_weight_must_be_a_sensible_number(clinpred, weight):
    message = clinpred("simulate", f"--weight={weight}", fails=True)
    assert "from 0.001 to 1000" in message or "not a number" in message


def test_the_sentences_follow_the_figures(monkeypatch):
    monkeypatch.setattr("clinpred_desktop.workflows.simulate._CHECK_ROWS", 1000)
    study = simulate(3)
    other = {"AUROC": "AUPRC", "AUPRC": "AUROC"}
    swapped = [
        replace(one, best={(other[name], size): best for (name, size), best in one.best.items()})
        for one in study.found
    ]
    said, after = (next(iter(findings(s).values())) for s in (study, replace(study, found=swapped)))
    assert said != after
    for sentence, turned in zip(said, after, strict=True):
        assert " ".join(other.get(word, word) for word in sentence.split()) == turned

    astray = replace(study.checks[0], sampled=study.checks[0].integrated + 0.05)
    assert "do not rely" in cautions(replace(study, checks=[astray]))[1]
