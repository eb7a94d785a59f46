"""A folder of models, each in a file named for its fingerprint, with their reports."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import AwareDatetime, ValidationError

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import RESOURCES, make_folder, write_atomically
from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.values import fold
from clinpred_desktop.wording import quoted

_EXAMPLES, _PUBLISHED = RESOURCES / "examples", RESOURCES / "published"
_FIRST_EXAMPLE, PUBLISHED = "whickham", "published"


class LocalCheck(Frozen):
    """The latest that is known of how a model does on this clinic's patients."""

    at: AwareDatetime
    rows: int
    verdict: str
    internal: bool = False  # On the rows that built it.
    standing: str = ""  # In place of "Validated here", where it did not pass.
    subgroups: tuple[tuple[str, ...], ...] = ()  # Headings, and then a row for each group.


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problems: list[str] = []  # Files that the last listing could not open.
        self._loaded: dict[Path, Model] = {}

    def models(self) -> list[Model]:
        """The clinic's own, then the published, then the examples; and the newest version first."""
        self.problems = []
        models = {}
        for path in self._files():
            try:
                model = self._load(path)
                models[model.fingerprint] = model
            except UserError as error:
                self.problems.append(str(error))
        return sorted(
            models.values(), key=lambda m: (m.example, is_published(m), fold(m.name), -m.version)
        )

    def opening(self) -> Iterator[bool]:
        """Each step opens one more file, so that a later listing is quick."""
        for path in self._files():
            with suppress(UserError):  # The listing reports it.
                self._load(path)
            yield True

    def _files(self) -> list[Path]:
        pattern = f"*{model_file.SUFFIX}"
        own = sorted(self.folder.glob(pattern))
        return [*own, *_PUBLISHED.glob("*.toml"), *_EXAMPLES.glob(pattern)]

    def is_own(self, model: Model) -> bool:
        """Made or imported here, and not bundled."""
        return self._path(model.fingerprint).is_file()

    def remove(self, model: Model) -> None:
        """With its reports."""
        try:
            self._path(model.fingerprint).unlink(missing_ok=True)
            self._loaded.pop(self._path(model.fingerprint), None)
            for path in self.folder.glob(f"{model.fingerprint[:16]}[.-]*json"):
                path.unlink()
        except OSError as error:
            raise UserError(
                f"{model.title} could not be removed ({error.strerror}).",
                f"Check that you may change {self.folder}.",
            ) from None

    def get(self, fingerprint: str) -> Model | None:
        try:
            return self._load(self._path(fingerprint))
        except UserError:
            return next((m for m in self.models() if m.fingerprint == fingerprint), None)

    def key(self, model: Model) -> str:
        """The name of its file, by which `open` finds it again. Blank if it has none here."""
        return next(
            (
                path.stem
                for path, m in list(self._loaded.items())
                if m.fingerprint == model.fingerprint
            ),
            "",
        )

    def open(self, key: str) -> Model:
        """Or else some other. It opens one file only, so that the launch is not slowed."""
        suffix = model_file.SUFFIX
        own = [] if key else sorted(self.folder.glob(f"*{suffix}"))[:1]
        places = (
            self.folder / f"{key}{suffix}",
            _PUBLISHED / f"{key}.toml",
            _EXAMPLES / f"{key}{suffix}",
        )
        for path in filter(Path.is_file, [*places, *own]):
            with suppress(UserError):
                return self._load(path)
        return self._load(_EXAMPLES / f"{_FIRST_EXAMPLE}{suffix}")

    def named(self, name: str) -> Model:
        """The newest version with this name. A bundled model is known by its file's name too."""
        models = self.models()
        matches = [model for model in models if fold(name) in (fold(model.name), fold(model.title))]
        bundled = {
            p.stem: m for p, m in self._loaded.items() if p.parent in (_EXAMPLES, _PUBLISHED)
        }
        if found := bundled.get(name) or next(iter(matches), None) or bundled.get(fold(name)):
            return found
        raise UserError(
            f"There is no model file or library model {quoted(name)}.", "See “clinpred models”."
        )

    def note_check(self, model: Model, check: LocalCheck) -> None:
        write_atomically(
            make_folder(self.folder) / self._check_name(model), check.model_dump_json().encode()
        )

    def local_check(self, model: Model) -> LocalCheck | None:
        try:
            return LocalCheck.model_validate_json(
                (self.folder / self._check_name(model)).read_bytes()
            )
        except (OSError, ValidationError):
            return None

    def _check_name(self, model: Model) -> str:
        return f"{model.fingerprint[:16]}.checked.json"

    def as_stored(self, model: Model) -> Model:
        """Nothing is ever replaced: a changed model with the same name is its next version."""
        models = self.models()
        if same := next((m for m in models if m.fingerprint == model.fingerprint), None):
            return same
        taken = [m.version for m in models if fold(m.name) == fold(model.name)]
        return model.replace(version=max(model.version, max(taken, default=0) + 1))

    def add(self, model: Model) -> Model:
        model = self.as_stored(model)
        if all(m.fingerprint != model.fingerprint for m in self.models()):
            make_folder(self.folder)
            model_file.save(model, self._path(model.fingerprint))
            self._loaded[self._path(model.fingerprint)] = model
        return model

    def add_report(self, model: Model, report: bytes) -> None:
        if report not in self.reports(model):
            name = f"{model.fingerprint[:16]}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}.json"
            write_atomically(make_folder(self.folder) / name, report)

    def reports(self, model: Model) -> list[bytes]:
        paths = sorted(self.folder.glob(f"{model.fingerprint[:16]}-*.json"))
        return [path.read_bytes() for path in paths]

    def copy_to(self, other: "Library") -> None:
        if self.folder.is_dir() and self.folder != other.folder:
            for path in self.folder.iterdir():
                if not (make_folder(other.folder) / path.name).exists():
                    write_atomically(other.folder / path.name, path.read_bytes())

    def _path(self, fingerprint: str) -> Path:
        return self.folder / f"{fingerprint[:16]}{model_file.SUFFIX}"

    def _load(self, path: Path) -> Model:
        if path not in self._loaded:
            if path.parent == _PUBLISHED:
                from clinpred_desktop.library import definitions

                self._loaded[path] = definitions.load(path, PUBLISHED)
            else:
                self._loaded[path] = model_file.load(path)
        return self._loaded[path]


def is_published(model: Model) -> bool:
    """Just as it was published."""
    return model.provenance.method == PUBLISHED and model.provenance.parent is None


def parent_of(model: Model) -> str:
    """Its fingerprint, or blank."""
    return model.provenance.parent.fingerprint if model.provenance.parent else ""


def relatives(model: Model, models: Iterable[Model]) -> list[Model]:
    """Its other versions, its parent, and what was made from it."""
    return [
        other
        for other in models
        if other.fingerprint != model.fingerprint
        and (
            fold(other.name) == fold(model.name)
            or other.fingerprint == parent_of(model)
            or model.fingerprint == parent_of(other)
        )
    ]


def matching(models: Iterable[Model], text: str) -> list[Model]:
    """Those with every word in their name, then those with each in their other facts too."""
    words = re.split(r"[\s-]+", fold(text))

    def has_words(*texts: str) -> bool:
        joined = fold(" ".join(texts)).replace("-", "")  # So that phq9 finds PHQ-9.
        return all(word in joined for word in words)

    def is_about_them(model: Model) -> bool:
        origin, outcome = model.provenance, model.outcome
        facts = origin.specialty, outcome.phrase, outcome.population, origin.source
        return has_words(model.name, *facts)

    return sorted(filter(is_about_them, models), key=lambda model: not has_words(model.name))
