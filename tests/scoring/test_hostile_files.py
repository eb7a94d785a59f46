"""Files whose checksums were made to match, but whose parts are not those of a model."""

import hashlib
import io
import json
import zipfile
from functools import cache

import numpy as np
import pytest

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.recipe import Tuning
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.trees import LEAF, Trees
from tests.reference import mixed_cohort, recipe_for, unvalidated


@cache
def model_of(method, kind):
    cohort = mixed_cohort(150, kind=kind)
    tuning = Tuning(widths=[2], leaves=[20], trees=50)
    return unvalidated(recipe_for(cohort, kind=kind, method=method, tuning=tuning), cohort)


def members_of(model):
    with zipfile.ZipFile(io.BytesIO(model_file.to_bytes(model))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def assert_refused(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(UserError, match="is damaged"):
        model_file.from_bytes(buffer.getvalue(), "m.clinpred")


@pytest.mark.parametrize("method", ["logistic", "forest"])
@pytest.mark.parametrize(
    "change",
    [
        lambda data: None,
        lambda data: b"",
        lambda data: data[:-8],
        lambda data: data[:-8] + np.float64(0.123).tobytes(),
        lambda data: data[:-8] + np.float64("nan").tobytes(),
        lambda data: bytes(model_file.LARGEST_FILE),
    ],
    ids=["absent", "empty", "short", "changed", "not a number", "huge"],
)
def test_a_damaged_array_is_refused(method, change):
    members = members_of(model_of(method, "binary"))
    [name] = [name for name in members if name.startswith("arrays/")]
    content = change(members.pop(name))
    assert_refused(members if content is None else members | {name: content})


def stump(column=0, values=((0.5, 0.5), (0.4, 0.6), (0.6, 0.4))):
    return Trees(1, [column, LEAF, LEAF], [1, 0, 0], values).to_bytes()


@pytest.mark.parametrize(
    ("method", "kind", "part", "changes"),
    [
        ("forest", "binary", "predictor", {"packed": stump(column=99)}),
        ("forest", "binary", "predictor", {"packed": stump(values=np.eye(3))}),
        (
            "forest",
            "binary",
            "predictor",
            {"packed": stump(values=[[0], [-9], [9]]), "scale": "value"},
        ),
        ("forest", "number", "predictor", {"packed": stump(), "scale": "ratios"}),
        ("forest", "ordered", "predictor", {"scale": "ratios"}),
        ("forest", "unordered", "predictor", {"scale": "cumulative"}),
        ("ordinal", "ordered", "predictor", {"steps": (2.0,)}),
        ("cox", "survival", "predictor", {"steps": ()}),
        ("cox", "survival", "predictor", {"steps": (-1.0,)}),
        ("logistic", "binary", "covariance", {"packed": np.eye(3).tobytes()}),
        ("logistic", "binary", "covariance", {"packed": (-np.eye(7)).tobytes()}),
    ],
    ids=[
        "a column that is not there",
        "too many classes",
        "values for classes",
        "classes for values",
        "unordered leaves",
        "ordered leaves",
        "levels that cross",
        "a horizon too few",
        "a risk that falls with time",
        "a small covariance",
        "negative variances",
    ],
)
def test_parts_that_do_not_fit_are_refused_although_every_check_was_forged(
    method, kind, part, changes
):
    model = model_of(method, kind)
    own = getattr(model, part)
    forged = type(own).model_construct(
        **{n: getattr(own, n) for n in type(own).model_fields} | changes
    )
    fields = {name: getattr(model, name) for name in Model.model_fields}
    forgery = Model.model_construct(**fields | {part: forged})
    try:
        members = members_of(forgery)
    except (ValueError, IndexError):  # It cannot be scored, so it keeps the true check cases.
        arrays = {}
        body = forgery.model_dump_json(context=arrays).encode()
        checks = {"checksum": hashlib.sha256(body).hexdigest(), "fingerprint": forgery.fingerprint}
        manifest = json.loads(members_of(model)["clinpred.json"]) | checks
        members = {"model.json": body, "clinpred.json": json.dumps(manifest)}
        members |= {f"arrays/{name}": content for name, content in arrays.items()}
    assert_refused(members)
