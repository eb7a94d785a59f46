"""A model file gives the model that was saved, or a clear refusal."""

import io
import json
import pickle
import zipfile

import numpy as np
import pytest

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.examples import examples
from clinpred_desktop.library.library import Library
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.rules import Band
from clinpred_desktop.workflows.examples import build_example
from tests.reference import assert_agrees, whickham
from tests.support import SPREADSHEETS

MODEL = whickham()
SAVED = model_file.to_bytes(MODEL)


def edited(member, path, value, data=SAVED):
    """A well-formed zip in which one value has been changed."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == member:
                whole = place = json.loads(content)
                for key in path[:-1]:
                    place = place[key]
                place[path[-1]] = value
                content = json.dumps(whole)
            new.writestr(name, content)
    return buffer.getvalue()


def refusal(data):
    with pytest.raises(UserError) as caught:
        model_file.from_bytes(data, "m.clinpred")
    assert caught.value.remedy
    return caught.value.cause


def test_a_truncated_file_is_damaged():
    for length in range(2, len(SAVED), 37):
        assert "is damaged" in refusal(SAVED[:length])


def test_a_flipped_bit_is_refused_or_changes_nothing():
    random = np.random.default_rng(0)
    # Every byte of the zip's own headers, and a sample of the rest.
    ends = [*range(50), *range(len(SAVED) - 140, len(SAVED))]
    for position in [*ends, *ends, *random.integers(len(SAVED), size=200)]:
        data = bytearray(SAVED)
        data[position] ^= 1 << int(random.integers(8))
        try:
            loaded = model_file.from_bytes(bytes(data), "m.clinpred")
        except UserError:
            continue
        assert loaded == MODEL


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["predictor", "coefficients", 1], 0.14),
        (["predictor", "coefficients", 1], float("nan")),
        (["predictor", "coefficients"], [1.0]),
        (["covariance"], None),
        (["bands", 1, "start"], 0.5),
        (["bands", 1, "action"], "Discharge"),
        (["inputs", 1, "levels"], ["Yes", "No"]),
        (["outcome", "happens"], "survive"),
        (["example"], True),
        (["provenance", "performance", "measures"], {"auc": {"estimate": 0.99}}),
    ],
    ids=str,
)
def test_an_edited_model_is_refused(path, value):
    assert "changed after it was saved" in refusal(edited("model.json", path, value))


def test_a_model_that_fails_its_check_cases_or_fingerprint_is_refused():
    assert "is damaged" in refusal(edited("clinpred.json", ["fingerprint"], "0" * 64))
    assert "is damaged" in refusal(edited("clinpred.json", ["check_figures", 3], 0.5))


@pytest.mark.parametrize(
    "data",
    [
        (SPREADSHEETS / "same" / "title-gaps-footer.xlsx").read_bytes(),
        pickle.dumps({"coefficients": [1, 2]}),
        b"age,smoker\n50,Yes\n",
        b"",
    ],
    ids=["xlsx", "pickle", "text", "empty"],
)
def test_a_foreign_file_is_not_a_model(data):
    assert refusal(data) == "m.clinpred is not a ClinPred model."


def test_a_newer_format_asks_for_an_update_whatever_else_it_holds():
    newer = edited("clinpred.json", ["format"], model_file.FORMAT + 1)
    assert "newer ClinPred" in refusal(edited("clinpred.json", ["novelty"], 1, newer))


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.key)
def test_a_bundled_model_equals_a_refit(example):
    """If a change to fitting is meant, run packaging/make_examples.py."""
    bundled = model_file.load(example.data.with_suffix(model_file.SUFFIX))
    incidental = {"provenance": {"created", "versions"}}
    got, expected = (
        model.model_dump(mode="json", exclude=incidental)
        for model in (build_example(example).model, bundled)
    )
    assert_agrees(got, expected, 1e-6)


def test_the_library_keeps_every_version_once(tmp_path):
    library = Library(tmp_path)
    first = library.add(MODEL)
    second = library.add(MODEL.replace(bands=[Band(name="Any")]))
    assert (first.version, second.version, library.add(MODEL).version) == (1, 2, 1)
    reopened = Library(tmp_path)
    assert reopened.named("TEST") == second
    assert reopened.get(first.fingerprint) == first


def test_a_damaged_file_in_the_library_is_reported_and_hides_no_other(tmp_path):
    library = Library(tmp_path)
    library.add(MODEL)
    (tmp_path / "broken.clinpred").write_bytes(SAVED[:100])
    assert MODEL in library.models()
    assert "broken.clinpred is damaged" in library.problems[0]
