"""What a poll asks of a git server that has many pull requests."""

import pytest

from sigtrack.store.models import FileRevision, ProposedRevision, Source
from tests.gitrepo import GitRepo, kep_yaml
from tests.gitserver import serving_git
from tests.invented import ENHANCEMENTS, pull
from tests.project import sync_git

pytestmark = pytest.mark.real_sync

KEP = "keps/sig-node/100-first/kep.yaml"
OTHERS = range(1000, 1100)
NAMES = ("enhancements", "release", "community", "website")


@pytest.fixture
def traffic():
    return []


@pytest.fixture
def repos(project, configure, monkeypatch, tmp_path, traffic):
    with serving_git(tmp_path / "served", lambda: None, traffic) as variables:
        monkeypatch.setenv("GIT_ALLOW_PROTOCOL", variables["GIT_ALLOW_PROTOCOL"])
        urls = {name: variables[f"SIGTRACK_{name.upper()}_GIT"] for name in NAMES}
        configure(**{f"{name}_git": url for name, url in urls.items()})
        served = {x: GitRepo(tmp_path / "served" / urls[x].split("/")[3]) for x in NAMES}
        for repo in served.values():
            tip = repo.git("rev-parse", "HEAD")
            refs = "".join(f"{tip} refs/pull/{number}/head\n" for number in OTHERS)
            (repo.folder / ".git" / "packed-refs").write_text(refs)
        served["enhancements"].propose(7, "2021-05-01", {KEP: kep_yaml()})
        # All but one have no ref, and they are enough for git to compress its request.
        project.load(*(pull(n, "2021-05-02", repo=ENHANCEMENTS, files=[KEP]) for n in range(1, 60)))
        sync_git()
        traffic.clear()
        yield served


def lists_others(traffic):
    assert {x.state for x in Source.objects.filter(name__in=NAMES)} == {"current"}
    return any(b"refs/pull/1000/" in body for body in traffic)


@pytest.mark.slow
def test_neither_an_idle_poll_nor_a_busy_one_lists_every_pull_request(repos, traffic):
    sync_git()
    assert not lists_others(traffic)
    repos["enhancements"].propose(7, "2021-05-09", {KEP: kep_yaml(stage="beta")})
    for repo in repos.values():
        repo.commit("2021-05-10", {KEP: kep_yaml()})
    repos["community"].commit("2021-05-10", {"sigs.yaml": "sigs: []\n"})
    sync_git()
    assert not lists_others(traffic)
    assert (ProposedRevision.objects.count(), FileRevision.objects.filter(kep=100).count()) == (
        2,
        1,
    )


@pytest.mark.slow
def test_a_new_default_branch_is_followed(repos):
    repos["enhancements"].git("switch", "--create", "trunk")
    repos["enhancements"].commit("2021-05-10", {KEP: kep_yaml()})
    sync_git()
    assert FileRevision.objects.filter(kep=100).exists()


def test_a_copy_without_any_pull_request_is_no_failure(project):
    project.load(pull(7, "2021-05-02", repo=ENHANCEMENTS, files=[KEP]))
    sync_git()
    assert Source.objects.get(name="enhancements").state == "current"
