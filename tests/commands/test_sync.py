"""`sigtrack sync`."""

import threading

import pytest

from tests.fakehub import FakeHub
from tests.gitrepo import GitRepo, kep_yaml
from tests.invented import CODE, at, event, pull
from tests.project import numbers
from tests.sync.polling import TODAY, TOKEN, pulls


@pytest.fixture
def hub(site):
    with FakeHub(now=TODAY) as hub:
        site.variables |= {"GITHUB_API_URL": hub.url, "GITHUB_TOKEN": TOKEN}
        yield hub


def test_a_log_gets_each_stage_what_arrived_and_what_did_not(site, hub):
    hub.replace(pulls(30))
    hub.poison(CODE, 7)
    result = site.run("sync", "--only", "github")
    assert result.returncode == 0
    assert f"{CODE}: caught up, 29 items\n" in result.stdout
    assert f"{CODE}: Backfill 1 of 4: open items, 0 of 30\n" in result.stderr
    assert f"{CODE}#7 was set aside: GitHub answered 502." in result.stderr
    assert "\x1b" not in result.stderr


@pytest.mark.slow
def test_a_killed_sync_resumes_when_github_has_moved_on(site, hub):
    is_midway, is_killed = threading.Event(), threading.Event()

    def hold_the_third_request():
        if hub.requests == 3:
            is_midway.set()
            is_killed.wait()

    hub.replace([*pulls(40), pull(41, "2021-06-29", event("2021-07-02", "merged"))])
    hub.before_request = hold_the_third_request
    with site.running("sync", "--only", "github"):
        assert is_midway.wait(120)
    is_killed.set()
    hub.now = at("2021-07-03")
    assert site.run("sync", "--only", "github").returncode == 0
    assert numbers(site.export("triage")["pull_requests"]) == list(range(1, 41))
    assert not list(site.folder.glob("poller-*"))


@pytest.mark.slow
def test_every_failed_source_is_named_but_not_the_token(site, hub):
    hub.fail("unauthorized", times=None)
    result = site.spawn("sync")
    assert result.returncode == 1
    assert f"{CODE}: GitHub refused the token (401)" in result.stderr
    assert "does not appear to be a git repository" in result.stderr
    assert TOKEN not in result.stdout + result.stderr


def test_no_token_is_a_failure_only_if_github_alone_was_asked_for(site, tmp_path):
    repo = GitRepo(tmp_path / "repo")
    repo.commit("2021-05-01", {"keps/sig-node/100-first/kep.yaml": kep_yaml()})
    for name in ("ENHANCEMENTS", "RELEASE", "COMMUNITY"):
        site.variables[f"SIGTRACK_{name}_GIT"] = repo.folder
    everything, only_github = site.run("sync"), site.run("sync", "--only", "github")
    assert (everything.returncode, only_github.returncode) == (0, 1)
    assert "enhancements: caught up, 1 file version\n" in everything.stdout
    assert all("Set GITHUB_TOKEN" in result.stderr for result in (everything, only_github))
