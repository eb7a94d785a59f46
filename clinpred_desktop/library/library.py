"""A folder of models, each in a file named for its fingerprint, with their reports."""

from datetime import UTC, datetime
from pathlib import Path

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import RESOURCES, make_folder, write_atomically
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.values import fold
from clinpred_desktop.wording import listed, quoted

_BUNDLED = RESOURCES / "examples"


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problems: list[str] = []  # Files that the last listing could not open.
        self._loaded: dict[Path, Model] = {}

    def models(self) -> list[Model]:
        """The clinic's own first, by name, and the newest version of each first."""
        self.problems = []
        models = {}
        pattern = f"*{model_file.SUFFIX}"
        for path in [*sorted(self.folder.glob(pattern)), *sorted(_BUNDLED.glob(pattern))]:
            try:
                model = self._load(path)
                models[model.fingerprint] = model
            except UserError as error:
                self.problems.append(str(error))
        return sorted(models.values(), key=lambda m: (m.example, fold(m.name), -m.version))

    def get(self, fingerprint: str) -> Model | None:
        """Opens one file only, where it can, so that a large library does not slow the launch."""
        try:
            return self._load(self._path(fingerprint))
        except UserError:
            return next((m for m in self.models() if m.fingerprint == fingerprint), None)

    def named(self, name: str) -> Model:
        """The newest version with this name. A bundled model is known by its file's name too."""
        models = self.models()
        bundled = {
            path.stem: model for path, model in self._loaded.items() if path.parent == _BUNDLED
        }
        matches = [model for model in models if fold(name) in (fold(model.name), fold(model.title))]
        if found := (matches[0] if matches else bundled.get(fold(name))):
            return found
        names = listed(list(dict.fromkeys(model.name for model in models)))
        raise UserError(
            f"There is no model file or library model {quoted(name)}.", f"The library has {names}."
        )

    def as_stored(self, model: Model) -> Model:
        """Nothing is ever replaced: a changed model with the same name is its next version."""
        models = self.models()
        if same := next((m for m in models if m.fingerprint == model.fingerprint), None):
            return same
        taken = [m.version for m in models if fold(m.name) == fold(model.name)]
        return model.replace(version=max(model.version, max(taken, default=0) + 1))

    def add(self, model: Model) -> Model:
        model = self.as_stored(model)
        if self.get(model.fingerprint) is None:
            make_folder(self.folder)
            model_file.save(model, self._path(model.fingerprint))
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
            self._loaded[path] = model_file.load(path)
        return self._loaded[path]
