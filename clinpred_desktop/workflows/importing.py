"""Bringing a model in from a file."""

from pathlib import Path

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model

_PIPELINES = (".joblib", ".pkl", ".pickle")
_COMPRESSED = (".z", ".gz", ".bz2", ".xz", ".lzma")
_DEFINITION = ".toml"
PATTERNS = f"*{model_file.SUFFIX} *{_DEFINITION} *.joblib *.joblib.* *.pkl"


def is_pipeline(path: Path) -> bool:
    """Whether it is named as a file that scikit-learn's users save."""
    inner = Path(path.stem) if path.suffix.lower() in _COMPRESSED else path
    return inner.suffix.lower() in _PIPELINES


def is_model(path: Path) -> bool:
    return is_pipeline(path) or path.suffix.lower() in (model_file.SUFFIX, _DEFINITION)


def read_model(path: Path) -> Model:
    """One that needs nothing more to be said of it."""
    if is_pipeline(path):
        raise UserError(
            f"{path.name} does not say what it predicts.", "Convert it with “clinpred import”."
        )
    if path.suffix.lower() != _DEFINITION:
        return model_file.load(path)
    # Imported late, because the window asks what kind a file is as it opens.
    from clinpred_desktop.library import definitions
    from clinpred_desktop.scoring.worked_examples import check_examples

    model = model_file.reopened(definitions.load(path))
    check_examples(model)
    return model
