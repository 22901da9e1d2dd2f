"""A subproject's releases, from its plan to its retro."""

import re

import pytest

from sigtrack import clock
from sigtrack.config import ConfigFile
from sigtrack.domain.entries import ReleasePlan, RetroNote
from sigtrack.domain.releases import Release
from sigtrack.reports.scope import resolve_scope
from tests.invented import at, comment, demilestoned, labeled, milestoned, review
from tests.project import enter, export, numbers, polled, sync_git
from tests.subprojects.driver import (
    DRIVER,
    DriverGit,
    listing,
    report,
    settings_of,
    their_issue,
    their_pull,
)
from tests.web.people import sign_in

TODAY = "2021-07-10"


def fill(project):
    """0.3 is planned by an edited issue and tagged on its branch, and 0.4 by a milestone."""
    git = DriverGit(project.folder / "driver.git")
    git.commit("2021-01-01", "Begin (#1)", tag="v0.1.0")
    git.commit("2021-03-02", "An early fix (#2)", tag="v0.2.0")
    git.commit("2021-03-03", "Start 0.3", tag="v0.3.0-devel")
    for day, number in (("04-01", 21), ("04-02", 22), ("04-03", 23), ("04-04", 24)):
        git.commit(f"2021-{day}", f"Invented change {number} (#{number})")
    git.commit("2021-04-20", "Cut the branch", "release-0.3")
    git.commit("2021-04-22", "Too late (#25)")
    git.commit("2021-04-23", "Picked in time (#26)")
    git.commit("2021-04-24", "Picked in time (#26) (#27)", "release-0.3")
    git.commit("2021-05-01", "Prepare the release (#28)", "release-0.3", tag="v0.3.0")
    git.commit("2021-06-01", "For the next one (#41)")
    first = {"text": listing(11, 12, 13, 14, 15, 16, 17, 18, 21), "until": "2021-04-10T12:00:00Z"}
    plan = listing(11, 12, 13, 14, 15, 16, 17, 21, 99)
    approved = [review("2021-03-30", "rex_reviewer"), labeled("2021-03-31", "lgtm")]
    moved = [milestoned("2021-05-02", "0.4.0")]
    project.load(
        their_issue(9, "2021-04-25", title="Release v0.3.0", body=listing(23)),
        their_issue(10, "2021-03-05", title="Release 0.3 Plan", body=plan, earlier_bodies=[first]),
        their_issue(11, "2021-02-01", closed="2021-04-02"),
        their_issue(12, "2021-02-01", *moved),
        their_issue(13, "2021-02-01", closed="2021-04-22"),
        their_issue(14, "2021-02-01", closed="2021-04-23"),
        their_issue(15, "2021-02-01", closed="2021-04-05"),
        their_issue(16, "2021-02-01", closed="2021-05-03"),
        their_issue(
            17, "2021-02-01", labeled("2021-03-09", "lifecycle/rotten"), closed="2021-04-09"
        ),
        their_issue(18, "2021-02-01", *moved, demilestoned("2021-06-05", "0.4.0")),
        their_pull(2, "2021-03-01", merged="2021-03-02", body="Fixes #15"),
        # Its size has no event, which says nothing against the times of its review.
        their_pull(21, "2021-03-28", *approved, merged="2021-04-01")
        | {"labels": ["lgtm", "size/L"]},
        their_pull(
            22, "2021-03-29", comment("2021-03-30", "x_y"), merged="2021-04-02", body="Fixes #11"
        ),
        their_pull(23, "2021-03-31", merged="2021-04-03", labels=["kind/feature"]),
        their_pull(24, "2021-04-02", merged="2021-04-04", body="Part of #12 and #16"),
        their_pull(25, "2021-04-21", merged="2021-04-22", body="Fixes #13"),
        their_pull(26, "2021-04-21", merged="2021-04-23", body="Fixes #14"),
        their_pull(41, "2021-05-20", merged="2021-06-01"),
        their_pull(42, "2021-06-20", body="Fixes #12", labels=["needs-rebase"]),
    )
    polled("2020-01-01", TODAY, "all", DRIVER)
    return git


def outcomes(**options):
    return {row["number"]: row["outcome"] for row in report("retro", **options)["planned"]}


def release_day(**options):
    deadlines = report("schedule", **{"as_of": TODAY} | options)["deadlines"]
    return {each["name"]: each["date"] for each in deadlines}.get("release")


class TestFromPlanToRetro:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def filled(cls, shared_project):
        shared_project._configure(file=settings_of(fill(shared_project)))
        sync_git()

    @pytest.fixture(autouse=True)
    def database(self, db):
        """Let each test read the class's data, and roll back what it enters."""

    def test_the_tag_says_what_merged(self):
        retro = report("retro", release="0.3")
        assert numbers(retro["merged"]) == [21, 22, 23, 24, 27, 28]
        assert [row["number"] for row in retro["unplanned"]] == [23, 27, 28]
        assert numbers(report("retro", sig="all", as_of=TODAY)["merged"]) == [25, 26, 41]
        assert numbers(report("retro", as_of="2021-04-02T23:00")["merged"]) == [21, 22]
        assert report("retro", release="0.9")["merged"] is None

    def test_each_planned_item_is_judged_by_the_tag(self):
        assert outcomes(release="0.3") == {
            11: "shipped",  # its fix is in the tag
            12: "missed",  # only a part of it is
            13: "missed",  # its fix merged after the branch was cut
            14: "shipped",  # so did this one's, but it was picked
            15: "unknown",  # an earlier release's fix left it open
            16: "shipped",  # it was closed just after the release
            17: "missed",
            21: "shipped",
            99: "unknown",  # it has not been read
        }

    def test_the_plan_is_as_it_stood_and_nothing_later_shows(self):
        before = outcomes(as_of="2021-04-08")
        assert (18 in before, 99 in before, set(before.values())) == (True, False, {"in_progress"})
        assert numbers(report("retro", release="0.3")["taken_out"]) == [18]
        assert report("retro", as_of="2021-03-04")["plan"] is None

    def test_what_missed_is_carried_over_in_both_retros_and_in_trends(self):
        [missed] = [x for x in report("retro", release="0.3")["planned"] if x["carried_to"]]
        [carried] = report("retro", as_of=TODAY)["planned"]
        assert (missed["number"], missed["carried_to"]) == (12, "0.4")
        assert (carried["number"], carried["carried_from"]) == (12, "0.3")
        keys = ("release", "planned", "shipped", "missed", "carried_over", "merged", "unplanned")
        assert [tuple(map(row.get, keys)) for row in report("trends", as_of=TODAY)["rows"]] == [
            ("0.1", None, None, None, None, 1, None),
            ("0.2", None, None, None, None, 1, None),
            ("0.3", 9, 4, 3, 0, 6, 3),
            ("0.4", 1, 0, 0, 1, 3, 3),
        ]

    def test_review_times_count_a_timeline_that_lacks_only_other_labels(self):
        pace = report("retro", release="0.3")["pace"]
        assert (pace["pull_requests"], pace["to_merge"]["p85"]["days"]) == (4, 4)

    def test_the_burndown_draws_a_plan_issue_with_the_fixes_that_it_brings(self):
        left = {
            x["at"][5:10]: (x["prs"], x["issues"])
            for x in report("burndown", release="0.3")["points"]
        }
        days = ("03-04", "03-05", "03-29", "04-10", "04-21", "05-01")
        assert [left[day] for day in days] == [(0, 0), (0, 8), (2, 8), (0, 4), (2, 4), (0, 2)]
        assert (min(left), max(left)) == ("03-02", "05-01")

    def test_a_planned_issue_waits_for_what_its_fix_waits_for(self):
        burndown = report("burndown", as_of=TODAY)
        [issue], [fix] = burndown["issues"], burndown["pull_requests"]
        assert (burndown["plan"]["kind"], fix["number"]) == ("milestone", 42)
        assert issue["reason"] == f"Waits for #42. {fix['reason']}"
        assert issue["waiting_on"] == fix["waiting_on"] == ["ana_author"]

    def test_with_no_plan_nothing_left_is_unknown_and_not_zero(self):
        burndown = report("burndown", release="0.2")
        assert (burndown["prs_left"], burndown["issues_left"]) == (None, None)

    def test_a_day_is_an_editors_then_the_settings_then_an_estimate(self, settings):
        assert release_day(as_of="2021-06-01") == "2021-06-30"
        assert "estimated" in report("burndown", as_of="2021-06-01")["remark"]
        tables = {DRIVER: {"releases": {"0.4": {"release": "2021-08-02"}}}}
        settings.SIGTRACK = settings.SIGTRACK.with_values(file=ConfigFile(repos=tables))
        assert release_day() == "2021-08-02"
        enter("2021-07-01", ReleasePlan(repo=DRIVER, release="0.4", day="2021-09-01"))
        assert (release_day(as_of="2021-06-30"), release_day()) == ("2021-08-02", "2021-09-01")

    def test_a_day_that_passes_with_no_tag_is_no_release(self):
        retro = report("retro", as_of=TODAY)
        assert (retro["release"], retro["released"], release_day()) == ("0.4", False, None)
        assert outcomes(as_of=TODAY) == {12: "in_progress"}

    def test_an_editor_corrects_the_plan(self, client):
        sign_in(client, "cleo_chair")
        sent = {"repo": DRIVER, "release": "0.3"}
        for refused in (
            {},
            {"plan": "21"},
            {"plan": "11"},
            {"plan": "x/y#9"},
            {"day": "2021-05-09"},
        ):
            assert client.post("/entries/add/release_plan/", sent | refused).status_code == 400
        assert client.post("/entries/add/release_plan/", sent | {"plan": "#9"}).status_code == 302
        assert outcomes(release="0.3") == {23: "shipped"}

    def test_a_retros_notes_are_its_own_projects(self):
        for repo in (DRIVER, None):
            enter(
                TODAY, RetroNote(sig="node", repo=repo, release="1.22", went_well=1, text=f"{repo}")
            )
        ours, theirs = (x["notes"] for x in (export("retro"), report("retro", release="1.22")))
        assert ([x["text"] for x in ours], [x["text"] for x in theirs]) == (["None"], [DRIVER])

    def test_a_released_burndown_counts_its_waits_up_to_the_release(self, client):
        page = client.get("/sig/node/burndown/", {"repo": DRIVER, "release": "0.3"}).text
        assert max(map(int, re.findall(r"(\d+)\sd\b", page))) == 89

    def test_another_sig_sees_the_whole_subproject_and_kubernetes_has_no_such_release(self, client):
        assert numbers(export("triage", "storage", repo=DRIVER, as_of=TODAY)["pull_requests"]) == [
            42
        ]
        assert client.get("/sig/node/retro/", {"release": "0.3"}).status_code == 400

    def test_a_report_that_it_lacks_says_so(self):
        prr = report("prr", release="0.3")
        assert (prr["release"], len(prr["filter_notes"])) == ("1.22", 1)

    @pytest.mark.parametrize("name", ["retro", "trends", "burndown"])
    def test_its_pages_and_exports_open(self, client, name):
        asked = {"repo": DRIVER, "release": "0.3"}
        page = client.get(f"/sig/node/{name}/", asked)
        assert [tab.text for tab in page.context["context"].menus.tabs if tab.text == "CI"] == []
        assert [x.text for x in page.context["context"].menus.releases] == [
            "0.4",
            "0.3",
            "0.2",
            "0.1",
        ]
        assert "0.3" in client.get(f"/api/v1/sigs/node/{name}", asked | {"format": "md"}).text
        assert client.get(f"/sig/node/{name}/", {"repo": "example/unread"}).status_code == 200


def test_code_decides_a_planned_issue_and_its_documents_do_not(project, configure):
    git, code, docs = DriverGit(project.folder / "driver.git"), ["pkg/a.go"], ["keps/1-a/README.md"]
    git.commit("2021-01-01", "Begin", tag="v0.1.0")
    for number in range(21, 27):
        git.commit("2021-02-01", f"A change (#{number})", tag="v0.2.0")
    git.commit("2021-02-02", "Release", tag="v0.2.0")

    def change(number, body, files=code, merged="2021-02-01", **fields):
        return their_pull(number, "2021-01-20", merged=merged, body=body, files=files, **fields)

    project.load(
        their_issue(10, "2021-01-05", title="Plan for 0.2", body=listing(1, 2, 3, 4, 5, 6)),
        *(their_issue(number, "2021-01-02") for number in (1, 2, 3, 4)),
        their_issue(5, "2021-01-02", closed="2021-02-04"),
        their_issue(6, "2021-01-02", closed="2021-02-01T15:00:01"),
        change(21, "Fixes #1"),  # it stays open for its next stage
        change(22, "Fixes #2", docs),
        change(23, "Part of #3", labels=["kind/feature"]),
        change(24, "Fixes #4"),
        change(30, "Fixes #4", merged=None),
        change(25, "Part of #5"),
        change(31, "Fixes #5", docs, merged="2021-02-04"),
        change(26, "", merged="2021-02-01T15:00:00"),  # it was linked to #6 by hand
    )
    configure(file=settings_of(git))
    sync_git()
    said = ("shipped", "missed", "unknown", "missed", "shipped", "shipped")
    assert outcomes(release="0.2") == dict(enumerate(said, start=1))
    assert report("retro", release="0.2")["unplanned"] == []


def test_a_moved_tag_and_a_new_one_are_read_by_the_next_poll(project, configure):
    git = DriverGit(project.folder / "driver.git")
    git.commit("2021-01-01", "Begin (#1)", tag="v0.1.0")
    configure(file=settings_of(git))
    sync_git()
    git.commit("2021-01-02", "Forgotten (#2)", tag="v0.1.0")
    git.commit("2021-02-01", "Next (#3)", tag="v0.2.0")
    sync_git()
    assert [numbers(report("retro", release=x)["merged"]) for x in ("0.1", "0.2")] == [[1, 2], [3]]


def test_with_no_git_nothing_is_said_to_have_shipped(project, configure):
    fill(project)
    configure(file=settings_of(v0_3={"release": at("2021-05-01").date()}))
    retro = report("retro", release="0.3")
    assert (retro["merged"], retro["released"], len(retro["git_gaps"])) == (None, True, 1)
    assert set(outcomes(release="0.3").values()) == {"missed", "unknown"}
    assert report("trends", release="0.3")["rows"][-1]["shipped"] is None


def test_the_settings_refuse_a_freeze_after_the_release():
    table = {"release": "2021-05-01", "code_freeze": "2021-05-02"}
    with pytest.raises(ValueError, match="code_freeze must not be after release"):
        settings_of(v0_3=table)


def test_the_settings_take_a_release_without_quotes_and_a_plan_with_its_hash():
    typed = ConfigFile(repos={DRIVER: {"releases": {"0": {"3": {"plan": "#10"}}}}})
    assert typed.repos[DRIVER].releases == settings_of(v0_3={"plan": 10}).repos[DRIVER].releases


def test_a_distant_plan_for_the_next_major_is_not_the_release_under_way(project, configure):
    git = DriverGit(project.folder / "driver.git")
    git.commit("2021-01-01", "Begin (#1)", tag="v0.9.0")
    configure(file=settings_of(git, v1_0={"release": "2022-06-01"}))
    sync_git()
    running = [report("retro", as_of=day)["release"] for day in ("2021-02-01", "2022-03-01")]
    assert running == ["0.10", "1.0"]


def test_a_release_that_nothing_names_has_no_day_and_a_summary_says_whose_day_it_gives(
    project, configure, read
):
    git = DriverGit(project.folder / "driver.git")
    for minor in (1, 2, 3):
        git.commit(f"2021-0{minor}-01", f"Change (#{minor})", tag=f"v0.{minor}.0")
    configure(file=settings_of(git))
    sync_git()
    project.load(their_pull(9, "2021-03-10"))
    options = {"repo": DRIVER, "as_of": "2021-03-10"}
    scope = resolve_scope("node", options, clock.now())
    due = {x: scope.subproject_releases.due(Release(0, x)) for x in (4, 40)}
    assert (str(due[4].day), due[40]) == ("2021-03-31", None)
    assert f"Release of {DRIVER} 0.4: 31 Mar 2021, estimated" in read("/sig/node/", **options)
