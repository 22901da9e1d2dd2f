"""`dump` never replaces the only copy of a record, and always replaces last night's backup."""

from datetime import timedelta
from typing import get_args, get_origin

import pytest
from django.apps import apps

from sigtrack import clock
from sigtrack.domain.ci.jobs import JobState
from sigtrack.domain.errors import InputError
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from sigtrack.jobs.forgetting import forget
from sigtrack.sources.archive import Record
from sigtrack.store import ci, models
from sigtrack.store.items import derive
from sigtrack.store.items.rebuild import set_private
from sigtrack.sync import archives
from sigtrack.sync.record_kinds import RECORD_KINDS
from tests.invented import CODE, at, pull, write_archive
from tests.sync.polling import load

pytestmark = pytest.mark.django_db

THEN, LATER, OLD = "2021-06-01T09:00:00Z", "2021-06-02T09:00:00Z", "example/old"
GATES = "- name: WarmPools\n  versionedSpecs:\n  - {preRelease: Alpha, version: '1.22'}\n"
NOTE = {"kind": "note", "kep": 100, "release": "1.22", "text": "The only copy."}
# One record for each table that a backup holds.
RECORDS = {
    "RepoStatus": {"record": "repo", "repo": "example/vault", "private": True},
    "Entry": {"record": "entry", "id": "a", "at": THEN, "author": "cleo_chair", "content": NOTE},
    "StoredFile": {"record": "report", "sig": "node", "meeting_at": LATER, "stored_at": THEN}
    | {"files": {"md": "IyBJbnZlbnRlZAo="}},
    "OutboxMessage": {"record": "message", "key": "k", "sig": "node", "kind": "digest"}
    | {"sent_at": THEN},
    "ProposedRevision": {"record": "proposal", "pull_request": 7, "commit": "a" * 40, "kep": 100}
    | {"path": "keps/sig-node/100-pools/kep.yaml", "start": THEN, "kind": "kep"},
    "GateList": {"record": "file", "repo": OLD, "path": GATE_LIST_PATH, "text": GATES}
    | {"seen_at": THEN},
    "Card": {"record": "card", "board": "kubernetes/7", "id": "c", "seen_at": THEN, "fields": {}},
    "Milestone": {"record": "milestone", "repo": OLD, "number": 1, "seen_at": THEN, "title": "v1"},
    "Reading": {"record": "reading", "dashboard": "sig-node", "since": THEN, "through": THEN},
    "JobState": {"record": "job", "dashboard": "sig-node", "tab": "e2e", "seen_at": THEN}
    | {"status": "failing"},
    "RepoFile": {"record": "file", "repo": OLD, "path": "OWNERS", "text": "approvers: [rae]\n"},
    "Item": pull(1, "2021-06-01", repo=OLD),
    "Marker": {"record": "forgotten", "repo": "example/gone", "at": THEN},
}


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup.jsonl"


def dump(path):
    return archives.dump(path, clock.now())


def refuses(path):
    before = path.read_bytes()
    with pytest.raises(InputError, match="was kept as it is") as refusal:
        dump(path)
    assert path.read_bytes() == before
    return str(refusal.value)


def test_every_kind_of_record_is_in_the_list():
    assert set(RECORD_KINDS) == {get_origin(kind) or kind for kind in get_args(Record)}


def test_every_table_is_in_a_backup_or_can_be_filled_again():
    polling = {"Source", "Coverage", "WantedItem", "Lease", "Hook", "Watch"}
    derived = {"FileRevision", "GitRef", "KepChange", *(table.__name__ for table in derive.TABLES)}
    tables = {model.__name__ for model in apps.get_app_config("store").get_models()}
    assert tables - polling - derived - {"Event", "Notice"} == set(RECORDS)


@pytest.mark.parametrize("lost", RECORDS)
def test_the_only_copy_of_a_record_is_kept_until_it_is_loaded(backup, lost):
    load([record for table, record in RECORDS.items() if table != lost])
    getattr(models, lost).objects.all().delete()
    write_archive(backup, RECORDS.values())
    assert ": 1)" in refuses(backup)
    assert archives.load(backup, clock.now()).findings == []
    assert dump(backup).total() == len(RECORDS)


@pytest.mark.parametrize(
    "newer",
    [RECORDS["Reading"] | {"through": LATER}, RECORDS["Item"] | {"updated_at": "2021-07-01"}],
    ids=["reading", "item"],
)
def test_a_newer_copy_is_kept(backup, newer):
    load(RECORDS.values())
    refuses(write_archive(backup, [newer]))


def test_a_record_of_a_later_release_is_kept(backup):
    load(RECORDS.values())
    assert "cannot be read" in refuses(write_archive(backup, [{"record": "vote"}]))


def test_only_the_items_that_github_still_serves_may_go(backup, hub, poller):
    hub.replace([pull(1, "2021-06-01")])
    poller.sync()
    refuses(write_archive(backup, [pull(2, "2021-06-01") | {"gone_at": LATER}]))
    dump(write_archive(backup, [pull(2, "2021-06-01")]))
    hub.missing.add(CODE)
    poller.later(minutes=2)
    refuses(write_archive(backup, [pull(2, "2021-06-01")]))


def test_last_nights_backup_is_replaced_whatever_the_day_brought(backup):
    load(RECORDS.values())
    dump(backup)
    assert "approvers" in backup.read_text()
    later = at(THEN) + timedelta(minutes=30)
    ci.save_summary("sig-node", [JobState("sig-node", "e2e", later, "failing", job="x")], later)
    assert [reading.through for reading in ci.every_reading()] == [later]
    set_private("example/vault", is_private=False)
    forget(OLD, clock.now())
    dump(backup)
    assert "approvers" not in backup.read_text()


def test_what_was_forgotten_stays_so_after_a_restore(backup, tmp_path):
    load(RECORDS.values())
    dump(last_week := tmp_path / "last-week.jsonl")
    forget(OLD, clock.now())
    dump(backup)
    models.Marker.objects.all().delete()
    archives.load(backup, clock.now())
    dump(last_week)


def test_a_record_that_load_would_refuse_does_not_stop_every_later_dump(backup):
    ci.save_state(JobState("sig-node", "x" * 501, at(THEN), "failing"))
    dump(backup)
    dump(backup)
