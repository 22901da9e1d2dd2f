"""Whose turn it is, which every report must tell alike."""

import pytest

from sigtrack.domain.entries import Move
from tests.invented import (
    AUTHOR,
    CODE,
    assigned,
    comment,
    event,
    issue,
    labeled,
    pull,
    repo_file,
    review,
)
from tests.project import enter, export, numbers

OPENED, NOW = "2021-06-01", "2021-07-01"
READY = ["sig/node", "lgtm", "approved"]
REVIEW, REPLY = review("2021-06-02", "rae_reviewer"), review("2021-06-04", AUTHOR)
LGTM = (
    comment("2021-06-05", "rae_reviewer", "/lgtm"),
    labeled("2021-06-05", "lgtm"),
    assigned("2021-06-05", "rae_reviewer"),
)
OWNERS = (
    repo_file("OWNERS", "approvers: [roo_root]"),
    repo_file("pkg/OWNERS", "approvers: [abe_approver]\nreviewers: [rae_reviewer, ron_reviewer]"),
)
FILES = {"files": ["pkg/a.go"], "changed_files": 1}


def row(number=1, as_of=NOW, sig="node"):
    report = export("triage", sig, as_of=as_of)
    return next(x for x in (*report["pull_requests"], *report["issues"]) if x["number"] == number)


def turn(**options):
    found = row(**options)
    return found["lane"], found["turn"], found["waiting_since"][5:10]


AUTHORS = ("waiting_on_author", AUTHOR, "06-02")
REVIEWERS = ("waiting_on_reviewer", "rae_reviewer", "06-04")
NOBODYS = ("waiting_on_reviewer", "Any reviewer", "06-01")


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([REVIEW], AUTHORS),
        ([REVIEW, comment("2021-06-04", "bo_bystander")], AUTHORS),
        ([REVIEW, REPLY], REVIEWERS),
        ([REVIEW, comment("2021-06-04", AUTHOR)], REVIEWERS),
        ([REVIEW, event("2021-06-04", "force_pushed", AUTHOR)], REVIEWERS),
        ([assigned(OPENED, "abe_approver"), REVIEW, REPLY], REVIEWERS),
        ([REVIEW, REPLY, comment("2021-06-09", AUTHOR), comment("2021-06-10", "bo_by")], REVIEWERS),
        ([review("2021-06-02", "helper[bot]", "changes_requested")], NOBODYS),
        ([review("2021-06-02", "k8s-ci-robot")], NOBODYS),
        ([review("2021-06-02", AUTHOR)], NOBODYS),
        ([review("2021-06-02", "rae_reviewer", "approved")], NOBODYS),
        ([REVIEW, *LGTM], ("waiting_on_approver", "Any approver", "06-05")),
        (
            [*LGTM, review("2021-06-05T12:03", "rae_reviewer")],
            ("waiting_on_approver", "Any approver", "06-05"),
        ),
        ([*LGTM, review("2021-06-06", "abe_approver")], ("waiting_on_author", AUTHOR, "06-06")),
        (
            [*LGTM, review("2021-06-06", "abe_approver"), review("2021-06-07", AUTHOR)],
            ("waiting_on_approver", "abe_approver", "06-07"),
        ),
        (
            [*LGTM, labeled("2021-06-05", "approved"), review("2021-06-06", "abe_approver")],
            ("approved", "Prow", "06-05"),
        ),
    ],
)
def test_a_review_gives_the_author_the_turn_and_an_answer_gives_it_back(project, events, expected):
    project.load(*OWNERS, pull(1, OPENED, *events, **FILES))
    assert turn() == expected


def test_a_robots_pull_request_never_waits_on_the_robot(project):
    project.load(pull(1, OPENED, REVIEW, author="bumper[bot]"))
    assert turn()[:2] == ("waiting_on_reviewer", "rae_reviewer")


def test_every_report_gives_the_same_turn(project):
    project.load(
        *OWNERS,
        pull(1, OPENED, REVIEW, REPLY, **FILES),
        pull(2, OPENED, *LGTM, **FILES),
        pull(3, OPENED, *LGTM, assigned("2021-06-06", "abe_approver"), **FILES),
        pull(4, OPENED, *LGTM, labels=["sig/node", "needs-triage"], **FILES),
    )
    expected = {1: "rae_reviewer", 2: "Any approver", 3: "abe_approver", 4: "A triager"}
    queues, meeting, people = (
        export(name, as_of=NOW) for name in ("queues", "meeting", "reviewers")
    )
    told = {
        *((n, row(n)["turn"]) for n in expected),
        *((x["number"], x["turn"]) for queue in queues["queues"] for x in queue["rows"]),
        *((x["number"], x["who"]) for topic in meeting["agenda"] for x in topic["points"]),
        *((x["number"], x["turn"]) for x in people["need_a_reviewer"]),
    }
    assert told == set(expected.items())
    for login, theirs in (("rae_reviewer", [1]), ("abe_approver", [3])):
        assert numbers(export("person", person=login, as_of=NOW)["to_review"]) == theirs
        assert [x["their_turn"] for x in people["reviewers"] if x["login"] == login] == [1]


class TestApproval:
    def test_someone_who_can_approve_is_suggested_if_no_assignee_can(self, project):
        elsewhere = pull(2, OPENED, review("2021-06-20", "abe_approver"), **FILES)
        project.load(*OWNERS, pull(1, OPENED, *LGTM, **FILES), elsewhere)
        assert row()["reason"].endswith("no assignee can approve. Try abe_approver")
        assert (row()["waiting_on"], row()["command"]) == ([], "/assign @abe_approver")

    def test_an_author_approves_their_own_part(self, project):
        files = {"files": ["pkg/a.go", "go.mod"], "changed_files": 2}
        project.load(*OWNERS, pull(1, OPENED, *LGTM, author="abe_approver", **files))
        assert row()["command"] == "/assign @roo_root"

    def test_someone_who_has_approved_is_no_longer_waited_for(self, project):
        notice = comment("2021-06-07", "k8s-ci-robot", "[APPROVALNOTIFIER]\n- **[pkg/OWNERS](u)**")
        said = comment("2021-06-06", "abe_approver", "/approve"), assigned(OPENED, "abe_approver")
        project.load(*OWNERS, pull(1, OPENED, *LGTM, *said, notice, **FILES))
        assert (row()["waiting_on"], row()["command"]) == ([], "/assign @roo_root")

    def test_with_no_owners_nobody_is_asked_to_approve(self, project):
        project.load(pull(1, OPENED, *LGTM, **FILES))
        assert (row()["turn"], row()["command"]) == ("Any approver", None)
        assert "unknown" in row()["reason"]

    def test_no_parent_owners_stops_only_once_someone_is_found(self, project):
        alone = "options: {no_parent_owners: true}\nreviewers: [rae_reviewer]"
        project.load(OWNERS[0], repo_file("pkg/OWNERS", alone), pull(1, OPENED, *LGTM, **FILES))
        assert row()["command"] == "/assign @roo_root"


@pytest.mark.parametrize(
    ("tide", "failing", "who", "reason"),
    [
        (
            "In merge pool.",
            ["lint"],
            "Prow",
            "Waits in the merge queue; only optional jobs fail: lint",
        ),
        (
            "Not mergeable. Jobs e2e, unit have not succeeded.",
            ["lint", "unit"],
            AUTHOR,
            "Failing: unit",
        ),
        (
            "Not mergeable. Job unit has not succeeded.",
            ["lint"],
            "Prow",
            "Waits for unit to finish",
        ),
        (
            "Not mergeable. Job e2e has not succeeded.",
            ["lint"],
            "Prow",
            "Waits for e2e to finish; lint failed, and may be optional",
        ),
        ("Not mergeable. Retesting: e2e", [], "Prow", "Tide is running the tests again"),
        ("Not mergeable. PR has a merge conflict.", [], AUTHOR, "Has a merge conflict"),
        (
            "Not mergeable. Must be in milestone v1.22.",
            ["unit"],
            "A milestone maintainer",
            "Code freeze: waits for the milestone or the thaw",
        ),
        (
            "Not mergeable. Merging is blocked by issue 9.",
            [],
            "A maintainer",
            "Tide says: Merging is blocked by issue 9",
        ),
    ],
)
def test_tide_says_what_an_approved_pull_request_lacks(project, tide, failing, who, reason):
    checks = {"checks": "failure" if failing else "success", "failing_jobs": failing, "tide": tide}
    project.load(pull(1, OPENED, labeled("2021-06-10", "kind/bug"), labels=READY, **checks))
    assert (row()["turn"], row()["reason"]) == (who, reason)
    assert row(as_of="2021-06-05")["reason"] == "Waits to merge; check state unknown"


def test_blocked_paths_wait_on_the_author(project):
    project.load(pull(1, OPENED, labels=["sig/node", "do-not-merge/blocked-paths"]))
    assert turn()[:2] == ("waiting_on_author", AUTHOR)


def test_an_answered_question_goes_back_to_whoever_asked_until_they_ask_again(project):
    project.load(
        issue(
            1,
            OPENED,
            comment("2021-06-02", "tia_triager", "/triage needs-information"),
            labeled("2021-06-02", "triage/needs-information"),
            comment("2021-06-03", "bo_bystander"),
            comment("2021-06-04", AUTHOR),
            comment("2021-06-08", "tia_triager"),
        )
    )
    assert [turn(as_of=day) for day in ("2021-06-03", "2021-06-05", NOW)] == [
        ("needs_information", AUTHOR, "06-02"),
        ("triage", "tia_triager", "06-04"),
        ("needs_information", AUTHOR, "06-08"),
    ]
    assert row(as_of="2021-06-05")["command"] == "/remove-triage needs-information"


def test_an_issue_that_another_sig_accepted_is_new_to_us_until_we_triage_it(project):
    accepted = ["sig/network", "triage/accepted", "priority/backlog"]
    ours, confirmed = (
        labeled("2021-06-10", "sig/node"),
        comment("2021-06-20", "tia", "/triage accepted"),
    )
    at_once = comment("2021-06-10", "tia", "/sig node\n/triage accepted")
    project.load(
        issue(1, OPENED, ours, confirmed, labels=accepted),
        issue(2, OPENED, at_once, ours, labels=accepted),
        issue(3, OPENED, labels=[*accepted, "sig/node"]),
    )
    assert [row(n, "2021-06-15")["new_to_sig"] for n in (1, 2, 3)] == [True, False, False]
    assert row(1, "2021-06-15")["reason"].startswith("New to us")
    assert not row(1, "2021-06-15", "network")["new_to_sig"]
    assert not row(1)["new_to_sig"]


@pytest.mark.parametrize(
    ("lane", "later", "holds"),
    [
        ("waiting_on_author", comment("2021-06-20", "bo_bystander", "+1"), True),
        (
            "waiting_on_author",
            event("2021-06-20", "cross_referenced", AUTHOR, source="a/b#1"),
            True,
        ),
        ("waiting_on_author", labeled("2021-06-20", "lifecycle/stale"), True),
        ("waiting_on_author", comment("2021-06-20", AUTHOR), False),
        ("waiting_on_author", labeled("2021-06-20", "lgtm"), False),
        ("triage", comment("2021-06-20", AUTHOR, "Ping"), True),
        ("triage", comment("2021-06-20", "abe_approver"), False),
        ("triage", event("2021-06-20", "committed", AUTHOR), False),
    ],
)
def test_a_move_lasts_until_it_is_acted_on(project, lane, later, holds):
    project.load(pull(1, OPENED, assigned(OPENED, "abe_approver"), later))
    enter("2021-06-10", Move(repo=CODE, number=1, lane=lane))
    assert (row()["reason"] == "Moved here by cleo_chair") is holds


class TestSuggestions:
    @pytest.fixture(autouse=True)
    def _history(self, project):
        def reviewed(number, login, path):
            story = review("2021-06-10", login), event("2021-06-11", "merged")
            return pull(number, OPENED, *story, files=[path])

        project.load(
            *OWNERS,
            *(reviewed(n, "ron_reviewer", "pkg/near/a.go") for n in range(101, 106)),
            reviewed(106, "rae_reviewer", "pkg/far/a.go"),
            reviewed(107, "abe_approver", "pkg/far/a.go"),
            *(reviewed(n, "helper[bot]", "pkg/near/a.go") for n in range(108, 120)),
        )

    def commands(self, **options):
        rows = export("reviewers", as_of=NOW, **options)["need_a_reviewer"]
        return {x["number"]: x["command"] for x in rows}

    def test_one_that_is_being_reviewed_needs_nobody_and_another_gets_who_knows_its_files(
        self, project
    ):
        near = {"files": ["pkg/near/b.go"]}
        project.load(pull(1, OPENED, REVIEW, REPLY, **near), pull(2, OPENED, **near))
        assert self.commands() == {2: "/assign @ron_reviewer"}

    def test_nobody_gets_over_half_and_a_share_has_the_same_suggestions(self, project):
        project.load(*(pull(n, OPENED, files=["pkg/near/b.go"]) for n in range(1, 11)))
        whole = self.commands()
        assert list(whole.values()).count("/assign @ron_reviewer") == 5
        assert self.commands(q="number:*..4") | self.commands(q="number:5..*") == whole


ASSIGNEE = assigned(OPENED, "abe_approver")


@pytest.mark.parametrize(
    "events",
    [
        [event("2021-06-03", "unassigned", "abe_approver", user="rae_reviewer"), REPLY],
        [REPLY, comment("2021-06-05", "rae_reviewer", "/uncc")],
        [comment("2021-06-04", AUTHOR, "/uncc @Rae_Reviewer")],
    ],
)
def test_a_reviewer_who_stepped_back_has_no_turn_and_is_not_offered(project, events):
    project.load(pull(1, OPENED, ASSIGNEE, REVIEW, *events), pull(2, OPENED, REVIEW, *events))
    assert (row(1)["turn"], row(2)["turn"]) == ("abe_approver", "Any reviewer")
    assert "rae_reviewer" not in str(
        [x["command"] for queue in export("queues", as_of=NOW)["queues"] for x in queue["rows"]]
    )


def test_the_turn_of_a_reviewer_who_has_left_goes_back_to_the_assignee(project):
    project.load(pull(1, OPENED, ASSIGNEE, REVIEW, REPLY, comment("2021-08-25", "abe_approver")))
    found = row(as_of="2021-08-26")
    assert found["turn"] == "abe_approver"
    assert found["reason"].endswith("rae_reviewer inactive for 60 d")
    queues = {x["key"]: x["rows"] for x in export("queues", as_of="2021-08-26")["queues"]}
    assert not queues["reviewed-unassigned"]


def test_routing_an_answered_question_does_not_ask_it_again(project):
    asked = (
        comment("2021-06-02", "tia_triager", "/triage needs-information"),
        labeled("2021-06-02", "triage/needs-information"),
        comment("2021-06-03", AUTHOR),
    )
    project.load(issue(1, OPENED, *asked, comment("2021-06-04", "tia_triager", "/cc @rae")))
    assert row()["lane"] == "triage"


def test_a_move_outlasts_a_bystanders_reply_in_a_thread(project):
    hold = labeled("2021-06-02", "do-not-merge/hold")
    project.load(pull(1, OPENED, ASSIGNEE, hold, review("2021-06-06", "bo_bystander")))
    enter("2021-06-04", Move(repo=CODE, number=1, lane="waiting_on_reviewer"))
    assert row()["lane"] == "waiting_on_reviewer"
