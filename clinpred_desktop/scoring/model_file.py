"""The .clinpred file: a zip of JSON and plain arrays, which must reproduce its check cases."""

import hashlib
import io
import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import read_bytes, write_atomically
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.predictors import ForestPredictor, LinearPredictor, leaf_scale
from clinpred_desktop.scoring.terms import width_of

SUFFIX = ".clinpred"
FORMAT = 1
LARGEST_FILE = 64 * 2**20  # Packed or unpacked.
_CHECK_CASES = 8
_ARRAYS = "arrays/"
# Far past any real model. They bound the time and memory that a file can ask for.
_MOST_MEMBERS, _MOST_PARTS, _MOST_VALUES, _MOST_COLUMNS = 100, 50_000, 1_500_000, 5000
_LARGEST_NUMBER = 1e50  # So that no product of a few overflows.
_MEMBER_ENTRY = b"PK\x01\x02"


class _Manifest(Frozen):
    format: int
    fingerprint: str
    checksum: str  # Of model.json, which holds more than the fingerprint covers.
    # Invented cases, spread over each input's range, and their figures and intervals.
    check_cases: dict[str, tuple[float, ...]]
    check_figures: tuple[float | None, ...]


def to_bytes(model: Model) -> bytes:
    cases = {}
    for position, item in enumerate(model.inputs):
        grid = item.grid(_CHECK_CASES)
        cases[item.name] = grid[(np.arange(_CHECK_CASES) * (position + 1) + position) % len(grid)]
    arrays: dict[str, bytes] = {}
    body = model.model_dump_json(indent=1, context=arrays).encode()
    manifest = _Manifest(
        format=FORMAT,
        fingerprint=model.fingerprint,
        checksum=hashlib.sha256(body).hexdigest(),
        check_cases={name: tuple(values.tolist()) for name, values in cases.items()},
        check_figures=[None if np.isnan(x) else x for x in _figures(model, cases)],
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        header = manifest.model_dump_json(indent=1).encode()
        members = {"clinpred.json": header, "model.json": body}
        members |= {_ARRAYS + name: content for name, content in arrays.items()}
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 3)
    return buffer.getvalue()


def from_bytes(data: bytes, name: str) -> Model:
    foreign = UserError(
        f"{name} is not a ClinPred model.", f"Choose a {SUFFIX} file that ClinPred saved."
    )
    if not data.startswith(b"PK") or data.count(_MEMBER_ENTRY) > _MOST_MEMBERS:
        raise foreign
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "clinpred.json" not in archive.namelist():
                raise foreign
            if sum(entry.file_size for entry in archive.infolist()) > LARGEST_FILE:
                raise ValueError("too large")
            header = json.loads(_bounded(_member(archive, "clinpred.json")))
            if header["format"] > FORMAT:
                raise UserError(
                    f"{name} was saved by a newer ClinPred (format {header['format']}).",
                    "Update ClinPred to open it.",
                )
            manifest = _Manifest.model_validate(header)
            body = _member(archive, "model.json")
            arrays = {
                member.removeprefix(_ARRAYS): _member(archive, member)
                for member in set(archive.namelist())
                if member.startswith(_ARRAYS)
            }
        if hashlib.sha256(body).hexdigest() != manifest.checksum:
            raise _damaged(name)
        json.loads(_bounded(body), parse_float=_check_size, parse_int=_check_size)
        with np.errstate(all="ignore"):
            model = Model.model_validate_json(body, context=arrays)
            _check(model, manifest)
            _check_sense(model)
    # Everything that zipfile, json and pydantic raise for bad content.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise _damaged(name) from error
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise _damaged(name) from error
    return model


def reopened(model: Model) -> Model:
    """As its file would give it. One that could not be opened again must not reach the library."""
    try:
        with np.errstate(all="ignore"):
            return from_bytes(to_bytes(model), model.name)
    except (UserError, ValueError):
        raise UserError(
            f"{model.name} has numbers that are too large, or gives no result.",
            "Check its coefficients and ranges.",
        ) from None


def save(model: Model, path: Path) -> None:
    write_atomically(path, to_bytes(model))


def load(path: Path) -> Model:
    return from_bytes(read_bytes(path, LARGEST_FILE), path.name)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("packed in a way that cannot be bounded")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def _bounded(text: bytes) -> bytes:
    if text.count(b"[") + text.count(b"{") > _MOST_PARTS or text.count(b",") > _MOST_VALUES:
        raise ValueError("too many values")
    return text


def _check_size(digits: str) -> None:
    if abs(float(digits)) > _LARGEST_NUMBER:
        raise ValueError("too large a number")


def _check(model: Model, manifest: _Manifest) -> None:
    if max(len(model.inputs), width_of(model.predictor.terms)) > _MOST_COLUMNS:
        raise ValueError("too many columns")
    cases = {name: np.array(values[:_CHECK_CASES]) for name, values in manifest.check_cases.items()}
    found, expected = _figures(model, cases), np.array(manifest.check_figures, dtype=float)
    if model.fingerprint != manifest.fingerprint:
        raise ValueError("the fingerprint does not match")
    if np.isnan(found).all() or not np.allclose(found, expected, 1e-9, 1e-9, equal_nan=True):
        raise ValueError("the check cases fail")
    model.unusual(cases)  # Raises if the envelope does not fit the inputs.


def _check_sense(model: Model) -> None:
    """Whoever can write the checksums can write the check cases too."""
    outcome, predictor = model.outcome, model.predictor
    if isinstance(predictor, ForestPredictor):
        if predictor.scale != leaf_scale(outcome.kind):
            raise ValueError("the leaves do not fit the outcome")
    elif isinstance(predictor, LinearPredictor) and predictor.steps:
        steps = np.array((0, *predictor.steps))
        order = (
            np.argsort(outcome.horizons) if outcome.kind == "survival" else slice(None, None, -1)
        )
        if (np.diff(steps[order]) < -1e-9).any():
            raise ValueError("a risk falls with time, or a level has a negative chance")
    if model.covariance and (model.covariance.matrix.diagonal() < -1e-12).any():
        raise ValueError("a variance is negative")


def _figures(model: Model, cases: dict[str, Floats]) -> Floats:
    figures = model.figures(cases)
    return np.ravel([figures.estimate, figures.lower, figures.upper])


def _damaged(name: str) -> UserError:
    return UserError(
        f"{name} is damaged, or was changed after it was saved.",
        "Get a fresh copy from whoever made the model.",
    )
