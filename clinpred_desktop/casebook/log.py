"""The SQLCipher file: entries in hash chains, one chain for each installation."""

import hashlib
import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlcipher3 import dbapi2 as sqlite

from clinpred_desktop.errors import UserError

FORMAT = 1
_SCHEMA = """
CREATE TABLE entries (
    id TEXT PRIMARY KEY, chain TEXT NOT NULL, position INTEGER NOT NULL, at TEXT NOT NULL,
    author TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL, body TEXT NOT NULL,
    hash TEXT NOT NULL, UNIQUE (chain, position));
CREATE INDEX entries_by_subject ON entries (kind, subject);
CREATE UNIQUE INDEX one_decision ON entries (subject) WHERE kind = 'decision';
CREATE TRIGGER never_changed BEFORE UPDATE ON entries
    BEGIN SELECT RAISE(ABORT, 'the casebook only grows'); END;
CREATE TRIGGER never_removed BEFORE DELETE ON entries
    BEGIN SELECT RAISE(ABORT, 'the casebook only grows'); END;
CREATE TABLE models (fingerprint TEXT PRIMARY KEY, file BLOB NOT NULL);
CREATE TRIGGER model_never_changed BEFORE UPDATE ON models
    BEGIN SELECT RAISE(ABORT, 'the casebook only grows'); END;
CREATE TRIGGER model_never_removed BEFORE DELETE ON models
    BEGIN SELECT RAISE(ABORT, 'the casebook only grows'); END;
-- Derived from the entries, for listing and searching.
CREATE TABLE cases (
    id TEXT PRIMARY KEY, at TEXT NOT NULL, patient TEXT NOT NULL, model TEXT NOT NULL,
    risk TEXT NOT NULL, band TEXT NOT NULL, decision TEXT NOT NULL, reason TEXT NOT NULL,
    clinician TEXT NOT NULL, overridden INTEGER NOT NULL, words TEXT NOT NULL);
CREATE INDEX cases_by_time ON cases (at);
"""


class WrongKey(UserError):
    """SQLCipher cannot tell a wrong key from a damaged file."""


class Log:
    def __init__(self, path: Path, key: bytes, chain: str, *, create: bool = False) -> None:
        self._path, self._chain = path, chain
        with self._explained():
            # Mode rw, because SQLite would otherwise make an empty file where one has gone.
            uri = f"{_uri(path)}?mode={'rwc' if create else 'rw'}"
            self._db = sqlite.connect(
                uri, uri=True, isolation_level=None, timeout=10, check_same_thread=False
            )
            try:
                self._prepare(key, create)
            except BaseException:
                self._db.close()
                raise

    def _prepare(self, key: bytes, create: bool) -> None:
        self._db.execute("PRAGMA cipher_log_level = NONE")
        self._db.execute(f"PRAGMA key = \"x'{key.hex()}'\"")
        # A rollback journal, since a write-ahead log is unsafe on a network share. Temporary
        # tables are not encrypted, so they stay in memory.
        for pragma in ("journal_mode = DELETE", "synchronous = EXTRA", "temp_store = MEMORY"):
            self._db.execute(f"PRAGMA {pragma}")
        self._db.execute("PRAGMA recursive_triggers = ON")  # Or REPLACE would slip past them.
        if create:
            self._db.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {FORMAT}; COMMIT;")
        [(found,)] = self._db.execute("PRAGMA user_version")
        if found > FORMAT:
            raise UserError(
                "This casebook is from a newer ClinPred.", "Update ClinPred to open it."
            )
        if not found:
            raise UserError(f"The casebook {self._path} has been emptied.", "Restore a copy of it.")

    def close(self) -> None:
        self._db.close()

    def query(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        with self._explained():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """On leaving it, everything written is on the disk, or nothing is."""
        if not self._path.exists():  # Unix would go on writing to the deleted file.
            raise missing(self._path)
        with self._explained():
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._db.execute("COMMIT")
            finally:
                if self._db.in_transaction:
                    self._db.execute("ROLLBACK")

    def append(self, kind: str, subject: str, author: str, body: str) -> str:
        """Add an entry, within a transaction, and give its time."""
        newest = "SELECT position, hash FROM entries WHERE chain = ? ORDER BY position DESC LIMIT 1"
        position, previous = (self.query(newest, [self._chain]) or [(0, "")])[0]
        at = datetime.now(UTC).isoformat(timespec="microseconds")
        entry = [uuid.uuid4().hex, self._chain, position + 1, at, author, kind, subject, body]
        digest = hashlib.sha256(json.dumps([previous, *entry]).encode()).hexdigest()
        self.query("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", [*entry, digest])
        return at

    def latest(self, kind: str) -> dict[str, str]:
        """The newest body for each subject."""
        return dict(
            self.query("SELECT subject, body FROM entries WHERE kind = ? ORDER BY rowid", [kind])
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite.OperationalError as error:
            if not self._path.exists():
                raise missing(self._path) from None
            raise UserError(
                f"The casebook could not be used ({error}), so nothing was saved.",
                f"Check that {self._path.parent} can be written to and has space, and try again.",
            ) from None
        except sqlite.DatabaseError as error:
            if type(error) is not sqlite.DatabaseError:
                raise
            raise WrongKey(
                f"The casebook {self._path} is damaged, or has a different key.",
                "Restore a copy of it.",
            ) from None


def missing(path: Path) -> UserError:
    return UserError(
        f"The casebook is missing from {path.parent}.",
        "Reconnect its drive or put the file back. ClinPred will not start a new one by itself.",
    )


def _uri(path: Path) -> str:
    """SQLite takes no host in a URI, so a share's server becomes part of the path."""
    rest = path.absolute().as_uri().removeprefix("file://")
    return f"file://{rest}" if rest.startswith("/") else f"file:////{rest}"
