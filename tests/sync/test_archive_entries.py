"""What people added, through a dump and a load."""

import pytest

from sigtrack import clock
from sigtrack.store.entries import delete_entries
from sigtrack.sync import archives
from tests.fakehub.archive import read_archive
from tests.fakehub.store import Store
from tests.project import all_entries
from tests.sync.polling import load

pytestmark = pytest.mark.django_db

NOTE = {
    "record": "entry",
    "id": "b1",
    "at": "2021-06-01T12:00:00Z",
    "author": "cleo_chair",
    "content": {"kind": "note", "kep": 812, "release": "1.30", "text": "Größe\n大小"},
}
RETRACTED = NOTE | {"retracted_at": "2021-06-02T12:00:00Z", "retracted_by": "(local)"}
FREEZE = NOTE | {
    "id": "a2",
    "content": {"kind": "soft_freeze", "sig": "node", "release": "1.22", "day": "2021-06-30"},
}


def test_entries_survive_in_order_with_their_retractions(tmp_path):
    load([RETRACTED, FREEZE])
    before = all_entries()
    archives.dump(path := tmp_path / "backup.jsonl", clock.now())
    assert list(read_archive(path))[1:-1] == [RETRACTED, FREEZE]
    delete_entries()
    for _ in range(2):
        assert archives.load(path, clock.now()).entries == 2
        assert all_entries() == before


@pytest.mark.parametrize("records", [[NOTE, RETRACTED], [RETRACTED, NOTE]])
def test_a_retraction_wins_in_either_order(records):
    load(records)
    assert [entry.retracted_by for entry in all_entries()] == ["(local)"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"content": {"kind": "hologram"}}, "hologram"),
        ({"content": NOTE["content"] | {"release": 1.3}}, "release"),
        ({"id": "a/b"}, "id"),
        ({"author": None}, "author"),
        ({"record": "entries"}, 'Did you mean "entry"'),
    ],
)
def test_an_entry_that_cannot_be_read_is_reported(change, named):
    loaded = load([NOTE | change, FREEZE])
    assert (loaded.entries, loaded.bad_lines) == (1, 1)
    assert named in loaded.findings[0]


def test_the_stand_in_ignores_them():
    assert vars(Store([NOTE])) == vars(Store([]))
