"""Whatever a file or a formula holds, the result is a working model or a clear refusal."""

import io
import zipfile

import pytest

from clinpred_desktop.errors import UserError
from clinpred_desktop.library import definitions
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.formulas import compiled
from tests.library.fuzzing import PIPELINES, READERS, converted, is_accepted

LOGISTIC = next(path for path in PIPELINES if path.stem == "logistic")


@pytest.mark.parametrize("reader", READERS)
def test_damage_is_refused_or_harmless(reader, tmp_path):
    accepted = {is_accepted(reader, seed, tmp_path) for seed in range(200)}
    assert accepted == {True, False}  # Or the trials would be too gentle, or too rough, to tell.


def test_number_that_would_overflow_is_refused():
    model = converted(LOGISTIC.read_bytes())
    coefficients = (1e300, *model.predictor.coefficients[1:])
    with pytest.raises(UserError, match="too large"):
        model_file.reopened(
            model.replace(predictor=model.predictor.replace(coefficients=coefficients))
        )
    with pytest.raises(UserError, match="too large a number"):
        compiled("1e999", {})


def test_base_rate_must_be_a_risk():
    with pytest.raises(ValueError, match="does not fit"):
        converted(LOGISTIC.read_bytes()).replace(baseline=[Estimate(estimate=100)])


def test_risk_cannot_pass_through_its_link_twice():
    model = converted(LOGISTIC.read_bytes())
    with pytest.raises(ValueError, match="does not fit"):
        model.replace(links=model.links * 2)


def test_model_file_of_very_many_parts_is_refused():
    model = converted(LOGISTIC.read_bytes())
    buffer = io.BytesIO(model_file.to_bytes(model))
    with zipfile.ZipFile(buffer, "a") as archive:
        for number in range(200):
            archive.writestr(f"arrays/{number}", b"")
    padded = model.replace(provenance=model.provenance.replace(recipe={"": [[]] * 60_000}))
    for data in (buffer.getvalue(), model_file.to_bytes(padded)):
        with pytest.raises(UserError):
            model_file.from_bytes(data, "many.clinpred")


@pytest.mark.parametrize("part", ["a.", '"a\\"" . ', "'a'."])
def test_definition_with_an_endless_key_is_refused(tmp_path, part):
    (tmp_path / "long.toml").write_text(part * 1000 + "a = 1")
    with pytest.raises(UserError, match="too many parts"):
        definitions.load(tmp_path / "long.toml")
