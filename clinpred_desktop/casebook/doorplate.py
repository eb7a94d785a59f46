"""What can be read without signing in: who may sign in, and each model's status.

It is only a copy. The log holds the originals, and each sign-in writes it afresh from them.
"""

from pathlib import Path

from pydantic import Field, ValidationError

from clinpred_desktop.casebook.records import Approval, Person
from clinpred_desktop.files import write_atomically
from clinpred_desktop.schema import Frozen

DATABASE = "casebook.db"
DOORPLATE = "doorplate.json"


class Doorplate(Frozen):
    people: tuple[Person, ...] = ()
    approvals: dict[str, Approval] = Field(default_factory=dict)  # By the model's fingerprint.

    @classmethod
    def read(cls, folder: Path) -> "Doorplate":
        """Without a readable one, every model is a draft and only the recovery code signs in."""
        try:
            return cls.model_validate_json((folder / DOORPLATE).read_bytes())
        except (OSError, ValidationError):
            return cls()

    def write(self, folder: Path) -> None:
        if self != self.read(folder):
            write_atomically(folder / DOORPLATE, self.model_dump_json(indent=1).encode())
