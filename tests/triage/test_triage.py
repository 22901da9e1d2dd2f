import pytest

from sigtrack.config import ConfigFile
from tests.invented import AUTHOR, ENHANCEMENTS, event, issue, labeled, milestoned, pull, unlabeled
from tests.project import export, numbers, sync_git

OPENED = "2021-06-01"
CHANGES = event("2021-06-02", "reviewed", "rae_reviewer", state="changes_requested")
READY = ["sig/node", "lgtm", "approved"]


def pulls(as_of="2021-06-15", sig="node", **options):
    return export("triage", sig, as_of=as_of, **options)["pull_requests"]


@pytest.mark.parametrize(
    ("labels", "lane"),
    [
        (["needs-rebase", "needs-triage"], "waiting_on_author"),
        (["do-not-merge/hold", "lgtm", "approved"], "waiting_on_author"),
        (["cncf-cla: no"], "waiting_on_author"),
        (["needs-priority", "lgtm", "approved"], "triage"),
        (["do-not-merge/needs-kind"], "triage"),
        ([], "waiting_on_reviewer"),
        (["approved"], "waiting_on_reviewer"),
        (["lgtm"], "waiting_on_approver"),
        (["lgtm", "approved", "do-not-merge/cherry-pick-not-approved"], "approved"),
    ],
)
def test_a_pull_request_is_in_the_first_lane_that_matches(project, labels, lane):
    project.load(pull(1, OPENED, labels=["sig/node", *labels]))
    assert pulls()[0]["lane"] == lane


@pytest.mark.parametrize(
    ("labels", "lane"),
    [
        (["triage/needs-information", "triage/accepted"], "needs_information"),
        (["priority/critical-urgent"], "triage"),
        (["triage/accepted"], "triage"),
        (["triage/accepted", "priority/important-soon"], "high_priority"),
        (["triage/accepted", "priority/backlog"], "triaged"),
    ],
)
def test_an_issue_is_in_the_first_lane_that_matches(project, labels, lane):
    project.load(issue(1, OPENED, labels=["sig/node", *labels]))
    assert export("triage")["issues"][0]["lane"] == lane


@pytest.mark.parametrize(
    ("kind", "actor", "keys", "lane"),
    [
        ("commented", AUTHOR.upper(), {}, "waiting_on_reviewer"),
        ("force_pushed", AUTHOR, {}, "waiting_on_reviewer"),
        ("reviewed", "rae_reviewer", {"state": "approved"}, "waiting_on_reviewer"),
        ("reviewed", "rae_reviewer", {"state": "commented"}, "waiting_on_author"),
        ("reviewed", "oli_other", {"state": "approved"}, "waiting_on_author"),
        ("commented", "oli_other", {}, "waiting_on_author"),
    ],
)
def test_requested_changes_wait_until_answered_or_withdrawn(project, kind, actor, keys, lane):
    project.load(pull(1, OPENED, CHANGES, event("2021-06-04", kind, actor, **keys)))
    assert pulls("2021-06-03")[0]["lane"] == "waiting_on_author"
    assert pulls()[0]["lane"] == lane


def test_a_draft_waits_on_its_author_until_it_is_ready(project):
    project.load(pull(1, OPENED, event("2021-06-04", "ready_for_review")))
    assert pulls("2021-06-03")[0]["lane"] == "waiting_on_author"
    assert pulls()[0]["lane"] == "waiting_on_reviewer"


def test_failing_checks_do_not_change_the_lane(project):
    project.load(pull(1, OPENED, labels=READY, checks="failure"))
    assert [(row["lane"], row["command"]) for row in pulls()] == [("approved", "/retest")]


def test_in_code_freeze_an_approved_change_waits_for_the_milestone(project):
    sync_git()
    project.load(
        pull(1, OPENED, labels=READY),
        pull(2, OPENED, milestoned(OPENED, "v1.22"), labels=READY),
        pull(3, OPENED, labels=READY, base="release-1.21"),
    )

    def waiting(as_of):
        return numbers(row for row in pulls(as_of) if row["command"] == "/milestone v1.22")

    assert [waiting(day) for day in ("2021-07-08", "2021-07-09", "2021-08-06")] == [[], [1], []]


def test_an_item_belongs_to_a_sig_while_it_carries_the_label(project):
    moved = unlabeled("2021-06-10", "sig/node"), labeled("2021-06-10", "sig/storage")
    project.load(pull(1, OPENED, *moved), pull(2, OPENED, labels=[]))
    assert (numbers(pulls("2021-06-09")), numbers(pulls())) == ([1], [])
    assert (numbers(pulls(sig="storage")), numbers(pulls(sig="all"))) == ([1], [1, 2])


def test_later_events_leave_an_earlier_report_alone(project):
    project.load(pull(1, OPENED))
    before = pulls()
    project.load(pull(1, OPENED, labeled("2021-06-20", "lgtm"), event("2021-06-21", "merged")))
    assert pulls() == before


def test_the_enhancements_repository_is_left_out_unless_asked_for(project):
    project.load(pull(1, OPENED), pull(2, OPENED, repo=ENHANCEMENTS))
    assert (numbers(pulls()), numbers(pulls(repo=ENHANCEMENTS))) == ([1], [2])


def test_blockers_come_first_then_the_milestone_then_priority_then_the_quietest(project):
    sync_git()
    critical = ["sig/node", "priority/critical-urgent"]
    project.load(
        pull(1, "2021-06-02"),
        pull(2, OPENED),
        pull(3, OPENED, labels=critical),
        pull(4, OPENED, milestoned(OPENED, "v1.22")),
        pull(5, OPENED, milestoned(OPENED, "v1.22"), labels=critical),
    )
    assert [row["number"] for row in pulls()] == [5, 4, 3, 2, 1]
    assert numbers(row for row in pulls() if row["release_blocker"]) == [5]


def test_lanes_follow_configured_label_names(project, configure):
    configure(file=ConfigFile(labels={"lgtm": "looks-good"}))
    project.load(pull(1, OPENED, labels=["sig/node", "looks-good"]))
    assert pulls()[0]["lane"] == "waiting_on_approver"


def test_labels_and_milestones_mean_the_same_in_any_case(project):
    sync_git()
    shouted = ["SIG/Node", "LGTM", "Approved", "Priority/Backlog", "size/XS"]
    lifted = (
        labeled("2021-06-02", "Do-Not-Merge/Hold"),
        unlabeled("2021-06-03", "Do-Not-Merge/Hold"),
    )
    project.load(
        pull(1, OPENED, *lifted, milestoned("2021-06-03", "V1.22"), labels=shouted),
        pull(2, OPENED, milestoned("2021-06-03", "1.22"), labels=[*READY, "priority/backlog"]),
    )
    loud, clean = sorted(pulls(), key=lambda row: row["number"])
    assert loud["lane"] == clean["lane"]
    assert {"lgtm", "approved", "priority/backlog", "size/XS"} < set(loud["labels"])
    assert {row["number"]: row["lane"] for row in pulls("2021-06-02")}[1] == "waiting_on_author"
    assert export("burndown", release="1.22", as_of="2021-06-15")["prs_left"] == 2
