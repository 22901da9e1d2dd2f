"""Every way in which GitHub fails."""

import json
import logging
from datetime import timedelta

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from sigtrack.store.models import Source
from sigtrack.sync.runner import run_step
from tests.fakehub import FAULTS, FakeHub, faults
from tests.fakehub.server import Reply
from tests.invented import CODE, event, pull
from tests.project import export
from tests.sampling import cases
from tests.shared_data import DATA, needs_real_data
from tests.sync.polling import (
    GITHUB,
    TODAY,
    TOKEN,
    Poller,
    open_pulls,
    problems,
    pulls,
    reports,
    reports_of_loading,
    rolled_back,
    status,
    stored,
)

REFUSALS = {
    "unauthorized": "Set a new GITHUB_TOKEN",
    "insufficient_scopes": "lacks a scope",
    "repo_not_found": "does not exist, or the token cannot read it",
}
LONG = pull(9, "2021-06-01", files=[f"{n}.go" for n in range(101)], changed_files=101)
RECORDS = [*pulls(3), pull(4, "2021-06-01", event("2021-06-30", "merged")), LONG]


@pytest.fixture
def serve_reply(hub, poller, monkeypatch):
    """Answer the first request for details with a reply that the stand-in would never give."""

    def serve(reply):
        poller.only = CODE
        monkeypatch.setitem(faults._OTHER_REPLIES, "bad_gateway", reply)
        hub.replace(pulls(1))
        hub.fail("bad_gateway", after=1)

    return serve


@pytest.mark.parametrize("fault", cases(FAULTS, everyday=["bad_gateway"]))
def test_a_passing_fault_changes_no_report_and_leaks_no_token(hub, fault, caplog):
    caplog.set_level(logging.DEBUG)
    hub.replace(RECORDS)
    expected = reports_of_loading(RECORDS, repos=[CODE])
    for good_requests in range(3):  # so that it hits a list, the details, and an inner page
        with rolled_back():
            hub.fail(fault, after=good_requests)
            poller = Poller(only=CODE)
            poller.sync()
            if fault in REFUSALS:
                poller.later(minutes=15)
            assert reports() == expected
            assert len(stored()[9].files) == 101
            said = export("status")
            states = {row["name"]: row["state"] for row in said["sources"]}
            assert (states[CODE], said["problems"]) == ("current", [])
            assert [x.message for x in caplog.records if x.levelno >= logging.ERROR] == []
            assert TOKEN not in json.dumps(said) + caplog.text


@pytest.mark.parametrize(("fault", "advice"), REFUSALS.items())
def test_a_refusal_stops_the_sync_and_says_why(hub, poller, fault, advice):
    hub.fail(fault, times=None)
    poller.sync()
    assert (status()["state"], hub.requests) == ("failed", 3)
    assert advice in status()["last_error"]


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["bad_gateway", "dropped", "resource_limits"])
def test_an_outage_fails_the_source_blames_no_item_and_heals(hub, poller, fault):
    hub.replace(RECORDS)
    hub.fail(fault, times=None, after=1)
    poller.sync()
    assert (status()["state"], problems()) == ("failed", [])
    hub.heal()
    poller.later(minutes=5)
    assert reports() == reports_of_loading(RECORDS)


@pytest.mark.slow
def test_when_lists_work_but_no_details_do_the_source_fails(hub, poller):
    hub.replace(pulls(40))
    hub.max_batch = 0
    poller.sync()
    assert (status()["state"], problems()) == ("failed", [])
    hub.max_batch = None
    poller.later(minutes=5)
    assert len(open_pulls()) == 40


def test_an_unreachable_host_is_named(db, configure):
    with FakeHub() as stopped:
        configure(github_api_url=stopped.url, github_token=TOKEN)
    Poller().sync()
    assert status()["state"] == "failed"
    assert status()["last_error"].startswith("Cannot reach 127.0.0.1:")


@pytest.mark.parametrize(
    ("fault", "seconds"), [("rate_limited", 2), ("secondary_429", 1), ("secondary_no_header", 60)]
)
def test_a_rate_limit_makes_every_repository_wait(hub, poller, fault, seconds):
    hub.fail(fault)
    poller.start()
    poller.step()
    assert status()["state"] == "rate_limited"
    assert run_step(GITHUB, poller.now + timedelta(seconds=seconds)) is None
    assert run_step(GITHUB, poller.now + timedelta(seconds=seconds + 1))


def test_the_wait_grows_while_github_does_not_say_how_long(hub, poller):
    hub.fail("secondary_no_header", times=None)
    poller.start()
    waits = [(poller.step().due_at - poller.now).seconds for _ in range(4)]
    assert waits == [61, 121, 241, 481]


@pytest.mark.slow
def test_batches_shrink_to_what_github_can_bear(hub, poller):
    hub.replace(pulls(30))
    hub.max_batch = 6
    poller.sync()
    assert (len(open_pulls()), problems()) == (30, [])
    assert hub.requests < 30


@pytest.mark.parametrize(
    "fault", cases(["bad_gateway", "resource_limits", "dropped"], everyday=["resource_limits"])
)
def test_a_poisoned_item_is_set_aside_and_shown_while_the_rest_arrive(hub, poller, fault):
    hub.replace(pulls(12))
    hub.poison(CODE, 7, fault)
    poller.sync()
    assert open_pulls() == [number for number in range(1, 13) if number != 7]
    [(subject, message)] = problems()
    assert (subject, status()["state"]) == (f"{CODE}#7", "current")
    assert message.startswith("Set aside.")
    assert export("triage", as_of=TODAY)["coverage"]["state"] == "partial"

    hub.heal()
    poller.later(days=1)
    assert (len(open_pulls()), problems()) == (12, [])


@pytest.mark.slow
def test_a_paging_cursor_that_github_refuses_restarts_the_list(hub, poller):
    hub.replace(pulls(3))
    poller.start()
    source = poller.step()
    source.wanted.all().delete()
    source.cursor["scans"][0]["after"] = {"pr": "outdated"}
    Source.objects.filter(pk=source.pk).update(cursor=source.cursor)
    poller.finish()
    assert (status()["state"], open_pulls()) == ("current", [1, 2, 3])


@pytest.mark.slow
@pytest.mark.parametrize(
    "repository",
    [
        {"nameWithOwner": CODE, "n0": None},
        {"nameWithOwner": CODE, "n0": {"__typename": "Issue"}},
        {"nameWithOwner": CODE, "n0": []},
        {},
    ],
)
def test_a_misshapen_reply_is_asked_for_again(poller, serve_reply, repository, caplog):
    serve_reply(Reply.json({"data": {"repository": repository}}))
    poller.sync()
    assert (open_pulls(), problems(), caplog.text) == ([1], [], "")


def test_an_item_that_answers_from_another_repository_was_transferred(hub, poller, serve_reply):
    moved = {"number": 77, "repository": {"nameWithOwner": "example/other"}}
    serve_reply(Reply.json({"data": {"repository": {"nameWithOwner": CODE, "n0": moved}}}))
    hub.fail("bad_gateway", times=2, after=1)
    poller.start()
    for _ in ("list", "fetch", "confirm"):
        poller.step()
    assert (stored(), problems()[0][0]) == ({}, f"{CODE}#1")


@pytest.mark.slow
@needs_real_data
@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("rate-limited", "quota is spent"),
        ("timeout-bare-message", "couldn't respond"),
        ("timeout-null-data", "Something went wrong"),
        ("not-found", "left items out"),  # it is about a field that we did not ask for
    ],
)
def test_recorded_failures_are_understood_and_survived(poller, serve_reply, name, error):
    serve_reply(Reply(200, (DATA / "github" / "replies" / f"{name}.json").read_bytes()))
    poller.sync()
    assert error in status()["last_error"]
    assert (open_pulls(), problems()) == ([1], [])


class TestApp:
    @pytest.fixture
    def key_file(self, hub, configure, tmp_path):
        path = tmp_path / "app.pem"
        configure(
            github_token=None,
            github_app_id="12",
            github_app_installation_id=34,
            github_app_key_file=path,
        )
        return path

    @pytest.mark.slow
    def test_an_app_polls_with_one_installation_token(self, hub, poller, key_file):
        key_file.write_bytes(
            rsa.generate_private_key(65537, 2048).private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.PKCS8,
                serialization.NoEncryption(),
            )
        )
        used = set()
        hub.before_request = lambda: used.add(hub.last_authorization)
        hub.replace(pulls(2))
        poller.sync()
        assert open_pulls() == [1, 2]
        [authorization] = used
        assert authorization.startswith("token ghs_")

    @pytest.mark.parametrize("content", [None, "invented-secret"])
    def test_a_missing_or_bad_key_is_named_but_not_quoted(self, hub, poller, key_file, content):
        if content:
            key_file.write_text(content)
        poller.sync()
        assert (status()["state"], hub.requests) == ("failed", 0)
        assert "GITHUB_APP_KEY_FILE" in status()["last_error"]
        assert "invented-secret" not in status()["last_error"]
