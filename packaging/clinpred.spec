# The PyInstaller recipe. Build it with: python packaging/build.py
# A folder, not one file: one file unpacks itself to a temporary folder, which hospitals often block.
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

ROOT = Path(SPECPATH).parent

analysis = Analysis(
    [str(ROOT / "clinpred_desktop" / "__main__.py")],
    pathex=[str(ROOT)],
    datas=[(str(ROOT / "resources"), "clinpred_desktop/resources")],
    # Places and commands are imported by name, and pyreadstat's imports are compiled in.
    hiddenimports=[*collect_submodules("clinpred_desktop"), *collect_submodules("pyreadstat")],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
    # readline is GPL. The others are only reached by optional imports that ClinPred never takes.
    excludes=[
        *("readline", "tkinter", "PySide6.QtNetwork"),
        *("pytest", "hypothesis", "mypy", "pydantic.mypy", "rich", "pygments", "setuptools"),
    ],
)

UNWANTED = ("readline", "Qt6Network", "Qt6Qml", "Qt6Quick", "libqvnc", "tuiotouch", "translations")
analysis.binaries, analysis.datas = (
    [entry for entry in entries if not any(word in entry[0] for word in UNWANTED)]
    for entries in (analysis.binaries, analysis.datas)
)

program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="clinpred")
COLLECT(program, analysis.binaries, analysis.datas, name="ClinPred")
