"""`clinpred` alone opens the window; with a command, it does that and exits."""

import sys
from pathlib import Path


def main() -> int:
    arguments = sys.argv[1:]
    # The system passes a file's path when someone opens it with ClinPred.
    opening = (
        len(arguments) == 1 and bool(Path(arguments[0]).suffix) and Path(arguments[0]).is_file()
    )
    if arguments and not opening:
        from clinpred_desktop.cli.main import run

        return run(arguments)
    from clinpred_desktop.ui.app import open_window

    return open_window(Path(arguments[0]) if opening else None)


if __name__ == "__main__":
    sys.exit(main())
