"""This account's preferences. They hold no patient data, and losing them loses nothing."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import make_folder, write_atomically
from clinpred_desktop.schema import Frozen

Appearance = Literal["system", "light", "dark"]
_MOST_RECENT = 6


class Settings(Frozen):
    last_model: str = ""
    last_person: str = ""
    recent_files: tuple[str, ...] = ()
    favourites: tuple[str, ...] = ()  # By name, so that a new version is one too.
    units: dict[str, str] = Field(default_factory=dict)  # The last chosen, by the input's label.
    appearance: Appearance = "system"

    @classmethod
    def read(cls, folder: Path) -> "Settings":
        try:
            return cls.model_validate_json((folder / "settings.json").read_bytes())
        except (OSError, ValidationError):
            return cls()

    def write(self, folder: Path) -> None:
        with suppress(UserError):  # A preference is not worth interrupting anyone for.
            data = self.model_dump_json(indent=1).encode()
            write_atomically(make_folder(folder) / "settings.json", data)

    def with_recent(self, path: Path) -> "Settings":
        files = dict.fromkeys([str(path.absolute()), *self.recent_files])
        return self.replace(recent_files=tuple(files)[:_MOST_RECENT])
