"""READMEs on the main branch, and KEP files in pull requests."""

import json
import shutil

import pytest

from sigtrack.sources.git import GitError, Mirror
from sigtrack.store.files.kinds import TEMPLATE_PATH, FileKind
from sigtrack.store.files.versions import file_index
from sigtrack.store.models import FileRevision, ProposedRevision
from sigtrack.sync.git import step
from tests.gitrepo import kep_readme, kep_yaml, prr_yaml
from tests.invented import ENHANCEMENTS, at, pull
from tests.project import sync_git
from tests.shared_data import DATA, needs_real_data
from tests.sync.polling import status

pytestmark = pytest.mark.real_sync

KEP = "keps/sig-node/100-first/kep.yaml"
README = "keps/sig-node/100-first/README.MD"
PRR = "keps/prod-readiness/sig-node/100.yaml"


def hold(project, files, number=7, created="2021-05-02", **fields):
    project.load(pull(number, created, repo=ENHANCEMENTS, files=list(files), **fields))


def proposed(*columns):
    return list(ProposedRevision.objects.order_by("pk").values_list(*columns))


def read_all_again(monkeypatch):
    monkeypatch.setattr(step, "PARSERS_VERSION", step.PARSERS_VERSION + 1)
    sync_git()


@pytest.fixture
def repo(project):
    project.enhancements.propose(7, "2021-05-01", {KEP: kep_yaml(), PRR: prr_yaml()})
    hold(project, [KEP])
    sync_git()
    return project.enhancements


def test_stages_keep_the_files_order_on_every_database(project):
    project.enhancements.commit("2021-05-01", {PRR: prr_yaml("alpha", "beta", "stable")})
    sync_git()
    [version] = file_index(FileKind.PRR).versions
    assert list(version.revision.content.approvers) == ["alpha", "beta", "stable"]


def test_a_readme_is_compared_with_every_template_up_to_its_commit(project, monkeypatch):
    for files in [
        {TEMPLATE_PATH: "Old hint that is a whole sentence."},
        {TEMPLATE_PATH: "New hint that is a whole sentence."},
        {README: kep_readme(skew="Old hint that is a whole sentence.")},
        {README: kep_readme(skew="Later hint that is a whole sentence.")},
        {TEMPLATE_PATH: "Later hint that is a whole sentence."},
    ]:
        project.enhancements.commit("2021-05-01", files)
        sync_git()

    def answers():
        return [
            each.revision.content.version_skew
            for each in file_index(FileKind.README).of_keps([100])
        ]

    polled = answers()
    read_all_again(monkeypatch)
    assert polled == answers() == ["unanswered", "answered"]


def test_a_proposal_counts_from_the_opening_of_its_pull_request(repo):
    columns = ("pull_request", "kep", "releases", "start")
    assert proposed(*columns) == [(7, 100, ",1.22,", at("2021-05-02"))]
    assert not FileRevision.objects.filter(kep=100).exists()


def test_each_push_adds_a_version_that_is_no_older_than_the_last(repo):
    for moment, stage in [("2021-05-09", "beta"), ("2021-05-03", "stable")]:
        repo.propose(7, moment, {KEP: kep_yaml(stage=stage)})
        sync_git()
    assert proposed("start") == [(at("2021-05-02"),), (at("2021-05-09"),), (at("2021-05-09"),)]


@pytest.mark.slow
def test_a_poll_with_nothing_new_fetches_nothing(repo, monkeypatch):
    monkeypatch.delattr(Mirror, "fetch")
    monkeypatch.delattr(Mirror, "blobs")
    sync_git()
    assert (status("enhancements")["state"], proposed("path")) == ("current", [(KEP,)])


@pytest.mark.slow
def test_a_file_that_github_names_late_is_read_even_without_the_clone(project, repo, tmp_path):
    shutil.rmtree(tmp_path / "git" / "enhancements.git")
    hold(project, [KEP, PRR, README], updated_at="2021-05-03T00:00:00Z")
    sync_git()
    assert proposed("path") == [(KEP,), (PRR,)]


@pytest.mark.slow
def test_sweeps_old_closed_pull_requests_and_absent_refs_are_skipped(project, repo):
    sweep = {f"keps/sig-node/{number}-x/kep.yaml": kep_yaml() for number in range(1, 7)}
    repo.propose(8, "2021-05-01", sweep)
    hold(project, sweep, 8)
    for number, created in [(9, "2020-01-01"), (10, "2021-01-01")]:
        repo.propose(number, created, {KEP: kep_yaml()})
        hold(project, [KEP], number, created, state="closed", closed_at=f"{created}T12:00:00Z")
    hold(project, [KEP], 11)
    sync_git()
    assert (status("enhancements")["state"], proposed("pull_request")) == ("current", [(7,), (10,)])


@pytest.mark.slow
def test_new_parsers_read_replaced_heads_again(repo, monkeypatch):
    repo.git("update-ref", "-d", "refs/pull/7/head")
    repo.propose(7, "2021-05-09", {KEP: kep_yaml(stage="beta")})
    sync_git()
    before = proposed("start", "json")
    ProposedRevision.objects.update(json='{"old": "shape"}')
    read_all_again(monkeypatch)
    assert (len(before), proposed("start", "json")) == (2, before)


@pytest.mark.slow
def test_a_failed_fetch_of_pull_requests_does_not_cost_the_main_branch(repo, monkeypatch):
    def fail(*_):
        raise GitError("the remote hung up")

    repo.propose(7, "2021-05-09", {KEP: kep_yaml(stage="beta")})
    repo.commit("2021-05-10", {README: kep_readme()})
    with monkeypatch.context() as patch:
        patch.setattr(Mirror, "fetch_pulls", fail)
        sync_git()
    assert "hung up" in status("enhancements")["last_error"]
    assert FileRevision.objects.filter(path=README).exists()
    sync_git()
    assert (status("enhancements")["state"], len(proposed("path"))) == ("current", 2)


@needs_real_data
@pytest.mark.slow
def test_real_readmes_that_kept_the_template_are_unanswered(project, configure):
    configure(enhancements_git=str(DATA / "git" / "enhancements.bundle"))
    sync_git()
    rows = FileRevision.objects.filter(kind=FileKind.README, start__lte=at("2025-10-17"))
    assert not rows.filter(json=None).exists()
    last = {row.kep: json.loads(row.json) for row in rows.order_by("pk")}
    assert last[4080]["test_plan"] == last[4080]["version_skew"] == "unanswered"
    assert last[3288]["version_skew"] == "unanswered"
    assert {part["answer"] for part in last[3037]["prr"].values()} == {"unanswered"}
