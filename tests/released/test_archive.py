"""An archive that a release wrote opens, whole, in every later one."""

from pathlib import Path

from sigtrack import clock
from sigtrack.sync import archives
from tests.fakehub.archive import read_archive

VERSION_1 = Path(__file__).with_name("archive-1.jsonl")


def lost_records(released, written):
    """A later release may add keys."""
    _, *old = read_archive(released)
    _, *new = read_archive(written)
    return [record for record in old if not any(record.items() <= x.items() for x in new)]


def test_nothing_in_an_archive_of_version_1_is_lost(db, tmp_path):
    assert archives.load(VERSION_1, clock.now()).findings == []
    written = archives.dump(path := tmp_path / "backup.jsonl", clock.now())
    assert lost_records(VERSION_1, path) == []
    assert written.total() == len(VERSION_1.read_text().splitlines()) - 1
