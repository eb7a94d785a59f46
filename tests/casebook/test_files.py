"""A write leaves the old file or the whole new one."""

import errno
import os
from pathlib import Path

import pytest

from clinpred_desktop.errors import UserError
from clinpred_desktop.files import check_writable, write_atomically


@pytest.fixture
def target(tmp_path):
    path = tmp_path / "report.xlsx"
    path.write_bytes(b"old")
    return path


def test_a_write_replaces_the_file_and_keeps_its_mode(target):
    target.chmod(0o660)
    mode = target.stat().st_mode
    write_atomically(target, b"new")
    assert (target.read_bytes(), target.stat().st_mode) == (b"new", mode)
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize("step", ["os.fsync", "pathlib.Path.replace"])
def test_a_full_disk_harms_nothing(target, monkeypatch, step):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(step, full)
    with pytest.raises(UserError, match="Free some space"):
        write_atomically(target, b"new")
    assert target.read_bytes() == b"old"
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize("lock", ["~$report.xlsx", ".~lock.report.xlsx#"])
def test_a_file_open_in_an_office_program_is_left_alone(target, lock):
    target.with_name(lock).touch()
    with pytest.raises(UserError, match="is open in Excel"):
        write_atomically(target, b"new")
    assert target.read_bytes() == b"old"


def test_a_read_only_file_is_left_alone(target):
    target.chmod(0o444)
    with pytest.raises(UserError, match="read-only"):
        write_atomically(target, b"new")


def test_a_target_that_cannot_be_a_file_is_refused(target, monkeypatch):
    monkeypatch.chdir(target.parent)
    for path in (Path(), Path("nowhere/a.xlsx"), target / "a.xlsx", Path("a" * 300)):
        with pytest.raises(UserError):
            write_atomically(path, b"new")


def test_the_file_being_read_is_not_a_target(target):
    with pytest.raises(UserError, match="is the file being read"):
        check_writable(target, target.parent / ".." / target.parent.name / target.name)
