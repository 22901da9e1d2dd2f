"""Fetching OWNERS files from GitHub."""

import pytest

from sigtrack.store.files.owners import owners
from sigtrack.store.models import RepoFile
from tests.invented import CODE, at, pull
from tests.sampling import cases
from tests.sync.polling import TODAY, Poller, open_pulls, problems, status

TOMORROW = at("2021-07-02")


def file(path, text="approvers: [al_api]"):
    return {"record": "file", "repo": CODE, "path": path, "text": text}


def change(number, *paths, created="2021-06-28"):
    return pull(number, created, files=list(paths), changed_files=len(paths))


def texts():
    return dict(RepoFile.objects.values_list("path", "text"))


@pytest.fixture
def poller(hub):
    return Poller(only=CODE)


def step_until_owners(poller):
    poller.start()
    while not status()["progress"].startswith("Reading OWNERS"):
        assert poller.step()


def test_only_files_that_bear_on_open_pull_requests_or_the_api_are_read(hub, poller):
    paths = ("OWNERS", "pkg/a/OWNERS", "pkg/apis/OWNERS", "untouched/OWNERS")
    aliases = file("OWNERS_ALIASES", "aliases: {crew: [al_api]}")
    hub.replace([change(1, 'pkg/a/"odd" b/c.go'), aliases, *map(file, paths)])
    poller.sync()
    assert set(owners(CODE).files) == {"", "pkg/a", "pkg/apis"}
    assert owners(CODE).aliases == {"crew": ("al_api",)}
    assert texts()['pkg/a/"odd" b/OWNERS'] is None


@pytest.mark.slow
def test_they_come_right_after_the_open_items_a_hundred_at_a_time(hub, poller):
    hub.replace([change(1, *(f"d{n}/a.go" for n in range(150)))])
    step_until_owners(poller)
    poller.step()
    assert (open_pulls(), len(texts())) == ([1], 100)
    poller.step()
    assert status()["progress"].startswith("Backfill 3")


@pytest.mark.slow
def test_a_poll_asks_for_new_folders_once(hub, poller):
    changes = [change(n, f"d{n}/a/b/c/d/e.go", created=TOMORROW) for n in range(1, 26)]
    hub.replace([*changes, file("d7/OWNERS")])
    poller.sync()
    hub.now, before = at("2021-07-03"), hub.requests
    poller.later(minutes=1)
    assert hub.requests - before <= 1 + 3
    assert set(owners(CODE).files) == {"d7"}
    before = hub.requests
    poller.later(minutes=1)
    assert hub.requests - before == 1


def test_the_daily_check_finds_new_changed_and_deleted_files(hub, poller):
    item = change(1, "a/b/c.go")
    hub.replace([item, file("OWNERS"), file("a/OWNERS")])
    poller.sync()
    hub.replace([item, file("OWNERS", "approvers: [bo_new]"), file("a/b/OWNERS")])
    poller.later(days=1, minutes=1)
    assert set(owners(CODE).files) == {"", "a/b"}
    assert owners(CODE).of("c.go").approvers == {"bo_new"}


@pytest.mark.parametrize(
    "fault",
    cases(
        ["null_files", "null_data", "resource_limits", "bad_gateway", "rate_limited"],
        everyday=["null_files"],
    ),
)
def test_a_failed_reply_is_not_taken_for_missing_files(hub, poller, fault):
    hub.replace([change(1, "a/b.go"), file("a/OWNERS")])
    step_until_owners(poller)
    hub.fail(fault)
    poller.step()
    assert texts() == {}
    poller.finish()
    assert set(owners(CODE).files) == {"a"}


@pytest.mark.slow
def test_files_that_never_arrive_do_not_hold_up_the_items_and_are_tried_again(hub, poller):
    hub.replace([pull(1, TODAY, labels=()), file("OWNERS")])
    hub.fail("null_files", times=None)
    poller.sync()
    assert (status()["items"], texts()) == (1, {})
    assert "OWNERS" in status()["last_error"]
    hub.heal()
    poller.sync()
    assert set(owners(CODE).files) == {""}


def test_a_binary_file_is_a_problem_and_not_a_missing_one(hub, poller):
    hub.replace([file("OWNERS", "a\0p\0")])
    poller.sync()
    assert [subject for subject, _ in problems()] == ["OWNERS"]
