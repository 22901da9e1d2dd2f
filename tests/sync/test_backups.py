"""A backup shows whether it is whole, holds what cannot be read again, and destroys nothing."""

import stat
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from sigtrack import clock
from sigtrack.domain.entries import Note
from sigtrack.domain.errors import InputError
from sigtrack.sources.archive import write_archive
from sigtrack.store import models
from sigtrack.store.entries import delete_entries
from sigtrack.sync import archives
from tests.feature import BEFORE_ENHANCEMENTS_FREEZE, board_row, kep_files, kep_pull, tracking_issue
from tests.invented import as_item, pull
from tests.project import all_entries, enter, sync_git
from tests.sync.polling import load, pulls

pytestmark = pytest.mark.django_db


@pytest.fixture
def backup(tmp_path):
    load(pulls(3))
    enter("2021-06-01", Note(kep=100, release="1.22", text="The only copy."))
    archives.dump(path := tmp_path / "backup.jsonl", clock.now())
    return path


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_cut_at_any_lines_end_is_noticed_and_entries_come_first(backup):
    lines = backup.read_text().splitlines(keepends=True)
    assert archives.load(backup, clock.now()).is_whole
    for kept in range(1, len(lines)):
        backup.write_text("".join(lines[:kept]))
        loaded = archives.load(backup, clock.now())
        assert (loaded.is_whole, loaded.entries) == (False, min(kept - 1, 1))
        assert "its end record is missing" in loaded.findings[0]


def test_a_lost_line_is_noticed(backup):
    header, _, *rest = backup.read_text().splitlines(keepends=True)
    backup.write_text("".join([header, *rest]))
    assert "only 3 of the 4 records" in archives.load(backup, clock.now()).findings[0]


def test_backups_joined_end_to_end_are_each_checked(backup):
    whole = backup.read_text()
    cut = "".join(whole.splitlines(keepends=True)[:-1])
    for text, is_whole in ((whole + whole, True), (cut + whole, False), (whole + cut, False)):
        backup.write_text(text)
        assert archives.load(backup, clock.now()).is_whole is is_whole


def test_a_fresh_site_does_not_replace_the_only_copy_of_an_entry(backup):
    before = backup.read_bytes()
    delete_entries()
    enter("2021-06-02", Note(kep=100, release="1.22", text="Another."))
    with pytest.raises(InputError, match=r"lacks \(entries: 1\).*was kept"):
        archives.dump(backup, clock.now())
    assert backup.read_bytes() == before
    archives.load(backup, clock.now())
    archives.dump(backup, clock.now())
    assert len(all_entries()) == archives.load(backup, clock.now()).entries == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"nohup: ignoring input\n" + data,
        lambda data: data.partition(b"\n")[2],
        lambda data: data.replace(b'"note"', b'"of a later release"'),
        lambda data: b"SQLite format 3\0" + bytes(range(256)),
    ],
)
def test_a_file_whose_data_cannot_be_read_is_not_replaced(backup, damage):
    backup.write_bytes(before := damage(backup.read_bytes()))
    with pytest.raises(InputError, match=r"cannot be read.*was kept"):
        archives.dump(backup, clock.now())
    assert backup.read_bytes() == before


def test_a_file_with_no_data_in_it_is(backup):
    backup.write_text("old")
    archives.dump(backup, clock.now())
    assert archives.load(backup, clock.now()).entries == 1


def test_only_its_owner_can_read_it_and_no_mode_is_widened(backup):
    assert mode(backup) == 0o600
    for before, after in ((0o644, 0o600), (0o400, 0o400)):
        backup.chmod(before)
        archives.dump(backup, clock.now())
        assert mode(backup) == after


def test_two_at_once_leave_one_whole_file(tmp_path):
    path, both_writing = tmp_path / "backup.jsonl", Barrier(2)

    def records(count):
        both_writing.wait(30)
        yield from map(as_item, pulls(count))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda count: write_archive(path, records(count), "Invented"), (2, 5)))
    loaded = archives.load(path, clock.now())
    assert (loaded.is_whole, loaded.items in (2, 5)) == (True, True)
    assert not list(tmp_path.glob(".*"))


@pytest.mark.real_sync
def test_a_past_status_survives_a_force_push_and_a_restore(project, tmp_path):
    project.enhancements.propose(7, "2021-05-03", kep_files(unanswered=["Test Plan"]))
    project.load(tracking_issue(), kep_pull(7))
    sync_git()
    project.enhancements.propose(7, "2021-05-12", kep_files(stage="beta"))
    sync_git()
    before = board_row(BEFORE_ENHANCEMENTS_FREEZE)
    assert before["stage"] == "alpha"

    archives.dump(backup := tmp_path / "backup.jsonl", clock.now())
    models.Source.objects.filter(kind="git").delete()
    archives.load(backup, clock.now())
    sync_git()
    assert board_row(BEFORE_ENHANCEMENTS_FREEZE) == before


def test_an_item_whose_history_would_fill_the_memory_is_refused_alone():
    crowded = pull(1, "2021-06-01", labels=[]) | {
        "events": [
            {"at": f"2021-06-02T{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}Z", "type": "labeled"}
            | {"label": f"label-{n}"}
            for n in range(20_000)
        ]
    }
    loaded = load([crowded, pull(2, "2021-06-01")])
    assert (loaded.items, loaded.bad_lines) == (1, 1)
    assert "its history is too large" in loaded.findings[0]
