from itertools import combinations

import pytest

from clinpred_desktop.reports.pictures.ink import load_fonts
from clinpred_desktop.reports.pictures.nomogram import NomogramPicture
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.nomogram import Nomogram
from tests.support import data_file


@pytest.fixture(params=[520, 900])
def picture(request, clinpred, tmp_path):
    """With a U-shaped spline, logs, an interaction and categories of three levels."""
    clinpred(
        *("fit", data_file("rotterdam.csv"), "--outcome", "event_2y", "--event", "1"),
        *("--predictor", "age", "meno", "size", "nodes", "pgr", "--spline", "age:4"),
        *("--log", "nodes:1", "--log", "pgr:1", "--interaction", "nodes:meno"),
        *("--resamples", "2", "--out", tmp_path / "m.clinpred"),
    )
    load_fonts()
    nomogram = Nomogram(model_file.load(tmp_path / "m.clinpred"))
    return NomogramPicture(nomogram, nomogram.axes(), request.param, 300)


def test_each_label_stands_at_the_points_of_the_value_that_it_names(picture):
    nomogram = picture.nomogram
    for row in picture.rows:
        item = row.axis.input
        for label in row.labels:
            case = nomogram.model.typical_case | dict(row.axis.given)
            points = nomogram.points(case | {item.name: item.parse(label.text)})[item.name]
            assert picture.points_at(label.x) == pytest.approx(points, abs=0.1), label.text


def test_folded_and_interacting_axes_are_split_and_no_labels_collide(picture):
    names = [row.axis.input.name for row in picture.rows]
    assert names == ["age", "age", "size", "nodes", "nodes", "pgr"]
    for row in picture.rows:
        for a, b in combinations(row.labels, 2):
            assert a.lane != b.lane or a.right < b.left or b.right < a.left
    assert {label.text for label in picture.rows[2].labels} == {"<=20", "20-50", ">50"}
