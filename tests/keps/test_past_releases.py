"""A KEP is told as it happened, and nothing is offered that is wrong to paste now."""

import re

import pytest

from sigtrack.domain.entries import ExceptionEntry, PlanDecision, StatusOverride
from sigtrack.domain.releases import Release
from sigtrack.reports.entries.listing import possible_statuses
from sigtrack.reports.scope import resolve_scope
from tests.feature import PRR_FILE, board_row, code_pull, kep_files, kep_pull, tracking_issue
from tests.gitrepo import prr_yaml, schedule_md
from tests.invented import at, demilestoned, event, milestoned, unlabeled
from tests.project import enter, export, sync_git

KEP = {"kep": 100, "release": "1.22"}
LONG_AFTER = "2022-06-01"


@pytest.fixture(autouse=True)
def _next_release(project):
    schedule = schedule_md("2021-08-23", "2021-09-10", "2021-11-17", "2021-12-07", "1.23")
    project.release.commit("2021-06-15", {"releases/release-1.23/README.md": schedule})
    project.enhancements.commit("2021-05-01", kep_files())


def readiness(as_of, release="1.22"):
    sync_git()
    row = export("kep", kep=100, release=release, as_of=as_of)["readiness"]
    [on_the_board] = export("keps", release=release, as_of=as_of)["keps"]
    assert row["checklists"] == on_the_board["checklists"]
    return row


def paperwork(row):
    [freeze] = (x for x in row["checklists"] if x["deadline"] == "enhancements_freeze")
    return {check["name"]: check["state"] for check in freeze["checks"]}


def offered(client, as_of, release="1.22"):
    """Return the freezes that have a comment, and those for which an exception is drafted."""
    sync_git()
    page = client.get("/keps/100/", {"as_of": as_of, "release": release}).text
    lists = re.split(r'<details id="(\w+_freeze)"', page)[1:]
    commented = [
        x for x, rest in zip(lists[::2], lists[1::2], strict=True) if "Copy comment" in rest
    ]
    return commented, re.findall(r"(\w+) freeze exception for KEP-100", page)


@pytest.mark.parametrize("as_of", ["2021-07-30", LONG_AFTER])
def test_files_that_moved_on_are_judged_as_they_stood(project, as_of):
    project.load(tracking_issue())
    project.enhancements.commit("2021-07-25", kep_files("beta", ["Test Plan"], release="1.23"))
    assert set(paperwork(readiness(as_of)).values()) == {"met"}


def test_what_was_written_after_the_freeze_was_lacking_at_it(project):
    project.enhancements.commit("2021-05-02", kep_files(unanswered=["Test Plan"]))
    project.enhancements.commit("2021-05-20", kep_files())
    assert paperwork(readiness("2021-06-01"))["test_plan"] == "met"
    row = readiness(LONG_AFTER)
    assert paperwork(row)["test_plan"] == "unmet"
    assert {check["task"] for each in row["checklists"] for check in each["checks"]} == {None}

    granted = {"freeze": "enhancements", "status": "approved", "until": "2021-05-21"}
    enter("2021-05-15", ExceptionEntry(**KEP, **granted))
    assert paperwork(readiness(LONG_AFTER))["test_plan"] == "met"


def test_a_pull_request_that_was_open_at_the_freeze_shows(project):
    project.load(tracking_issue(), kep_pull(5, event("2021-05-20", "merged")))
    assert paperwork(readiness(LONG_AFTER))["no_open_pr"] == "unmet"


@pytest.mark.parametrize(
    ("as_of", "expected"),
    [
        ("2021-05-10", (["enhancements_freeze", "code_freeze"], [])),
        ("2021-06-20", (["code_freeze"], ["Code"])),
        ("2021-07-11", (["code_freeze"], ["Code"])),
        ("2021-07-25", ([], [])),
        (LONG_AFTER, ([], [])),
    ],
)
def test_comments_and_exceptions_are_offered_only_around_their_freeze(
    project, client, as_of, expected
):
    project.load(tracking_issue(code=[7]), code_pull(7))
    assert offered(client, as_of) == expected


def test_an_exception_is_not_drafted_twice(project, client):
    project.load(tracking_issue(code=[7]), code_pull(7))
    enter("2021-07-10", ExceptionEntry(**KEP, freeze="code", status="rejected"))
    assert offered(client, "2021-07-11") == (["code_freeze"], [])


def test_a_kep_that_aims_at_nothing_is_offered_nothing(project, client):
    untargeted = {"keps/sig-node/200-idea/kep.yaml": "title: Idea\nowning-sig: sig-node\n"}
    project.enhancements.commit("2021-05-02", untargeted)
    sync_git()
    page = client.get("/keps/200/", {"as_of": "2021-05-15"})
    assert (page.context["commented"], page.context["exception_request"]) == ([], None)


def test_no_removal_is_announced_for_an_issue_that_was_not_read(project, client):
    project.enhancements.commit("2021-05-02", kep_files(unanswered=["Test Plan"]))
    assert offered(client, "2021-05-15")[0] == ["code_freeze"]
    project.load(tracking_issue())
    assert offered(client, "2021-05-15")[0] == ["enhancements_freeze", "code_freeze"]


def test_an_exception_with_no_date_promises_none(project, read):
    project.load(tracking_issue(code=[7]), code_pull(7))
    enter("2021-07-10", ExceptionEntry(**KEP, freeze="code", status="approved"))
    sync_git()
    page = read("/keps/100/", as_of="2021-07-12")
    assert "stands for code freeze, **as its exception has extended it**" in page
    assert "Its status is **At risk for code freeze**. Alpha in 1.22" in page


def test_the_pages_words_for_a_status_filter_and_a_past_release_takes_no_other(project, read):
    project.load(tracking_issue())
    enter("2021-06-01", StatusOverride(**KEP, status="moved", reason="The author is away."))
    sync_git()
    [row] = export("keps", release="1.22", as_of=LONG_AFTER, status="dropped")["keps"]
    assert row["status"] == "moved"
    assert "Dropped 1" in read("/sig/node/keps/", release="1.22", as_of=LONG_AFTER)
    scope = resolve_scope("node", {}, at(LONG_AFTER))
    assert possible_statuses(100, Release.parse("1.22"), scope) == ["moved"]


def test_an_override_to_moved_shows_in_every_report(project):
    project.load(
        tracking_issue(), code_pull(7, created="2021-04-01"), code_pull(8, created="2021-07-01")
    )
    enter("2021-06-01", StatusOverride(**KEP, status="moved", reason="The author is away."))
    sync_git()
    then = {"release": "1.22", "as_of": "2021-06-10"}
    [row] = export("retro", **then)["keps"]
    assert (row["outcome"], row["evidence"][0]["text"]) == (
        "missed",
        "Dropped by cleo_chair: The author is away.",
    )
    burndown = export("burndown", **then)
    left = {day["at"][:10]: day["remaining"] for day in burndown["series"]["keps"]}
    assert (left["2021-05-30"], left["2021-06-02"], burndown["keps"]) == (1, 0, [])
    assert (export("prr", **then)["keps"], export("plan", **then)["size"]) == ([], 0)


def test_an_override_that_keeps_a_kep_in_lapses(project):
    project.load(tracking_issue(demilestoned("2021-07-10", "v1.22")))
    enter("2021-06-01", StatusOverride(**KEP, status="tracked", reason="It will be fine."))
    statuses = [readiness(day)["status"] for day in ("2021-07-01", "2021-07-11", LONG_AFTER)]
    assert statuses == ["tracked", "moved", "moved"]


@pytest.mark.parametrize(
    ("left", "as_of", "is_offered"),
    [
        (demilestoned("2021-05-01", "v1.22"), "2021-05-10", True),
        (demilestoned("2021-05-01", "v1.22"), "2021-05-20", False),  # it now takes an exception
        (milestoned("2021-05-01", "v1.23"), "2021-05-10", False),
    ],
)
def test_opting_in_is_offered_only_while_it_is_right(project, left, as_of, is_offered):
    issue = tracking_issue(left, unlabeled("2021-05-01", "tracked/yes"))
    project.load(issue)
    sync_git()
    row = board_row(as_of, deadline="enhancements_freeze")
    [task] = (check["task"] for check in row["checks"] if check["name"] == "opted_in")
    assert (task["command"] is not None) is is_offered


def test_a_finished_plan_offers_no_commands():
    enter("2021-04-28", PlanDecision(**KEP, decision="accepted"))
    sync_git()

    def command(as_of):
        return export("plan", release="1.22", as_of=as_of)["candidates"][0]["command"]

    assert command("2021-05-05").startswith("/milestone v1.22")
    assert (command("2021-06-01"), command(LONG_AFTER)) == (None, None)


def test_the_page_says_why_it_was_declined_for_a_release_that_it_never_tried(read):
    declined = PlanDecision(kep=100, release="1.23", decision="declined", reason="No reviewer.")
    enter("2021-08-25", declined)
    sync_git()
    assert "The plan for 1.23 Declined No reviewer. cleo_chair" in read("/keps/100/")
    exported = read("/api/v1/sigs/node/kep", kep=100, format="md")
    assert "Declined it for 1.23: No reviewer." in exported


@pytest.mark.parametrize("report", ["prr", "plan"])
@pytest.mark.parametrize("as_of", ["2021-07-01", LONG_AFTER])
def test_a_load_before_is_the_load_on_that_releases_page(project, report, as_of):
    def kep(number):
        files = kep_files(extra="approvers: ['@pria_prr']\n")
        return {path.replace("100", str(number)): text for path, text in files.items()}

    project.enhancements.commit("2021-05-02", kep(100) | kep(200) | kep(300))
    later = kep_files(release="1.23", extra="approvers: ['@pria_prr']\n")
    project.enhancements.commit(
        "2021-06-20", {x.replace("100", "400"): y for x, y in later.items()}
    )
    project.enhancements.commit("2021-09-01", {PRR_FILE: prr_yaml(approver="noor")})
    enter("2021-06-01", StatusOverride(kep=200, release="1.22", status="moved", reason="Late."))
    sync_git()

    def load(release):
        found = export(report, release=release, as_of=as_of)["approvers"]
        return next(each for each in found if each["login"] == "pria_prr")

    assert (load("1.22")["keps"], load("1.23")["before"]["1.22"]) == ([100, 300], 2)


def test_with_no_token_the_first_page_names_each_kep_and_its_paperwork(project, read):
    lacking = kep_files(unanswered=["Test Plan"], title="Warm pools")
    project.enhancements.commit(
        "2021-05-02", {x.replace("100", "200"): y for x, y in lacking.items()}
    )
    sync_git()
    rows = export("meeting", as_of="2021-06-20")["paperwork"]
    assert [(x["number"], x["tally"]) for x in rows] == [(200, "1 to do"), (100, "Done")]
    assert "Warm pools Alpha 1 to do “Test Plan” holds only" in read(
        "/sig/node/", as_of="2021-06-20"
    )
    assert "Warm pools Alpha 1 to do" in read("/sig/node/keps/", as_of="2021-06-20")

    exported = read("/api/v1/sigs/node/keps", as_of="2021-06-20", format="md")
    assert "1 to do | “Test Plan” holds only" in exported

    project.load(tracking_issue())
    assert export("meeting", as_of="2021-06-20")["paperwork"] == []


def test_a_doubt_is_counted_in_the_table_that_it_stands_above(project, client):
    theirs = "owning-sig: sig-storage\nparticipating-sigs: [sig-node]\nlatest-milestone: v1.22\n"
    files = {f"keps/sig-storage/{n}-x/kep.yaml": theirs for n in (1, 2, 3, 4)}
    for number in ("200", "300"):
        files |= {path.replace("100", number): text for path, text in kep_files().items()}
    project.enhancements.commit("2021-05-02", files)
    sync_git()
    page = client.get("/sig/node/keps/", {"release": "1.22"}).text
    assert re.findall(r"Unknown in (\d+) rows", page) == ["3", "4"]
