"""Loading and dumping archives."""

import gzip
import hashlib

import pytest
from django.db import connection

from sigtrack import clock
from sigtrack.domain.errors import InputError
from sigtrack.store import models, sources
from sigtrack.store.items.rebuild import rebuild_derived
from sigtrack.sync import archives
from tests.invented import CODE, event, issue, labeled, milestoned, pull, write_archive
from tests.sync.polling import load, open_pulls, problems, pulls, reports, status, stored

pytestmark = pytest.mark.django_db

OWNERS = {"record": "file", "repo": CODE, "path": "pkg/OWNERS", "text": "approvers: [ana_author]"}
RICH = pull(
    1,
    "2021-06-01",
    milestoned("2021-06-02", "v1.22"),
    event("2021-06-02", "assigned", user="rex_reviewer"),
    event("2021-06-03", "reviewed", None, state="changes_requested", body="/hold"),
    event("2021-06-04", "renamed", **{"from": "Old", "to": "Größe \u2028 大小"}),
    event("2021-06-05", "cross_referenced", source="example/docs#9"),
    event("2021-06-30", "merged"),
    body="Line\r\nline",
    files=["a.go"],
    changed_files=2,
    checks="failure",
)


def incompressible(length):
    """PostgreSQL compresses an index entry before it measures it."""
    return hashlib.shake_128(b"").hexdigest(length // 2)


def load_file(path):
    return archives.load(path, clock.now())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "items.jsonl"


class TestDump:
    def test_each_repository_is_restored_as_far_as_it_was_read(self, tmp_path, path):
        load_file(write_archive(tmp_path / "a", [pull(1, "2021-06-01")]))
        load_file(write_archive(tmp_path / "b", [pull(1, "2024-01-01", repo="example/later")]))
        before = sources.read_through()
        archives.dump(path, clock.now())
        models.Source.objects.all().delete()
        load_file(path)
        assert sources.read_through() == before
        assert before[CODE].year == 2021

    def test_a_header_with_a_bad_time_is_refused_by_name(self, path):
        path.write_text('{"format": "sigtrack-archive", "version": 1, "read_through": {"a/b": 7}}')
        with pytest.raises(InputError, match="line 1: read_through: a/b: must be a time"):
            load_file(path)

    @pytest.mark.parametrize("name", ["backup.jsonl", "backup.jsonl.gz"])
    def test_a_dump_loads_back_the_same(self, tmp_path, name):
        load([RICH, issue(2, "2021-06-01", author=None), OWNERS])
        before = stored(), reports()
        archives.dump(tmp_path / name, clock.now())
        models.Item.objects.all().delete()
        models.RepoFile.objects.all().delete()
        load_file(tmp_path / name)
        assert (stored(), reports()) == before
        assert models.RepoFile.objects.get().text == OWNERS["text"]
        assert (tmp_path / name).read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")

    def test_a_dump_through_a_link_keeps_the_link(self, path, tmp_path):
        path.touch()
        (tmp_path / "latest").symlink_to(path)
        archives.dump(tmp_path / "latest", clock.now())
        assert "sigtrack-archive" in path.read_text()

    def test_rebuilding_restores_the_reports(self):
        load([RICH, *pulls(2, first=2)])
        before = reports()
        models.Span.objects.all().delete()
        assert (rebuild_derived(), reports()) == (3, before)


class TestCopies:
    OLD = pull(1, "2021-06-01")
    NEW = pull(1, "2021-06-01", labeled("2021-06-02", "lgtm"))
    BARE = NEW | {"events": []}

    @pytest.mark.parametrize("other", [OLD, BARE], ids=["older", "less-timeline"])
    @pytest.mark.parametrize("order", [1, -1])
    @pytest.mark.parametrize("together", [True, False])
    def test_the_better_copy_wins_in_any_order(self, other, order, together):
        copies = [self.NEW, other][::order]
        for records in [copies] if together else [[copy] for copy in copies]:
            load(records)
        assert len(stored()[1].events) == 2

    def test_an_earlier_backup_does_not_bring_back_a_deleted_item(self):
        load([self.NEW | {"gone_at": "2021-06-10"}])
        load([self.NEW])
        assert open_pulls() == []

    def test_an_earlier_backup_does_not_delete_what_github_has_served_since(self, hub, poller):
        hub.put(self.NEW)
        poller.sync()
        load([self.NEW | {"gone_at": "2021-06-10"}])
        assert open_pulls() == [1]

    def test_the_last_file_loaded_wins(self):
        load([OWNERS, OWNERS | {"text": "later"}])
        assert models.RepoFile.objects.get().text == "later"


class TestReading:
    def test_unknown_keys_events_and_record_kinds_are_ignored(self):
        record = pull(1, "2021-06-01", event("2021-06-01", "teleported"), colour="red")
        loaded = load([{"record": "hologram"}, record])
        assert (loaded.bad_lines, len(stored()[1].events)) == (0, 1)

    @pytest.mark.parametrize(
        ("change", "named"),
        [
            ({"number": 2**31}, "number"),
            ({"created_at": "01/02/2021"}, "created_at"),
            ({"repo": "kubernetes"}, "repo"),
            ({"state": "limbo"}, "state"),
            ({"record": None}, "record"),
            ({"milestone": incompressible(4000)}, "milestone"),
            ({"events": [milestoned("2021-06-01", incompressible(4000))]}, "milestone"),
            ({"events": [labeled("2021-06-01", f"sig/{incompressible(4000)}")]}, "label"),
            ({"events": [event("2021-06-01", "commented", incompressible(4000))]}, "actor"),
            (OWNERS | {"path": "".join(map(chr, range(0x20000, 0x20000 + 999)))}, "path"),
        ],
    )
    def test_a_bad_line_costs_only_itself_and_is_shown(self, change, named):
        loaded = load(
            [pull(1, "2021-06-01"), pull(2, "2021-06-01") | change, pull(3, "2021-06-01")]
        )
        assert (open_pulls(), loaded.bad_lines) == ([1, 3], 1)
        [(_, message)] = problems()
        assert message.startswith("line 3: ")
        assert named in message

    def test_nuls_are_dropped_and_long_text_is_kept(self):
        text = incompressible(100_000)
        comment = event("2021-06-02", "commented", "ada", body=f"\0{text}")
        load([pull(1, "2021-06-01", comment, title=f"{text}\0", labels=["a\0b"], head=text)])
        item = stored()[1]
        assert (item.title, item.events[-1].text, item.labels) == (text, text, ("ab",))

    @pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
    def test_a_file_saved_on_windows_reads_the_same(self, path, encoding):
        text = write_archive(path, pulls(2)).read_text()
        path.write_text(f"{text}\n", encoding, newline="\r\n")
        assert (load_file(path).bad_lines, open_pulls()) == (0, [1, 2])

    def test_a_newer_version_is_refused_by_name(self, path):
        path.write_text('{"format": "sigtrack-archive", "version": 2}\n')
        with pytest.raises(InputError, match="version 2"):
            load_file(path)
        assert status(path.name)["state"] == "failed"

    def test_joined_archives_are_read_up_to_a_newer_version(self):
        header = {"format": "sigtrack-archive", "version": 1}
        first, second, third = pulls(3)
        loaded = load([first, header, second, header | {"version": 2}, third])
        assert open_pulls() == [1, 2]
        assert "version 2" in loaded.findings[0]

    @pytest.mark.parametrize(
        ("content", "message"),
        [
            (b"", "empty"),
            (b"number,title\n", "not a sigtrack archive"),
            (b"\x1f\x8b\x08", "cut off"),
        ],
    )
    def test_what_is_no_archive_is_refused(self, path, content, message):
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            load_file(path)

    def test_a_cut_off_gzip_gives_what_it_holds_and_says_so(self, path):
        whole = gzip.compress(write_archive(path, pulls(100)).read_bytes())
        path.write_bytes(whole[: len(whole) * 3 // 4])
        loaded = load_file(path)
        assert 0 < loaded.items < 100
        assert open_pulls() == list(range(1, loaded.items + 1))
        assert "cut off" in problems()[0][1]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite plans without statistics")
def test_the_planner_knows_of_a_large_load_at_once():
    load(pulls(321))
    with connection.cursor() as cursor:
        cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'store_item'")
        assert cursor.fetchone() == (321,)
