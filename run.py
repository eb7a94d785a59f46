"""Set up whatever is missing, then run ClinPred from this checkout.

python run.py            opens the window
python run.py test       runs the tests; further arguments go to pytest
python run.py fit ...    runs any other clinpred command
python run.py set-up lint freeze    only sets up, with these extras
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "packaging" / "constraints.txt"

# What Qt needs of a Linux system, and the Debian and Fedora packages that hold it.
QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
}


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(debian: list[str], fedora: list[str]) -> None:
    root = [] if os.geteuid() == 0 else ["sudo"]
    print("Installing system packages:", *(fedora if shutil.which("dnf") else debian), flush=True)
    if shutil.which("apt-get"):
        subprocess.run([*root, "apt-get", "update", "-qq"], check=False)
        quiet = ["env", "DEBIAN_FRONTEND=noninteractive"]
        subprocess.run([*root, *quiet, "apt-get", "install", "-y", "-qq", *debian], check=True)
    elif shutil.which("dnf"):
        subprocess.run([*root, "dnf", "install", "-y", *fedora], check=True)
    else:
        sys.exit("Install your distribution's equivalents of those, and run this again.")


def set_up(extras: list[str]) -> None:
    if sys.platform == "linux":
        needed = [packages for library, packages in QT_LIBRARIES.items() if not loads(library)]
        if find_spec("ensurepip") is None:  # Debian keeps it apart from Python.
            needed.append((f"python3.{sys.version_info.minor}-venv", "python3"))
        if needed:
            install_system_packages(*map(list, zip(*needed, strict=True)))

    # One mark for each extra that is installed, as long as the requirements are unchanged.
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + PINS.read_bytes()).hexdigest()
    marks = [ENVIRONMENT / f"installed-{name}-{wanted[:12]}" for name in ["program", *extras]]
    if all(mark.exists() for mark in marks):
        return
    print("Installing ClinPred's libraries in .venv. This happens once.", flush=True)
    if not any(ENVIRONMENT.glob("installed-*")):
        venv.create(ENVIRONMENT, with_pip=True)
    project = f".[{','.join(extras)}]" if extras else "."
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--constraint", PINS, "--editable", project]
    subprocess.run(pip, cwd=ROOT, check=True)
    for mark in marks:
        mark.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ClinPred needs Python 3.11 or later.")
    command, rest = arguments[:1], arguments[1:]
    try:
        set_up(rest if command == ["set-up"] else ["test"] if command == ["test"] else [])
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"Set-up stopped: {error}")
    if command == ["set-up"]:
        return 0
    if command == ["test"]:
        return subprocess.call([PYTHON, "-m", "pytest", "--numprocesses=auto", *rest], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "clinpred_desktop", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
