"""An archive that a release wrote opens, whole, in every later one."""

from pathlib import Path

from sigtrack import clock
from sigtrack.sync import archives
from tests.fakehub.archive import read_archive

VERSION_1 = Path(__file__).with_name("archive-1.jsonl")


def test_nothing_in_an_archive_of_version_1_is_lost(db, tmp_path):
    assert archives.load(VERSION_1, clock.now()).findings == []
    archives.dump(path := tmp_path / "backup.jsonl", clock.now())
    _, *written = read_archive(path)
    _, *released = read_archive(VERSION_1)
    # A later release may add keys.
    lost = [old for old in released if not any(old.items() <= new.items() for new in written)]
    assert (len(written), lost) == (len(released), [])
