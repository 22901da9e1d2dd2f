"""What is asked of GitHub and of git about the subprojects, and what comes of it."""

from urllib.parse import unquote

import pytest

from sigtrack import clock
from sigtrack.doctor.services import check_git
from sigtrack.domain.entries import ReleasePlan
from sigtrack.jobs.forgetting import forget
from sigtrack.notify.schedule import _is_syncing
from sigtrack.reports.status.health import sync_health
from sigtrack.store import models
from sigtrack.store.subprojects import git, milestones
from sigtrack.sync.git.subprojects import mirror_of
from sigtrack.sync.runner import run_step
from sigtrack.sync.sources import reclaim, register
from tests import gitobjects
from tests.fakehub import FakeHub
from tests.gitserver import serving_git
from tests.invented import CODE, at, milestoned, pull
from tests.project import SIGS_YAML, enter, export, numbers
from tests.subprojects.driver import (
    DRIVER,
    DriverGit,
    listing,
    milestone,
    report,
    settings_of,
    their_issue,
    their_pull,
)
from tests.sync.polling import TODAY, TOKEN, Poller, stored

GIT = models.Source.Kind.GIT
OPENED = "2021-06-01"


@pytest.fixture
def hub(db, configure):
    with FakeHub(now=TODAY) as hub:
        configure(github_api_url=hub.url, github_token=TOKEN, file=settings_of())
        configure(repos=f"{CODE},{DRIVER}")
        yield hub


@pytest.fixture
def poller(hub):
    return Poller()


def poll(hub, poller, day):
    hub.now = at(day)
    poller.later(minutes=2)


class TestMilestones:
    def test_each_change_is_kept_and_an_idle_poll_stores_none(self, hub, poller):
        hub.replace(
            [
                milestone(1, OPENED, "v0.2", "2021-08-01T07:00:00Z"),
                milestone(1, "2021-07-03", "v0.2", "2021-09-01T07:00:00Z"),
                milestone(2, OPENED, "Backlog", "2999-01-01"),
                milestone(2, "2021-07-03", None),
                milestone(1, OPENED, "v1.22") | {"repo": CODE},
            ]
        )
        poller.sync()
        before = hub.requests
        poll(hub, poller, "2021-07-02")
        assert hub.requests - before == 1
        poll(hub, poller, "2021-07-04")
        kept = [(x.seen_at.day, x.title, x.due_on and x.due_on.month) for x in milestones.every()]
        assert kept == [(1, "v0.2", 8), (1, "Backlog", None), (4, "v0.2", 9), (4, None, None)]
        assert report("burndown", as_of="2021-07-03")["deadlines"][-1]["date"] == "2021-08-01"

    @pytest.mark.slow
    def test_more_than_a_poll_lists_are_not_taken_for_deleted(self, hub, poller):
        hub.replace([milestone(n, OPENED, f"v0.{n}") for n in range(1, 31)])
        poller.sync()
        poll(hub, poller, "2021-07-02")
        assert [x.title for x in milestones.every()] == [f"v0.{n}" for n in range(1, 31)]

    @pytest.mark.slow
    def test_a_rename_reaches_the_items_that_it_does_not_update(self, hub, poller):
        done = their_issue(1, OPENED, milestoned("2021-06-02", "v0.9"), closed="2021-06-20")
        hub.replace([milestone(1, OPENED, "v0.9"), done])
        poller.sync()
        poll(hub, poller, "2021-07-02")
        hub.put(done | {"milestone": "v1.0"})
        hub.put(milestone(1, "2021-07-03", "v1.0"))
        poll(hub, poller, "2021-07-04")
        found = report("burndown", as_of="2021-06-10")
        assert (found["release"], numbers(found["issues"])) == ("1.0", [1])


def edited(number, title):
    earlier = [{"text": listing(1), "until": "2021-06-10T00:00:00Z"}]
    fields = {"title": title, "body": listing(2), "earlier_bodies": earlier}
    return their_issue(number, OPENED, **fields) | {"updated_at": "2021-06-10T00:00:00Z"}


def with_earlier_versions():
    return sorted(number for number, item in stored(DRIVER).items() if item.earlier_bodies)


class TestPlans:
    @pytest.mark.slow
    def test_only_a_plan_is_kept_with_its_earlier_versions(self, hub, poller, configure):
        others = [edited(number, "Things to do") for number in (11, 12, 13)]
        hub.replace([edited(10, "Release 0.2 Plan"), *others])
        poller.sync()
        assert with_earlier_versions() == [10]
        configure(file=settings_of(v0_3={"plan": 11}))
        enter("2021-07-01", ReleasePlan(repo=DRIVER, release="0.4", plan=12))
        poll(hub, poller, "2021-07-02")
        assert with_earlier_versions() == [10, 11, 12]
        poller.sync(with_reconcile=True)
        assert with_earlier_versions() == [10, 11, 12]

    def test_what_it_lists_is_fetched_though_no_scan_finds_it(self, hub, poller, configure):
        configure(file={})
        old = [their_issue(number, "2019-01-01") for number in (1, 2, 3)]
        hub.replace([edited(10, "Release 0.2 Plan"), *old])
        poller.sync()
        assert sorted(stored(DRIVER)) == [1, 2, 10]
        assert numbers(report("burndown", as_of="2021-06-05")["issues"]) == [1]


class Served:
    """These are the subprojects of sigs.yaml, with their git on a server."""

    def __init__(self, project, poller, folder):
        self.project, self.poller, self.folder = project, poller, folder
        self.contacts, self.git, self.url = [], {}, ""

    def begin(self, *repos, gone=()):
        for repo in repos:
            self.git[repo] = each = DriverGit(self.folder / repo)
            each.commit("2021-05-01", "Embargoed work (#1)", tag="v7.7.0")
        owners = [f"https://github.com/{repo}/blob/main/OWNERS" for repo in (*repos, *gone)]
        listed = f"{SIGS_YAML}  subprojects:\n  - {{name: drivers, owners: {owners}}}\n"
        self.project.community.commit("2020-02-01", {"sigs.yaml": listed})
        register(GIT, self.poller.now)
        self.read_git()
        self.poller.sync()

    def read_git(self):
        reclaim(GIT, self.poller.now)
        while run_step(GIT, self.poller.now):
            reclaim(GIT, self.poller.now)

    def later(self, **duration):
        """Return how often the server was asked."""
        self.contacts.clear()
        self.poller.later(**duration)
        self.read_git()
        return len(self.contacts)


@pytest.fixture
def served(project, hub, poller, configure, monkeypatch, tmp_path):
    served = Served(project, poller, tmp_path / "served")
    with serving_git(served.folder, lambda: served.contacts.append(1)) as variables:
        monkeypatch.setenv("GIT_ALLOW_PROTOCOL", variables["GIT_ALLOW_PROTOCOL"])
        served.url = "/".join(variables["SIGTRACK_RELEASE_GIT"].split("/")[:3])
        configure(github_web_url=served.url, sigs="storage", repos=CODE, file={}, subprojects=True)
        yield served


def showing(client, *words):
    """Return each address at which a reader finds one of the words."""
    of_repo = f"repo={DRIVER}&as_of=2021-07-01"
    pages = ("", "triage/", "burndown/", "retro/", "trends/", "keps/")
    paths = [
        *("/status/", "/api/v1/status", "/metrics", "/sig/storage/", "/search/?q=drivers"),
        *(f"/sig/storage/{page}?{of_repo}" for page in pages),
        *(f"/api/v1/sigs/storage/{name}?{of_repo}" for name in ("burndown", "retro", "trends")),
    ]
    replies = {path: client.get(path, follow=True) for path in paths}
    assert all(reply.status_code < 500 for reply in replies.values())
    return [path for path, reply in replies.items() if any(x in reply.text for x in words)]


def offers(client):
    """Say whether the header's menu and the search lead to the subproject."""
    menu, hits = (client.get(x).text for x in ("/sig/storage/", "/search/suggestions/?q=drivers"))
    return [f"repo={DRIVER}" in unquote(page) for page in (menu, hits)]


@pytest.mark.slow
@pytest.mark.real_sync
class TestGit:
    def test_forty_quiet_subprojects_cost_little(self, served, hub):
        repos = [f"{DRIVER}-{index}" for index in range(40)]
        approved = pull(1, OPENED, labels=["sig/storage", "lgtm", "approved"])
        hub.replace([approved, *(milestone(1, OPENED, "v7.8") | {"repo": x} for x in repos)])
        served.begin(*repos)
        assert git.held() == {x.repo for x in milestones.every()} == set(repos)
        contacts = []
        for _ in range(4):
            before = hub.requests
            contacts.append(served.later(minutes=19))
            assert 1 <= hub.requests - before <= 3
        assert contacts == [0, 0, 0, 40]

    def test_the_clone_has_no_contents_of_files(self, served):
        served.begin(DRIVER)
        folder = served.git[DRIVER].folder
        blob = gitobjects.write_object(folder, "blob", b"package main")
        tip = git.refs(DRIVER)[0].commit
        commit = gitobjects.write_commit(folder, {"main.go": blob}, tip, TODAY, "Add code (#2)")
        (folder / "refs" / "heads" / "main").write_text(commit)
        served.later(minutes=61)
        assert commit in {ref.commit for ref in git.refs(DRIVER)}
        kinds = mirror_of(DRIVER)._local("cat-file", "--batch-all-objects", "--batch-check")
        assert {line.split()[1] for line in kinds.splitlines()} == {"commit", "tree"}

    def test_a_merge_brings_its_git_forward_and_a_comment_does_not(self, served, hub):
        served.begin(DRIVER, f"{DRIVER}-2")
        served.git[DRIVER].commit("2021-07-02", "Mend it (#2)")
        hub.put(merged := their_pull(2, OPENED, merged="2021-07-02"))
        hub.now = at("2021-07-02T12:05")
        assert served.later(minutes=2) == 1
        main = next(ref for ref in git.refs(DRIVER) if not ref.is_tag)
        assert [merge.number for merge in git.merges(DRIVER, main)] == [2]
        assert served.later(minutes=10) == 1  # a release's tag often follows
        hub.put(merged | {"updated_at": "2021-07-03T00:00:00Z"})
        hub.now = at("2021-07-04")
        assert served.later(minutes=10) == 0

    @pytest.mark.parametrize("how", ["private", "missing"])
    def test_it_is_hidden_with_its_repository_and_comes_back(self, served, hub, client, how):
        hub.put(milestone(1, OPENED, "v8.8", "2021-09-01"))
        served.begin(DRIVER)
        words = ("v7.7", "release=7.7", "release=8.8", '"8.8"', "Embargoed", f"{DRIVER}.git")
        words += ("1 release<",)
        shown = showing(client, *words)
        assert {"/status/", "/metrics"} < set(shown)
        assert offers(client) == [True, True]

        getattr(hub, how).add(DRIVER)
        served.later(minutes=2)
        assert showing(client, *words) == []
        assert offers(client) == [False, False]
        assert served.later(minutes=61) == 0
        assert showing(client, *words) == []

        getattr(hub, how).clear()
        served.later(minutes=20)
        assert showing(client, *words) == shown

    def test_forget_deletes_it_with_its_clone_and_its_milestones(self, served, hub, configure):
        hub.put(milestone(1, OPENED, "v8.8"))
        served.begin(DRIVER)
        assert (clone := mirror_of(DRIVER).folder).exists()
        configure(sigs="node")
        served.poller.sync()
        forget(DRIVER, clock.now())
        served.later(minutes=61)
        assert (git.held(), list(milestones.every()), clone.exists()) == (set(), [], False)
        assert not models.Source.objects.filter(name__startswith=DRIVER).exists()

    @pytest.mark.parametrize("repo", [DRIVER, "example-sigs/mistyped"])
    def test_credentials_show_nowhere(self, served, configure, client, settings, caplog, repo):
        url = served.url.replace("://", "://ivy_insider:hunter2@")
        configure(file={"repos": {DRIVER: {"git": f"{url}/{repo}"}}})
        served.begin(DRIVER)
        assert bool(git.refs(DRIVER)) == (repo == DRIVER)
        assert showing(client, "hunter2", "ivy_insider") == []
        checks = list(check_git(has_database=True))
        assert checks[-1].level == ("ok" if repo == DRIVER else "fault")
        files = (x for x in mirror_of(DRIVER).folder.rglob("*") if x.is_file())
        said = (checks, settings.SIGTRACK, caplog.text, [file.read_bytes() for file in files])
        assert "hunter2" not in repr(said)

    def test_a_repository_that_is_no_more_costs_only_itself(self, served, hub):
        hub.missing.add(gone := "example-sigs/gone")
        hub.put(their_pull(2, OPENED))
        served.begin(DRIVER, gone=[gone])
        before = hub.requests
        assert served.later(minutes=2) == 0
        assert hub.requests - before == 1
        failed = {x["name"] for x in export("status")["sources"] if x["state"] == "failed"}
        assert failed == {gone, f"{gone}.git"}
        assert numbers(export("triage", "storage")["pull_requests"]) == [2]
        health = sync_health(served.poller.now).overall
        assert (health.is_complete, health.error) == (True, None)
        assert not _is_syncing(served.poller.now)
        levels = {x.subject: x.level for x in check_git(has_database=True)}
        assert (levels[f"Git, {DRIVER}"], levels[f"Git, {gone}"]) == ("ok", "warning")
