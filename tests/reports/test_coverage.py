"""Missing data reads as unknown, never as zero."""

import pytest

from sigtrack import clock
from sigtrack.catalog import build_report
from sigtrack.exports.wrangling import weekly_metrics
from sigtrack.reports.coverage import source_gaps
from sigtrack.store.models import Source
from tests.exports.reading import written
from tests.invented import CODE, ENHANCEMENTS, at, event, issue, milestoned, pull
from tests.project import export, polled, sync_git


def test_with_no_items_every_count_is_unknown(project):
    sync_git()
    weekly = export("weekly", as_of="2021-06-15")
    assert (weekly["open_before"], weekly["change"]) == (None, None)
    points = export("burndown", release="1.22")["points"]
    assert {(point["prs"], point["issues"]) for point in points} == {(None, None)}
    for report in ("triage", "weekly", "burndown"):
        assert export(report)["coverage"]["state"] == "unknown"


def test_tracking_issues_say_nothing_about_the_code_repositories(project):
    project.load(issue(1, "2021-06-01", repo=ENHANCEMENTS))
    assert export("triage")["coverage"]["state"] == "unknown"


def test_an_archive_is_never_taken_to_be_complete(project):
    project.load(pull(1, "2021-06-01"))
    coverage = export("triage", as_of="2021-06-01")["coverage"]
    assert coverage["state"] == "partial"
    assert "archive that ends on 1 Jun 2021" in coverage["gaps"][0]


@pytest.mark.parametrize(("as_of", "is_unread"), [("2021-06-02", False), ("2021-07-01", True)])
def test_an_empty_list_is_unknown_on_its_own_page_when_it_is_in_the_meeting(
    project, read, as_of, is_unread
):
    project.load(pull(1, "2021-06-01"))
    agenda = {part["key"]: part["unknown"] for part in export("meeting", as_of=as_of)["agenda"]}
    assert (agenda["needs-approval"], agenda["api-review"]) == (is_unread, is_unread)
    heading = "Unknown:" if is_unread else "Nothing under:"
    for name, first in (("queues", "Needs approval"), ("api-review", "Not requested")):
        assert export(name, as_of=as_of)["is_unread"] is is_unread
        assert f"{heading} {first}" in read(f"/sig/node/{name}/", as_of=as_of)


def test_a_misspelt_record_kind_is_reported_and_a_later_kind_is_not(project):
    note = {"record": "reminder", "repo": CODE, "number": 1, "text": "Ask again"}
    loaded = project.load(pull(1, "2021-06-01", record="items"), note)
    assert loaded.findings == ["""line 2: record: 'items' is unknown. Did you mean "item"?"""]


def test_an_empty_week_that_was_polled_is_a_true_zero(project):
    polled("2021-06-01", "2021-06-20")
    weekly = export("weekly", as_of="2021-06-15")
    assert weekly["coverage"] == {
        "state": "complete",
        "gaps": [],
        "is_settled": True,
        "is_past_the_end": False,
        "repos": ["kubernetes/kubernetes"],
        "lacks_a_repo": False,
    }
    assert weekly["change"] == 0


@pytest.mark.parametrize(
    ("sig", "as_of", "gap"),
    [
        ("node", "2021-06-03", "history before 1 Jun 2021"),
        ("node", "2021-06-21", "nothing is known after 20 Jun 2021"),
        ("storage", "2021-06-15", "SIGTRACK_SIGS does not include storage"),
    ],
)
def test_a_report_that_reaches_past_what_was_polled_names_the_gap(project, sig, as_of, gap):
    project.load(pull(1, "2021-06-01"))
    Source.objects.all().delete()
    polled("2021-06-01", "2021-06-20")
    coverage = export("weekly", sig, as_of=as_of)["coverage"]
    assert coverage["state"] == "partial"
    assert gap in coverage["gaps"][0]


def trend(as_of):
    return [total["open"] for total in export("meeting", as_of=as_of)["trend"]]


def test_the_trend_is_unknown_on_both_sides_of_an_archive(project, client):
    project.load(pull(1, "2021-06-01"), pull(2, "2021-06-20"))
    assert trend("2021-06-25") == [None] * 5 + [1, 1, 1, None]
    page = client.get("/sig/node/", {"as_of": "2021-06-25"}).text
    assert 'aria-label="28 May 2021: unknown"' in page


def test_the_trend_does_not_rise_out_of_history_that_is_still_to_be_fetched(project):
    project.load(pull(1, "2021-01-01"), pull(2, "2021-06-10"))
    polled("2021-06-01", "2021-06-30")
    assert trend("2021-06-25") == [None] * 5 + [1, 2, 2, 2]


class TestBetweenTwoStretchesOfAnArchive:
    @pytest.fixture(autouse=True)
    def archive(self, project):
        sync_git()
        project.load(pull(1, "2021-01-01", event("2021-01-05", "merged")), pull(2, "2022-01-01"))

    def test_no_count_is_zero(self):
        meeting = export("meeting", as_of="2021-06-15")
        assert meeting["coverage"]["state"] == "unknown"
        assert (meeting["release_blockers"], meeting["week"]["change"]) == (None, None)
        burndown = export("burndown", release="1.22")
        assert {burndown["prs_left"], *(point["prs"] for point in burndown["points"])} == {None}

    @pytest.mark.parametrize("page", ["", "triage/", "api-review/", "reviewers/", "burndown/"])
    def test_pages_say_why_they_are_empty(self, client, page):
        text = client.get(f"/sig/node/{page}", {"as_of": "2021-06-15"}).text
        assert "No pull requests and issues from this time have been read" in text

    def test_a_quiet_week_is_no_hole(self):
        assert export("triage", as_of="2021-01-12")["coverage"]["state"] == "partial"


class TestAfterTheLastMomentThatWasRead:
    @pytest.fixture(autouse=True)
    def archive(self, project):
        sync_git()
        project.load(pull(1, "2021-03-01"))

    def test_what_was_open_still_counts_and_nothing_else_is_zero(self):
        meeting = export("meeting", as_of="2021-06-15")
        assert len(meeting["week"]["open"]) == 1
        assert (meeting["release_blockers"], meeting["need_api_review"]) == (None, None)
        assert (meeting["week"]["open_before"], meeting["week"]["change"]) == (None, None)
        assert all(topic["unknown"] for topic in meeting["agenda"] if topic["key"] == "blockers")

    def test_the_notes_do_not_say_that_there_is_no_blocker(self):
        notes = " ".join(written("meeting", "md").decode().split())
        assert "Release blockers Unknown." in notes
        assert "lists show what was last seen" in notes

    def test_an_empty_milestone_is_not_a_finished_one(self, client):
        burndown = export("burndown", release="1.22")
        assert (burndown["prs_left"], burndown["series"]["prs"]) == (None, None)
        page = client.get("/sig/node/burndown/", {"release": "1.22"}).text
        assert "nothing from the cycle of 1.22 has been read" in page

    def test_a_milestone_shows_what_was_last_in_it(self, project):
        project.load(pull(2, "2021-03-01", milestoned("2021-03-02", "v1.22")))
        burndown = export("burndown", release="1.22")
        assert (burndown["prs_left"], burndown["issues_left"]) == (1, None)


def test_one_item_that_cannot_be_fetched_does_not_put_a_fresh_poll_in_the_past(project):
    polled("2021-06-01", "2021-06-20T12:00")
    Source.objects.get().wanted.create(number=7, state="set_aside")
    coverage = export("triage", as_of="2021-06-20T12:05")["coverage"]
    assert (coverage["state"], coverage["is_past_the_end"]) == ("partial", False)


def test_a_release_with_no_kep_yet_has_no_metrics(project):
    sync_git()
    report = build_report("keps", "node", {"release": "1.22"}, clock.now())
    assert weekly_metrics(report).endswith(": none is known")
    assert report.from_git_alone


def test_a_source_of_another_kind_is_stale_by_its_own_interval(db):
    read = {"state": "current", "last_success_at": at("2021-06-01"), "due_at": at("2021-06-03")}
    for name in ("oslo", "community"):
        Source.objects.create(kind="weather", name=name, **read)
    assert source_gaps(["oslo"], at("2021-06-02")) == ()
    assert "nothing is known after 1 Jun" in source_gaps(["oslo"], at("2021-06-04"))[0]
    assert source_gaps(["community"], at("2021-06-02")) == ("SIGs: not read from git yet.",)
