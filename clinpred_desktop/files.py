"""Where things are kept, and how a file is written without risk to the one it replaces."""

import errno
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

import platformdirs

from clinpred_desktop.errors import UserError

_PACKAGE = Path(__file__).parent
# A wheel or a frozen build holds the resources inside the package; a checkout, beside it.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"


def home() -> Path:
    """This account's data folder. It is local, because a roaming profile may be on a share."""
    moved = os.environ.get("CLINPRED_HOME")
    return Path(moved).absolute() if moved else platformdirs.user_data_path("ClinPred", False)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise UserError(
                f"{path.name} is larger than the limit of {limit // 2**20:,} MB.",
                "Check that it is the right file, or split it.",
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise UserError(f"There is no file {path}.", "Check its name and folder.") from None
    except OSError as error:
        raise UserError(
            f"{path.name} cannot be read: {error.strerror}.",
            "Check that it is a file that you may open, and close it in other programs.",
        ) from None


def check_writable(path: Path, *sources: Path) -> None:
    """Refuse a target that is in use, read-only or one of the job's own `sources`."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return
    if any(source.exists() and path.samefile(source) for source in sources):
        raise UserError(f"{path.name} is the file being read.", "Choose another name.")
    if path.is_dir():
        raise UserError(f"{path} is a folder.", "Give a file name.")
    # Only Windows stops a rename over an open file, so look for the office programs' own locks.
    for lock in (f"~${path.name}", f".~lock.{path.name}#"):
        if path.with_name(lock).exists():
            raise UserError(
                f"{path.name} is open in Excel or LibreOffice.",
                "Close it there and try again, or choose another name.",
            )
    if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise UserError(f"{path.name} is read-only.", "Choose another name.")


def write_atomically(path: Path, data: bytes) -> None:
    """Leave either the old file or the whole new one, whatever happens meanwhile."""
    draft = path.parent / f".clinpred-{secrets.token_hex(6)}.part"
    try:
        check_writable(path)
        try:
            with draft.open("xb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _not_written(path, error) from None
    with suppress(OSError):  # Some network shares cannot, and the file is in place by now.
        _sync_folder(path.parent)


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _not_written(path, error) from None
    return path


def _sync_folder(folder: Path) -> None:
    """Make a rename durable. Windows cannot open a folder, and needs no such step."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _not_written(path: Path, error: OSError) -> UserError:
    remedies = {
        errno.ENOENT: "Choose a folder that exists.",
        errno.ENOSPC: "Free some space, or choose another drive.",
    }
    usual = "Close it if it is open in Excel, or choose a folder that you may write to."
    return UserError(
        f"{path} could not be written: {error.strerror}.", remedies.get(error.errno or 0, usual)
    )
