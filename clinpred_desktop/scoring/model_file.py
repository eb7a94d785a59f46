"""The .clinpred file: a zip of JSON that runs no code and must reproduce its own check cases."""

import hashlib
import io
import json
import zipfile
import zlib
from pathlib import Path

import numpy as np
from pydantic import Field

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import read_bytes, write_atomically
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.scoring.model import Model

SUFFIX = ".clinpred"
FORMAT = 1
LARGEST_FILE = 64 * 2**20  # Packed or unpacked.
_CHECK_CASES = 8


class _Manifest(Frozen):
    format: int
    fingerprint: str
    checksum: str  # Of model.json, which holds more than the fingerprint covers.
    # Invented cases, spread over each input's range, and their risks and intervals.
    check_cases: dict[str, tuple[float, ...]]
    check_risks: tuple[tuple[float, ...], ...] = Field(min_length=3, max_length=3)


def to_bytes(model: Model) -> bytes:
    cases = {}
    for position, item in enumerate(model.inputs):
        grid = item.grid(_CHECK_CASES)
        cases[item.name] = grid[(np.arange(_CHECK_CASES) * (position + 1) + position) % len(grid)]
    body = model.model_dump_json(indent=1).encode()
    manifest = _Manifest(
        format=FORMAT,
        fingerprint=model.fingerprint,
        checksum=hashlib.sha256(body).hexdigest(),
        check_cases={name: tuple(values.tolist()) for name, values in cases.items()},
        check_risks=_risks(model, cases).tolist(),
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        header = manifest.model_dump_json(indent=1).encode()
        for name, content in (("clinpred.json", header), ("model.json", body)):
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def from_bytes(data: bytes, name: str) -> Model:
    foreign = UserError(
        f"{name} is not a ClinPred model.", f"Choose a {SUFFIX} file that ClinPred saved."
    )
    if not data.startswith(b"PK"):
        raise foreign
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "clinpred.json" not in archive.namelist():
                raise foreign
            header = json.loads(_member(archive, "clinpred.json"))
            if header["format"] > FORMAT:
                raise UserError(
                    f"{name} was saved by a newer ClinPred (format {header['format']}).",
                    "Update ClinPred to open it.",
                )
            manifest = _Manifest.model_validate(header)
            body = _member(archive, "model.json")
        if hashlib.sha256(body).hexdigest() != manifest.checksum:
            raise _damaged(name)
        model = Model.model_validate_json(body)
        _check(model, manifest)
    # Everything that zipfile, json and pydantic raise for bad content.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise _damaged(name) from error
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise _damaged(name) from error
    return model


def save(model: Model, path: Path) -> None:
    write_atomically(path, to_bytes(model))


def load(path: Path) -> Model:
    return from_bytes(read_bytes(path, LARGEST_FILE), path.name)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if entry.file_size > LARGEST_FILE or entry.compress_type not in methods:
        raise ValueError("too large, or packed in a way that cannot be bounded")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def _check(model: Model, manifest: _Manifest) -> None:
    cases = {name: np.array(values[:_CHECK_CASES]) for name, values in manifest.check_cases.items()}
    risks = _risks(model, cases)
    if model.fingerprint != manifest.fingerprint:
        raise ValueError("the fingerprint does not match")
    if not risks.size or not np.allclose(risks, manifest.check_risks, rtol=0, atol=1e-9):
        raise ValueError("the check cases fail")
    model.unusual(cases)  # Raises if the envelope does not fit the inputs.


def _risks(model: Model, cases: dict[str, Floats]) -> Floats:
    risks = model.predict(cases)
    return np.array([risks.estimate, risks.lower, risks.upper])


def _damaged(name: str) -> UserError:
    return UserError(
        f"{name} is damaged, or was changed after it was saved.",
        "Get a fresh copy from whoever made the model.",
    )
