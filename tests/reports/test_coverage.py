"""Missing data reads as unknown, never as zero."""

import pytest

from tests.invented import CODE, ENHANCEMENTS, issue, pull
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
