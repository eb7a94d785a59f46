"""Bringing a model in from a file."""

from pathlib import Path

from clinpred_desktop.library import definitions
from clinpred_desktop.scoring import model_file
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.worked_examples import check_examples


def read_model(path: Path) -> Model:
    if path.suffix.lower() != definitions.SUFFIX:
        return model_file.load(path)
    model = definitions.load(path)
    check_examples(model)
    return model
