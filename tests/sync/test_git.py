"""Polling the git repositories."""

import json
import shutil

import pytest

from sigtrack.sources import git
from sigtrack.store.models import FileRevision
from sigtrack.sync.git import step
from tests.fakehub import FakeHub
from tests.gitrepo import kep_yaml
from tests.project import export, sync_git
from tests.sampling import cases
from tests.sync.polling import problems, status

pytestmark = pytest.mark.real_sync

FIRST = "keps/sig-node/100-first/kep.yaml"
SECOND = "keps/sig-node/200-second/kep.yaml"


@pytest.fixture
def repo(project):
    project.enhancements.commit("2021-05-01", {FIRST: kep_yaml()})
    sync_git()
    return project.enhancements


@pytest.fixture
def parsed(repo, monkeypatch):
    """Give the paths that are parsed from here on."""
    paths, parse = [], step.fill

    def noting(row, *rest):
        paths.append(row.path)
        parse(row, *rest)

    monkeypatch.setattr(step, "fill", noting)
    return paths


def stages(as_of="2021-07-01"):
    keps = export("keps", release="1.22", as_of=as_of)["keps"]
    return {kep["number"]: kep["stage"] for kep in keps}


def history():
    rows = FileRevision.objects.order_by("path", "start", "end")
    return list(rows.values_list("path", "start", "end", "commit", "json"))


def test_a_poll_reads_only_new_commits(repo, parsed):
    sync_git()
    assert parsed == []
    repo.commit("2021-06-01", {SECOND: kep_yaml()})
    sync_git()
    assert (parsed, stages()) == ([SECOND], {100: "alpha", 200: "alpha"})


@pytest.mark.slow
def test_polling_commit_by_commit_equals_reading_the_whole_history(repo, monkeypatch):
    for moment, files in [
        ("2021-06-01", {FIRST: kep_yaml(stage="beta"), SECOND: kep_yaml()}),
        ("2021-05-15", {SECOND: None}),  # from a clock that is behind
        ("2021-06-10", {SECOND: kep_yaml(stage="stable")}),
    ]:
        repo.commit(moment, files)
        sync_git()
    polled = history()
    FileRevision.objects.all().delete()
    monkeypatch.setattr(step, "PARSERS_VERSION", step.PARSERS_VERSION + 1)
    sync_git()
    assert history() == polled
    assert (stages("2021-05-20"), stages()) == ({100: "alpha"}, {100: "beta", 200: "stable"})


def test_a_change_counts_from_its_merge(repo):
    repo.git("switch", "-c", "topic")
    repo.commit("2021-05-02", {SECOND: kep_yaml()})
    repo.git("switch", "master")
    repo.git("merge", "--no-ff", "topic", "-m", "Merge pull request #42", moment="2021-06-01")
    sync_git()
    assert (list(stages("2021-05-31")), list(stages("2021-06-01"))) == ([100], [100, 200])
    assert FileRevision.objects.get(path=SECOND).pull_request == 42


def test_a_force_push_replaces_the_history(repo):
    repo.git("reset", "--hard", "HEAD~")
    repo.commit("2021-05-02", {SECOND: kep_yaml()})
    sync_git()
    assert stages() == {200: "alpha"}


@pytest.mark.parametrize(
    "damage", cases(["objects", "HEAD", "lock", "everything"], everyday=["objects"])
)
def test_a_damaged_clone_is_made_again(repo, tmp_path, damage):
    clone = tmp_path / "git" / "enhancements.git"
    if damage == "everything":
        shutil.rmtree(clone)
    elif damage == "lock":
        (clone / "refs/heads/mirror.lock").touch()
    else:
        for path in [clone / damage, *(clone / damage).rglob("*")]:
            if path.is_file():
                path.unlink()
                path.write_text("rubbish")
    repo.commit("2021-06-01", {SECOND: kep_yaml()})
    sync_git()
    assert (status("enhancements")["state"], list(stages())) == ("current", [100, 200])


def test_an_unreachable_remote_fails_alone_and_keeps_its_data(repo, tmp_path):
    moved = repo.folder.rename(tmp_path / "moved")
    sync_git()
    assert (status("enhancements")["state"], status("community")["state"]) == ("failed", "current")
    assert "does not appear to be a git repository" in status("enhancements")["last_error"]
    assert stages() == {100: "alpha"}
    moved.rename(repo.folder)
    sync_git()
    assert status("enhancements")["state"] == "current"


@pytest.mark.slow
def test_a_bundle_serves_as_a_remote(repo, configure, tmp_path):
    repo.commit("2021-06-01", {SECOND: kep_yaml()})
    repo.git("bundle", "create", str(tmp_path / "keps.bundle"), "master")
    configure(enhancements_git=str(tmp_path / "keps.bundle"))
    sync_git()
    assert list(stages()) == [100, 200]


@pytest.mark.parametrize(
    "content", cases(["", "- [", b"\xff\xfe\x00\xd8", "x" * 2000], everyday=["- ["]), ids=range(4)
)
def test_a_broken_file_costs_only_itself_and_is_shown_until_mended(repo, monkeypatch, content):
    monkeypatch.setattr(git, "MAX_FILE_BYTES", 1000)
    repo.commit("2021-06-01", {FIRST: content, SECOND: kep_yaml()})
    sync_git()
    assert (status("enhancements")["state"], stages()[200]) == ("current", "alpha")
    assert FIRST in dict(problems())
    repo.commit("2021-06-02", {FIRST: kep_yaml()})
    sync_git()
    assert FIRST not in dict(problems())


@pytest.mark.slow
@pytest.mark.parametrize("escape", [r"\0", r"\ud800"])
def test_characters_that_a_database_refuses_cost_no_other_file(repo, escape):
    odd = kep_yaml(status=f'"so{escape}so"').replace("An invented feature", f'"a{escape}b"')
    repo.commit("2021-06-01", {FIRST: odd, SECOND: kep_yaml()})
    sync_git()
    assert (status("enhancements")["state"], stages()[200]) == ("current", "alpha")


@pytest.mark.parametrize("password", ["hunter2", "hunter2@x"])
def test_credentials_in_a_url_are_never_shown(project, configure, monkeypatch, caplog, password):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file:http")
    monkeypatch.setenv("no_proxy", "*")
    with FakeHub() as no_git_server:
        url = no_git_server.url.replace("//", f"//ana_author:{password}@")
        configure(enhancements_git=f"{url}/keps.git")
        sync_git()
    assert status("enhancements")["state"] == "failed"
    assert "hunter2" not in json.dumps(export("status")) + caplog.text


def test_a_password_with_a_slash_is_hidden_too():
    said = "unable to access 'https://ana_author:hun/ter2@example.com/keps/': bad port"
    assert git.without_credentials(said) == "unable to access 'https://example.com/keps/': bad port"
