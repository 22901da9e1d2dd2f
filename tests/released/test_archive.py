"""An archive that a release wrote opens, whole, in every later one."""

from pathlib import Path

from sigtrack import clock
from sigtrack.sync import archives
from tests.fakehub.archive import read_archive

VERSION_1 = Path(__file__).with_name("archive-1.jsonl")


def lost_records(released, written):
    """A later release may add keys."""
    _, *old = (record for record in read_archive(released) if record.get("record") != "end")
    _, *new = read_archive(written)
    return [record for record in old if not any(_holds(x, record) for x in new)]


def _holds(new, old):
    if isinstance(new, dict) and isinstance(old, dict):
        return all(_holds(new.get(key), value) for key, value in old.items())
    if isinstance(new, list) and isinstance(old, list):
        return len(new) == len(old) and all(map(_holds, new, old))
    return new == old or not (new or old)  # an empty key may be left out


def test_nothing_in_an_archive_of_version_1_is_lost(db, tmp_path):
    assert archives.load(VERSION_1, clock.now()).findings == []
    written = archives.dump(path := tmp_path / "backup.jsonl", clock.now())
    assert lost_records(VERSION_1, path) == []
    assert written.total() == len(VERSION_1.read_text().splitlines()) - 1
