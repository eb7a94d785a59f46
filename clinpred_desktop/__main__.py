"""`clinpred` alone opens the window; with a command, it does that and exits."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType


def main() -> int:
    load_scoring()
    arguments = sys.argv[1:]
    # The system passes a file's path when someone opens it with ClinPred.
    path = Path(arguments[0]) if len(arguments) == 1 else None
    if arguments and not (path and path.suffix and path.is_file()):
        from clinpred_desktop.cli.main import run

        return run(arguments)
    from clinpred_desktop.ui.app import open_window

    return open_window(path)


def load_scoring() -> None:
    """Load what every launch needs, in the quickest way that has been measured."""
    # BLAS's threads are slow to start, and resampling brings threads of its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading makes a great many objects and next to no garbage.
    gc.set_threshold(200_000)
    # A pydantic plug-in would be shown patients' data. PYDANTIC_DISABLE_PLUGINS is read only
    # after the slow part of looking for them, so the finder itself is replaced.
    finder = sys.modules["pydantic.plugin._loader"] = ModuleType("pydantic.plugin._loader")
    vars(finder)["get_plugins"] = tuple
    # Before PySide6, which reads the source of every module that is imported after it.
    import_module("clinpred_desktop.workflows.clinic")
    import_module("clinpred_desktop.workflows.assess")


if __name__ == "__main__":
    sys.exit(main())
