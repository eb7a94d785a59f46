"""Where this installation keeps its casebook and models, and how the casebook is opened."""

import hashlib
import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from clinpred_desktop.casebook.doorplate import DATABASE, DOORPLATE, Doorplate
from clinpred_desktop.casebook.records import Approval, Person
from clinpred_desktop.errors import UserError
from clinpred_desktop.files import home, make_folder, write_atomically
from clinpred_desktop.library.library import Library, parent_of
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.status import Status
from clinpred_desktop.wording import local_time
from clinpred_desktop.workflows.importing import is_model, read_model

if TYPE_CHECKING:
    from clinpred_desktop.casebook.casebook import Casebook
    from clinpred_desktop.library.history import History


def machine_folder() -> Path:
    """Where every account on this computer looks for a shared casebook."""
    if os.environ.get("CLINPRED_HOME"):
        return home() / "shared"
    if sys.platform == "win32":
        # In ProgramData, a file that one account makes is read-only to the others.
        return Path(os.environ.get("PUBLIC", "C:/Users/Public")) / "ClinPred"
    return Path("/Users/Shared/ClinPred" if sys.platform == "darwin" else "/var/lib/clinpred")


class Clinic:
    def __init__(self, base: Path | None = None) -> None:
        self.home = base or home()
        self.own_folder = self.home / "clinic"
        # Its presence says that a casebook was made, so that a lost one is noticed.
        self._pointer = self.home / "casebook-folder.txt"
        self._settle()

    def _settle(self) -> None:
        if self._pointer.exists():
            self.folder = self.home / self._pointer.read_text(encoding="utf-8").strip()
        elif holds_casebook(machine_folder()) and not holds_casebook(self.own_folder):
            self.folder = machine_folder()
        else:
            self.folder = self.own_folder
        self.library = Library(self.folder / "models")

    @property
    def history(self) -> "History":
        from clinpred_desktop.library.history import History

        return History(self.library.folder)

    @property
    def is_set_up(self) -> bool:
        return self._pointer.exists() or holds_casebook(self.folder)

    @property
    def casebook_is_missing(self) -> bool:
        return self.is_set_up and not (self.folder / DATABASE).exists()

    def people(self) -> tuple[Person, ...]:
        return Doorplate.read(self.folder).people

    def approval(self, model: Model) -> Approval | None:
        return Doorplate.read(self.folder).approvals.get(model.fingerprint)

    def retired(self) -> set[str]:
        """By fingerprint."""
        return {
            key
            for key, a in Doorplate.read(self.folder).approvals.items()
            if a.status is Status.RETIRED
        }

    def status(self, model: Model) -> Status:
        approval = self.approval(model)
        return approval.status if approval else Status.DRAFT

    def remove_draft(self, model: Model, *, used: bool) -> None:
        """`used` is whether the casebook names it."""
        if used:
            raise UserError(f"The casebook has records of {model.title}.", "A lead can retire it.")
        if children := [m for m in self.library.models() if parent_of(m) == model.fingerprint]:
            raise UserError(f"{children[0].title} was made from it.", "Remove that first.")
        self.library.remove(model)

    def find_model(self, name: str) -> Model:
        """A file, or a name in the library."""
        path = Path(name)
        if is_model(path) or os.path.isfile(name):  # noqa: PTH113
            return read_model(path)
        return self.library.named(name)

    def checked_here(self, model: Model) -> str:
        check = self.library.local_check(model)
        if check is None:
            return "Not validated here"
        standing = check.standing or f"Validated {'internally' if check.internal else 'here'}"
        return f"{standing}, {local_time(check.at).partition(',')[0]}"

    def set_up(
        self, name: str, passphrase: str, code: str, shared: Path | None = None
    ) -> "Casebook":
        from clinpred_desktop.casebook.casebook import Casebook
        from clinpred_desktop.casebook.log import missing

        # Only the choice of another folder says that a new casebook is really wanted.
        if self.casebook_is_missing and shared in (None, self.folder):
            raise missing(self.folder / DATABASE)
        folder = shared or self.own_folder
        book = Casebook.create(folder, self._chain(folder), name, passphrase, code)
        self.use_folder(folder)
        return book

    def use_folder(self, folder: Path) -> None:
        """Join the casebook in `folder`, and bring this account's models along."""
        if not (folder / DATABASE).exists():
            raise UserError(f"{folder} holds no casebook.", f"Choose the folder with {DATABASE}.")
        self.library.copy_to(Library(folder / "models"))
        if folder != self.own_folder:
            _share(folder)
        # Relative where it can be, so that the data folder can be moved as a whole.
        place = (
            folder.relative_to(self.home) if folder.is_relative_to(self.home) else folder.absolute()
        )
        make_folder(self.home)
        write_atomically(self._pointer, str(place).encode())
        self._settle()

    def sign_in(self, person: Person, passphrase: str) -> "Casebook":
        from clinpred_desktop.casebook.casebook import Casebook

        book = Casebook.sign_in(self.folder, self._chain(self.folder), person, passphrase)
        if not self._pointer.exists():
            self.use_folder(self.folder)
        return book

    def recover(self, code: str) -> "Casebook":
        from clinpred_desktop.casebook.casebook import Casebook

        return Casebook.recover(self.folder, self._chain(self.folder), code)

    def practice_casebook(self) -> "Casebook":
        from clinpred_desktop.casebook.casebook import Casebook

        return Casebook.for_practice(self.home / "practice", "practice")

    def _chain(self, folder: Path) -> str:
        """A copy on another machine, or in another folder, appends to a chain of its own."""
        import platform

        mark = make_folder(self.home) / "installation"
        if not mark.exists():
            write_atomically(mark, secrets.token_hex(16).encode())
        place = f"{platform.node()} {folder.resolve()}".encode(errors="replace")
        return hashlib.sha256(mark.read_bytes() + place).hexdigest()[:32]


def holds_casebook(folder: Path) -> bool:
    """Or did, until its database was lost."""
    return any(os.path.exists(folder / name) for name in (DATABASE, DOORPLATE))  # noqa: PTH110


def _share(folder: Path) -> None:
    """Let the folder's group write what this account has made. Windows inherits rights itself."""
    for path in (folder / DATABASE, folder / DOORPLATE, make_folder(folder / "models")):
        # Refused where another account made it, and has shared it already.
        with suppress(PermissionError, FileNotFoundError):
            path.chmod(path.stat().st_mode | (0o070 if path.is_dir() else 0o060))
