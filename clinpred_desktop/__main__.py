"""`clinpred` alone opens the window; with a command, it does that and exits."""

import gc
import os
import sys
from pathlib import Path
from types import ModuleType


def main() -> int:
    _go_without_pydantic_plugins()
    # Starting BLAS's threads delays every launch, and resampling brings threads of its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading makes a great many objects and next to no garbage.
    gc.set_threshold(200_000)
    arguments = sys.argv[1:]
    # The system passes a file's path when someone opens it with ClinPred.
    path = Path(arguments[0]) if len(arguments) == 1 else None
    if arguments and not (path and path.suffix and path.is_file()):
        from clinpred_desktop.cli.main import run

        return run(arguments)
    from clinpred_desktop.ui.app import open_window

    return open_window(path)


def _go_without_pydantic_plugins() -> None:
    """A plug-in would be shown patients' data, and merely looking for them slows the launch.

    PYDANTIC_DISABLE_PLUGINS is read only after the slow part, the import of importlib.metadata.
    """
    loader = sys.modules["pydantic.plugin._loader"] = ModuleType("pydantic.plugin._loader")
    vars(loader)["get_plugins"] = tuple


if __name__ == "__main__":
    sys.exit(main())
