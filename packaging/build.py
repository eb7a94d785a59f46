"""Build dist/ClinPred, then check that a copy of it works with no checkout and no Python."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> int:
    spec = ROOT / "packaging" / "clinpred.spec"
    freeze = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", spec]
    subprocess.run(freeze, cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(ROOT / "dist" / "ClinPred", Path(scratch, "ClinPred"), symlinks=True)
        bare = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        bare |= dict.fromkeys(("CLINPRED_HOME", "HOME", "TEMP", "TMPDIR"), scratch) | {"PATH": ""}
        return subprocess.call([copy / "clinpred", "self-test"], cwd=scratch, env=bare)


if __name__ == "__main__":
    sys.exit(main())
