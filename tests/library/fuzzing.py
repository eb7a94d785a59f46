"""Seeded damage to each kind of file and formula. Each trial works, or raises UserError.

For a long run, which lists each kind of fault and the slowest trial:
    python -m tests.library.fuzzing TRIALS [READER ...]
"""

import hashlib
import io
import json
import random
import re
import struct
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
import zlib
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import RESOURCES
from clinpred_desktop.library import definitions
from clinpred_desktop.library.pipelines import pipeline as pipelines
from clinpred_desktop.library.pipelines.description import Description, InputWords, described
from clinpred_desktop.reports.model_facts import model_facts
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.additive import additive_parts
from clinpred_desktop.scoring.explanation import contributions
from clinpred_desktop.scoring.formulas import FUNCTIONS, compiled
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.nomogram import Nomogram
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.scoring.tally import Tally, has_points
from clinpred_desktop.workflows.assess import assess
from clinpred_desktop.workflows.importing import read_model

PIPELINES = sorted((Path(__file__).parents[1] / "data" / "pipelines").glob("*/*.joblib"))
DEFINITIONS = sorted((RESOURCES / "published").glob("*.toml"))
NUMBERS = [0, 1, -1, 2, 0.5, 100, 1e-9, 1e-300, 1e9, 1e49, -1e49, 1e308, -1e308, 2**70]
OTHERS = [None, True, False, "", "x", "sum", "1/0", "ln(0)", "<b>\0", "x" * 5000, [], {}, [[]], [0]]
TOKENS = [
    *FUNCTIONS, *"+-*/^()(),,<=>\"`.e²−≤\\\0", "and", "or", "not", "!=", "age", "sex", "smoker",
    '"Male"', "`a b`", "0", "1", "2.5", "1e999", "1e-999", "9" * 400, "__import__", "٣", " ",
]  # fmt: skip


def use(model):
    """What the window and the commands do with a model that has been accepted."""
    case = model.typical_case
    model_facts(model)
    for part in additive_parts(model).values():
        Nomogram(part)
    if has_points(model):
        Tally(model)
    with suppress(UserError):
        assess(model, Status.DRAFT, case | dict.fromkeys(list(case)[:1]))
    with suppress(UserError):
        assess(model, Status.DRAFT, case)
        contributions(model, case)


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 1, 2, 8])):
        at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        number = struct.pack("<d", chance.choice([*NUMBERS, np.nan, np.inf]))
        length, new = chance.choice(
            [
                *[(1, chance.randbytes(1))] * 4,
                (4, chance.choice([b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", bytes(4)])),
                (8, number),
                (0, data[other : other + chance.randrange(40)]),
                (chance.randrange(40), b""),
            ]
        )
        data[at : at + length] = new
    return bytes(data)


def change_one_value(tree, chance):
    """A walk from the top, so that a long list does not take most of the changes."""
    parent, key = tree, chance.choice(list(tree))
    while parent[key] and isinstance(parent[key], dict | list) and chance.random() < 0.93:
        parent = parent[key]
        key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    old, way = parent[key], chance.random()
    if way < 0.1:
        del parent[key]
    elif way < 0.25 and isinstance(parent, list):
        parent.insert(key, deepcopy(chance.choice(parent)))
    elif way < 0.85 and isinstance(old, int | float | None):
        parent[key] = chance.choice([*NUMBERS, not old, -(old or 0)])
    elif way < 0.6 and isinstance(old, str):
        parent[key] = spliced(old, chance)
    else:
        parent[key] = deepcopy(chance.choice(OTHERS))


def spliced(text, chance):
    at = chance.randrange(len(text) + 1)
    return text[:at] + chance.choice(TOKENS) + text[at + chance.randrange(3) :]


def converted(data):
    pipeline = pipelines.from_bytes(data, "fuzzed.joblib")
    ranges = {s.name: InputWords(usual=(0, 5)) for s in pipeline.sources if not s.usual}
    event = pipeline.classes[0] if pipeline.classes else ""
    return described(pipeline, Description("Fuzzed", "die", event, inputs=ranges))


@cache
def model_files():
    """Every kind of predictor."""
    models = [*map(definitions.load, DEFINITIONS), *(converted(p.read_bytes()) for p in PIPELINES)]
    fitted = [path.read_bytes() for path in sorted(RESOURCES.glob("examples/*.clinpred"))]
    return [*map(model_file.to_bytes, models), *fitted * 4]


def model_bytes(chance, _folder):
    use(model_file.from_bytes(damaged(chance.choice(model_files()), chance), "fuzzed.clinpred"))


def model_content(chance, _folder):
    """The checksum, fingerprint and check cases are made good, so the change gets past them."""
    with zipfile.ZipFile(io.BytesIO(chance.choice(model_files()))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    body, manifest = json.loads(members["model.json"]), json.loads(members["clinpred.json"])
    arrays = [name for name in members if name.startswith("arrays/")]
    if arrays and chance.random() < 0.3:
        name = chance.choice(arrays)
        members[name] = damaged(members[name], chance)
    else:
        for _ in range(chance.choice([1, 1, 2])):
            change_one_value(body, chance)
    members["model.json"] = json.dumps(body).encode()
    manifest["checksum"] = hashlib.sha256(members["model.json"]).hexdigest()
    with suppress(Exception), np.errstate(all="ignore"):  # The reader is then to refuse it.
        context = {name.removeprefix("arrays/"): members[name] for name in arrays}
        model = Model.model_validate_json(members["model.json"], context=context)
        with zipfile.ZipFile(io.BytesIO(model_file.to_bytes(model))) as archive:
            manifest = json.loads(archive.read("clinpred.json")) | {
                "checksum": manifest["checksum"]
            }
    if chance.random() < 0.05:
        change_one_value(manifest, chance)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (members | {"clinpred.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    use(model_file.from_bytes(buffer.getvalue(), "fuzzed.clinpred"))


def expression(chance, depth):
    if depth == 0 or chance.random() < 0.2:
        return chance.choice(["age", "smoker", 'sex = "Male"', "1e999", *map(str, NUMBERS)])
    parts = [expression(chance, depth - 1) for _ in range(chance.choice([1, 1, 2, 2, 3]))]
    sign = chance.choice([*"+-*/^<=", " and ", " or "])
    return chance.choice(
        [
            f"{chance.choice(FUNCTIONS)}({', '.join(parts)})",
            f"{chance.choice(['rcs', 'rcs_unscaled', 'bands'])}({parts[0]}, 1, 0, 1e-300, 9e99)",
            f"bands({parts[0]}, {parts[-1]}, 50, 2)",
            f"({sign.join(parts)})",
        ]
    )


def formula(chance, _folder):
    text = chance.choice(
        [
            " ".join(chance.choices(TOKENS, k=chance.randrange(12))),
            chance.choice(["(", "-", "not ", "2^", "1+", "ln(", '"', "`"]) * chance.randrange(5000),
            expression(chance, 3),
            spliced(expression(chance, 3), chance),
        ]
    )
    work = compiled(
        text, {"age": (), "a b": (), "sex": ("Female", "Male"), "smoker": ("No", "Yes")}
    )
    found = work(dict.fromkeys(["age", "a b", "sex", "smoker"], np.array([0, 1, np.nan])))
    assert found.shape in ((), (1,), (3,))


def definition(chance, folder):
    text, way = chance.choice(DEFINITIONS).read_text("utf-8"), chance.random()
    if way < 0.6:
        values = re.finditer(r'-?\d+\.?\d*|"[^"\n]*"|true|\[[^][\n]*\]', text)
        found = chance.choice(list(values))
        new = chance.choice([json.dumps(chance.choice(NUMBERS + OTHERS)), "nan", "[" * 2000])
        new = chance.choice([new, str(chance.choice(NUMBERS)), spliced(found[0], chance)])
        text = text[: found.start()] + new + text[found.end() :]
    elif way < 0.9:
        lines = text.splitlines()
        lines[chance.randrange(len(lines))] = chance.choice(["", chance.choice(lines)])
        text = "\n".join(lines)
    path = folder / "fuzzed.toml"
    path.write_bytes(text.encode() if way < 0.9 else damaged(text.encode(), chance))
    use(model_file.from_bytes(model_file.to_bytes(read_model(path)), path.name))


def pipeline(chance, _folder):
    packed = chance.choice(PIPELINES).read_bytes()
    use(converted(damaged(packed if chance.random() < 0.05 else zlib.decompress(packed), chance)))


READERS = {f.__name__: f for f in (model_bytes, model_content, formula, definition, pipeline)}


def is_accepted(reader, seed, folder):
    try:
        READERS[reader](random.Random(seed), folder)
    except UserError as error:
        assert error.cause
        return False
    return True


def long_run(trials, reader, folder):
    faults, accepted, slowest = {}, 0, (0, 0)
    for seed in range(trials):
        start = time.process_time()
        try:
            accepted += is_accepted(reader, seed, folder)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [
                f"{Path(f.filename).name}:{f.lineno}" for f in frames if "clinpred_" in f.filename
            ]
            faults.setdefault((*ours[-2:], repr(error)[:70]), []).append(seed)
        slowest = max(slowest, (time.process_time() - start, seed))
    print(
        f"{reader}: {accepted} of {trials} accepted; slowest {slowest[0]:.2f} s, seed {slowest[1]}"
    )
    for fault, seeds in faults.items():
        print("   ", *fault, f"{len(seeds)} times, from seed {seeds[0]}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("error")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or READERS:
            long_run(int(sys.argv[1]), name, Path(scratch))
