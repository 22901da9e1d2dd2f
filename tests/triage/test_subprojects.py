"""Repositories that belong to a SIG whole, their conventions, and working groups."""

import pytest

from sigtrack.config import ConfigFile
from tests.fakehub import FakeHub
from tests.invented import CODE, assigned, comment, issue, labeled, milestoned, pull, repo_file
from tests.project import SIGS_YAML, export, numbers, sync_git
from tests.sync.polling import TODAY, TOKEN, Poller

OPENED, NOW = "2021-06-01", "2021-07-01T12:00"
RAW = "https://raw.githubusercontent.com"
DRIVER = "example-sigs/driver-0"
DRIVERS = [f"example-sigs/driver-{index}" for index in range(40)]


def listing(drivers):
    return f"""{SIGS_YAML}\
  subprojects:
  - {{name: first, owners: ["{RAW}/Example-SIGs/driver-0/main/OWNERS"]}}
  - {{name: drivers, owners: {[f"https://github.com/{x}/blob/main/OWNERS" for x in drivers[1:]]}}}
  - {{name: deep, owners: ["{RAW}/example-sigs/shared/main/volume/OWNERS"]}}
workinggroups:
- {{dir: wg-batch, name: Batch}}
"""


@pytest.fixture(autouse=True)
def _listed(project, configure):
    project.community.commit("2020-02-01", {"sigs.yaml": listing(DRIVERS)})
    sync_git()
    configure(sigs="storage")


def theirs(make, number, *events, labels=(), **fields):
    return make(number, OPENED, *events, labels=labels, repo=DRIVER, **fields)


def triage(sig="storage", as_of=NOW, **options):
    return export("triage", sig, as_of=as_of, **options)


def lanes():
    return {row["number"]: row["lane"] for row in triage()["issues"]}


def test_every_item_of_a_subproject_is_its_sigs(project):
    project.load(
        theirs(pull, 1),
        theirs(pull, 2, labeled("2021-06-28", "sig/storage")),
        pull(3, OPENED, labels=["sig/storage"]),
        pull(4, OPENED, labels=()),
        pull(5, OPENED, labels=(), repo="example-sigs/shared"),
    )
    assert numbers(triage()["pull_requests"]) == [1, 2, 3]
    assert numbers(triage(repo=DRIVER, q="sig:storage")["pull_requests"]) == [1, 2]
    week = export("weekly", "storage", as_of=NOW)
    assert (len(week["open"]), week["change"], week["labeled"]) == (3, 0, [])
    assert [(x["sig"], x["open"]) for x in export("sigs", as_of=NOW)["sigs"]] == [("storage", 3)]


def test_another_sig_has_no_data_in_a_subproject_unless_it_is_labelled_there(project):
    project.load(theirs(pull, 1))
    assert triage("node")["coverage"]["state"] == "unknown"
    project.load(theirs(pull, 2, labels=["sig/node"]))
    assert numbers(triage("node")["pull_requests"]) == [2]


def test_a_subproject_alone_tells_nothing_of_kubernetes_blockers_or_api_reviews(project, read):
    def said():
        meeting = export("meeting", "storage", as_of=NOW)
        unknown = {part["key"] for part in meeting["agenda"] if part["unknown"]}
        return (
            meeting["release_blockers"],
            meeting["need_api_review"],
            unknown & {"blockers", "api-review", "needs-approval"},
            export("api-review", "storage", as_of=NOW)["coverage"]["state"],
        )

    project.load(theirs(pull, 1, labeled(NOW, "size/S")))
    assert said() == (None, None, {"blockers", "api-review"}, "unknown")
    for page in ("api-review", "burndown"):
        assert "subprojects does not count on this page" in read(f"/sig/storage/{page}/", as_of=NOW)
    project.load(pull(2, OPENED, labeled(NOW, "sig/storage")))
    assert said() == (0, 0, set(), "partial")


def test_a_subprojects_pull_gets_one_suggestion_whether_or_not_it_is_chosen(project):
    owners = repo_file("OWNERS", "reviewers: [rex_reviewer]") | {"repo": DRIVER}
    project.load(owners, theirs(pull, 1), theirs(issue, 2, comment(NOW, "rex_reviewer", "Hm")))
    for chosen in ({}, {"repo": DRIVER}):
        queues = {
            x["key"]: x["rows"] for x in export("queues", "storage", as_of=NOW, **chosen)["queues"]
        }
        assert [row["command"] for row in queues["unassigned"]] == ["/assign @rex_reviewer"]


def test_api_review_says_that_it_is_voluntary_in_a_subproject(project):
    project.load(theirs(pull, 1, labeled(NOW, "kind/api-change")))
    report = export("api-review", "storage", as_of=NOW, repo=DRIVER)
    assert report["pull_requests"] == []
    assert report["gaps"][0].startswith("API review is voluntary in this repository")


def test_a_working_group_has_the_same_pages(project, client):
    project.load(pull(1, OPENED, labels=["wg/batch"]), pull(2, OPENED, labels=["sig/batch"]))
    assert numbers(triage("wg/batch")["pull_requests"]) == [1]
    for page in ("", "triage/", "queues/", "keps/", "reviewers/", "burndown/", "retro/"):
        assert "WG Batch" in client.get(f"/sig/wg-batch/{page}").text


def test_a_page_says_which_repositories_it_counts_and_switches(project, client):
    project.load(theirs(pull, 1), pull(2, OPENED, labels=["sig/storage"]))
    page = client.get("/sig/storage/triage/").text
    assert f"Counts {DRIVER}, {CODE}" in " ".join(page.split())
    assert "?repo=example-sigs/driver-0" in page
    narrowed = client.get("/sig/storage/triage/", {"repo": DRIVER}).text
    assert ["Invented change 2" in each for each in (page, narrowed)] == [True, False]
    assert "/sig/storage/reviewers/?repo=example-sigs/driver-0" in narrowed


class TestConventions:
    @pytest.fixture
    def _issues(self, project):
        project.load(
            repo_file("OWNERS", "reviewers: [Oli_Owner]") | {"repo": DRIVER},
            theirs(issue, 1, comment("2021-06-02", "bo_bystander")),
            theirs(issue, 2, comment("2021-06-02", "oli_owner")),
            theirs(issue, 3, assigned("2021-06-02", "bo_bystander")),
            theirs(issue, 4, labels=["priority/important-soon"]),
            theirs(issue, 5, comment("2021-07-02", "oli_owner")),
        )

    @pytest.mark.usefixtures("_issues")
    def test_without_triage_labels_an_issue_leaves_triage_once_it_is_taken_up(self):
        assert lanes() == {1: "triage", 2: "triaged", 3: "triaged", 4: "high_priority", 5: "triage"}

    @pytest.mark.usefixtures("_issues")
    def test_an_owner_does_not_answer_their_own_issue_until_someone_else_speaks(self, project):
        own, other = comment("2021-06-03", "oli_owner"), comment("2021-06-02", "bo_bystander")
        project.load(
            theirs(issue, 6, own, author="oli_owner"),
            theirs(issue, 7, other, own, author="oli_owner"),
        )
        assert (lanes()[6], lanes()[7]) == ("triage", "triaged")

    @pytest.mark.usefixtures("_issues")
    def test_the_labels_are_needed_where_they_are_the_custom(self, project):
        project.load(*(theirs(issue, n, labels=["needs-triage"]) for n in (6, 7)))
        assert set(lanes().values()) == {"triage"}

    @pytest.mark.usefixtures("_issues")
    def test_the_settings_outrank_the_data(self, configure):
        configure(file=ConfigFile(repos={DRIVER: {"triage_labels": True}}))
        assert set(lanes().values()) == {"triage"}

    @pytest.mark.parametrize("polled", [CODE, DRIVER])
    def test_its_keps_releases_and_freezes_are_its_own(self, project, configure, polled):
        configure(repos=polled)
        ready = ["lgtm", "approved", "kind/feature", "kind/api-change", "priority/critical-urgent"]
        project.load(
            theirs(pull, 1, labels=ready, title="KEP-100: queues", body="See keps/100-queues/"),
            theirs(pull, 2, milestoned(OPENED, "v1.22"), labels=ready),
            theirs(pull, 3, body="Uses https://github.com/kubernetes/enhancements/issues/200"),
            pull(4, OPENED, labels=["sig/storage"]),
        )
        frozen = {"sig": "storage", "as_of": "2021-07-12"}
        rows = sorted(triage(**frozen, repo=DRIVER)["pull_requests"], key=lambda x: x["number"])
        assert [row["kep"] for row in rows] == [None, None, 200]
        assert not any("freeze" in row["reason"] for row in rows)
        # Its own milestone has that name, whichever page asks.
        for listed in (rows, triage(**frozen)["pull_requests"]):
            assert [row["number"] for row in listed if row["release_blocker"]] == [2]
        assert not any(export("burndown", **frozen)["groups"].values())
        assert export("keps", **frozen)["features_without_kep"] == []
        assert export("api-review", **frozen)["pull_requests"] == []


class TestPolling:
    @pytest.fixture
    def hub(self, configure):
        with FakeHub(now=TODAY) as hub:
            configure(github_api_url=hub.url, github_token=TOKEN)
            hub.replace(pull(1, OPENED, labels=["lgtm", "approved"], repo=x) for x in DRIVERS)
            yield hub

    def unfollowed(self):
        return [each["subproject"] for each in export("status")["unfollowed"]]

    def test_subprojects_can_be_chosen_by_name(self, hub, configure):
        assert self.unfollowed() == ["first", "drivers"]
        configure(file=ConfigFile(sigs={"storage": {"subprojects": ["First", "frist"]}}))
        Poller().sync()
        assert [row["repo"] for row in triage()["pull_requests"]] == [DRIVER]
        assert self.unfollowed() == ["drivers"]
        assert "no single subproject frist" in export("status")["problems"][-1]["message"]

    @pytest.mark.slow
    def test_an_idle_poll_of_forty_takes_two_requests_and_a_change_in_any_is_found(
        self, hub, configure
    ):
        configure(subprojects=True)
        poller = Poller()
        poller.sync()
        assert (len(triage()["pull_requests"]), self.unfollowed()) == (40, [])
        assert triage()["coverage"]["state"] == "complete"
        for poll in (lambda: poller.later(minutes=1), poller.sync):
            hub.requests = 0
            poll()
            assert hub.requests == 2
        hub.put(pull(2, TODAY, labels=(), repo=DRIVERS[-1]))
        poller.later(minutes=1)
        assert len(triage()["pull_requests"]) == 41
        hub.remove(DRIVERS[-1], 2)
        poller.later(days=1)
        assert len(triage()["pull_requests"]) == 40

    @pytest.mark.slow
    def test_a_repository_that_is_no_more_costs_only_itself(self, project, hub, configure):
        project.community.commit("2020-03-01", {"sigs.yaml": listing(DRIVERS[:5])})
        sync_git()
        configure(subprojects=True)
        hub.missing.add(DRIVER)
        poller = Poller()
        poller.sync()
        hub.missing.add(DRIVERS[1])
        hub.put(pull(2, TODAY, labels=(), repo=DRIVERS[2]))
        poller.later(minutes=1)
        failed = [x["name"] for x in export("status")["sources"] if x["state"] == "failed"]
        assert failed == DRIVERS[:2]
        assert len(triage()["pull_requests"]) == 4  # it may have been made private
        assert triage()["coverage"]["is_settled"]
