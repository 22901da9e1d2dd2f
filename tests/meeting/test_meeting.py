"""The meeting's window, agenda and stored reports."""

import pytest

from sigtrack.config import ConfigFile
from sigtrack.domain.entries import Cancellation, SoftFreeze
from tests.feature import board_row, code_pull, kep_files, tracking_issue
from tests.invented import ENHANCEMENTS, comment, event, issue, labeled, pull
from tests.project import enter, export, polled, sync_git

MEETING = "2021-06-29T17:00:00Z"


@pytest.fixture(autouse=True)
def _kep(project):
    project.enhancements.commit("2021-05-05", kep_files())
    sync_git()


def agenda(as_of=MEETING):
    return {
        topic["key"]: [(point["number"], point["is_new"]) for point in topic["points"]]
        for topic in export("meeting", as_of=as_of)["agenda"]
    }


def test_each_item_is_under_its_most_urgent_topic_and_new_ones_are_marked(project):
    api = {"files": ["pkg/apis/core/types.go"]}
    project.load(
        code_pull(1, labeled("2021-06-25", "release-blocker"), labels=["lgtm"], **api),
        code_pull(2, labels=["release-blocker"]),
        code_pull(3, created="2021-06-25", labels=["lgtm"], **api),
        code_pull(4, labels=["lgtm"]),
        code_pull(5),
        issue(6, "2021-06-25", labels=["sig/node", "kind/bug"]),
        tracking_issue(),
        issue(200, "2021-06-26", repo=ENHANCEMENTS),
    )
    assert agenda() == {
        "blockers": [(1, True), (2, False)],
        "keps": [(100, False)],
        "api-review": [(3, True)],
        "closed": [],
        "needs-approval": [(4, False)],
        "no-active-assignee": [(5, False)],
        "proposals": [(200, True)],
        "bugs": [(6, True)],
    }


def test_each_closed_pull_request_says_who_closed_it(project):
    def closed(number, login, *labels):
        story = comment("2021-06-25", login, "/close"), event("2021-06-25", "closed")
        return pull(number, "2021-01-01", *story, labels=["sig/node", *labels])

    project.load(
        closed(1, "ana_author"),
        closed(2, "mo_maintainer"),
        closed(3, "fejta-bot", "lifecycle/rotten"),
    )
    [topic] = [t for t in export("meeting", as_of=MEETING)["agenda"] if t["key"] == "closed"]
    reasons = [point["reason"] for point in topic["points"]]
    assert reasons == [
        "Closed by the robot, for inactivity",
        "Closed by mo_maintainer",
        "Closed by its author",
    ]


def test_without_github_data_nothing_reads_as_zero():
    report = export("meeting", as_of=MEETING)
    figures = [report[key] for key in ("keps_at_risk", "need_api_review", "release_blockers")]
    assert (figures, report["trend"], report["agenda"][0]["unknown"]) == ([None] * 3, [], True)


def test_a_cancelled_meeting_widens_the_next_window():
    enter("2021-06-20", Cancellation(sig="node", day="2021-06-22"))
    assert export("weekly", as_of=MEETING)["since"] == "2021-06-15T17:00:00Z"
    assert export("meeting", as_of="2021-06-21")["meeting_at"] == MEETING


@pytest.mark.parametrize(
    ("as_of", "since", "starts"),
    [
        ("2021-03-30", "2021-03-25T08:30:00Z", "2021-04-01T07:30:00Z"),
        ("2021-11-04", "2021-10-28T07:30:00Z", "2021-11-04T08:30:00Z"),
    ],
)
def test_a_configured_meeting_follows_its_zones_daylight_saving(configure, as_of, since, starts):
    meeting = {"day": "thursday", "time": "9:30", "zone": "Europe/Berlin"}
    configure(file=ConfigFile.model_validate({"sigs": {"node": {"meeting": meeting}}}))
    report = export("meeting", as_of=f"{as_of}T06:00")
    assert (report["week"]["since"], report["meeting_at"]) == (since, starts)


def test_the_trend_is_each_meetings_total(project):
    project.load(pull(1, "2021-06-01", event("2021-06-20", "merged")), pull(2, "2021-06-10"))
    polled("2021-01-01", "2021-07-01")
    trend = export("meeting", as_of=MEETING)["trend"]
    assert [total["open"] for total in trend] == [0, 0, 0, 0, 1, 1, 2, 1, 1]
    assert all(len(export("weekly", as_of=t["at"])["open"]) == t["open"] for t in trend)


def test_the_agenda_says_what_it_could_not_see(project):
    project.load(pull(1, "2021-06-28"))
    report = export("meeting", as_of=MEETING)
    topics = {topic["key"]: topic for topic in report["agenda"]}
    assert [key for key, topic in topics.items() if topic["unknown"]] == ["keps", "proposals"]
    assert "files of 1 more are not all known" in topics["api-review"]["summary"]
    assert (report["keps"], report["keps_unknown"]) == (1, 1)


def test_a_deadline_that_passed_unmet_is_flagged(project):
    project.load(tracking_issue(code=[1]), code_pull(1, draft=True))
    enter("2021-05-20", SoftFreeze(sig="node", release="1.22", day="2021-06-24"))

    def is_flagged(as_of):
        return "Late for soft freeze" in [flag["text"] for flag in board_row(as_of)["flags"]]

    assert (is_flagged("2021-06-20"), is_flagged("2021-06-28")) == (False, True)
