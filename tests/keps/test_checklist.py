"""What a KEP needs by each deadline, and the status that follows."""

from dataclasses import replace

import pytest

from sigtrack.domain import entries
from sigtrack.domain.errors import InputError
from tests.feature import BEFORE_CODE_FREEZE as JULY
from tests.feature import BEFORE_ENHANCEMENTS_FREEZE as MAY
from tests.feature import (
    PRR_FILE,
    board_row,
    code_pull,
    kep_files,
    kep_pull,
    states,
    tracking_issue,
)
from tests.invented import WEBSITE, at, demilestoned, event, labeled
from tests.project import SCHEDULE_1_22, enter, export, save_entry, sync_git

READY = ("lgtm", "approved")
OF_THE_KEP = {"kep": 100, "release": "1.22"}


@pytest.fixture
def merge(project):
    def commit(files):
        project.enhancements.commit("2021-05-05", files)
        sync_git()

    return commit


@pytest.fixture
def accepted(merge):
    merge(kep_files())


def texts(facts):
    return [fact["text"] for fact in facts]


def test_a_complete_kep_is_tracked_for_enhancements_freeze(project, accepted):
    project.load(tracking_issue())
    row = board_row(MAY)
    assert (row["deadline"], row["status"]) == ("enhancements_freeze", "tracked")
    assert set(states(row).values()) == {"met"}
    assert all(check["evidence"] for check in row["checks"])


def test_from_git_alone_it_is_not_green(accepted):
    row = board_row(MAY)
    doubts = {name for name, state in states(row).items() if state != "met"}
    assert (row["status"], doubts) == ("unknown", {"opted_in", "no_open_pr"})


@pytest.mark.parametrize(
    ("files", "check"),
    [
        (kep_files(status="provisional"), "implementable"),
        (kep_files(release="1.21"), "latest_milestone"),
        (kep_files() | {PRR_FILE: "beta:\n  approver: pia_prr\n"}, "prr_approval"),
        (kep_files(unanswered=["Test Plan"]), "test_plan"),
        (kep_files(unanswered=["Graduation Criteria"]), "graduation_criteria"),
        (kep_files(unanswered=["Version Skew Strategy"]), "version_skew"),
        (kep_files(unanswered=["Feature Enablement and Rollback"]), "prr_questionnaire"),
        (kep_files("beta", unanswered=["Scalability"]), "prr_questionnaire"),
    ],
)
def test_each_omission_fails_its_own_check(project, merge, files, check):
    merge(files)
    project.load(tracking_issue(labels=["sig/node", "stage/alpha"]))
    row = board_row(MAY)
    assert [name for name, state in states(row).items() if state != "met"] == [check]
    assert (row["status"], row["next_step"].split(" to ")[0]) == (
        "at_risk",
        "Waiting for ana_author",
    )


def test_an_alpha_needs_only_the_first_part_of_the_questionnaire(merge):
    merge(kep_files(unanswered=["Scalability"]))
    assert states(board_row(MAY))["prr_questionnaire"] == "met"


class TestOnlyAnOpenPullRequest:
    @pytest.fixture(autouse=True)
    def _another_kep(self, project):
        project.enhancements.commit(
            "2021-01-01", {"keps/sig-apps/7-other/kep.yaml": "title: Other"}
        )

    def test_it_passes_prr_freeze_and_waits_for_review_at_enhancements_freeze(self, project):
        project.enhancements.propose(500, "2021-05-02", kep_files())
        project.load(tracking_issue(), kep_pull(500))
        sync_git()
        assert set(states(board_row(MAY, deadline="prr_freeze")).values()) == {"met"}
        row = board_row(MAY)
        assert (row["merged"], row["stage"], states(row)["implementable"]) == (
            False,
            "alpha",
            "unmet",
        )
        assert (row["status"], row["next_step"]) == (
            "waiting",
            "Waiting for a reviewer to review #500.",
        )

    def test_it_is_listed_even_with_no_tracking_issue(self, project):
        project.enhancements.propose(500, "2021-05-02", kep_files(unanswered=["Test Plan"]))
        project.load(kep_pull(500))
        sync_git()
        assert board_row(MAY)["next_step"] == "Waiting for ana_author to fill in “Test Plan”."

    def test_text_that_cannot_be_read_is_unknown(self, project):
        project.load(tracking_issue(), kep_pull(500))
        sync_git()
        assert states(board_row(MAY, deadline="prr"))["prr_questionnaire"] == "unknown"


@pytest.mark.parametrize(
    ("pull", "status", "step"),
    [
        (code_pull(1, labels=READY), "tracked", "Nothing is left to do for code freeze."),
        (code_pull(1, event("2021-06-20", "merged")), "tracked", "Nothing is left"),
        (
            code_pull(1, event("2021-07-02", "merged")),
            "waiting",
            "Waiting for a reviewer to review #1.",
        ),
        (code_pull(1, labels=["lgtm"]), "waiting", "Waiting for an approver to approve #1."),
        (code_pull(1, labels=[*READY, "do-not-merge/hold"]), "at_risk", "unblock #1 (on hold)"),
        (code_pull(1, labels=READY, title="[WIP] First"), "at_risk", "take #1 out of WIP"),
        (code_pull(1, event("2021-06-20", "closed")), "at_risk", "open the code pull request"),
        (
            code_pull(1, labels=[*READY, "do-not-merge/docs"]),
            "at_risk",
            "(labelled do-not-merge/docs)",
        ),
        (code_pull(2, labels=READY), "unknown", "#1 has not been fetched"),
    ],
)
def test_code_freeze_follows_the_listed_pull_request(project, accepted, pull, status, step):
    project.load(tracking_issue(code=[1]), pull)
    row = board_row(JULY)
    assert row["status"] == status
    assert step in row["next_step"]


def test_a_merged_pull_request_that_only_cites_the_kep_makes_nothing_green(project, accepted):
    project.load(
        tracking_issue(), code_pull(1, event("2021-06-20", "merged"), body="kep.k8s.io/100")
    )
    row = board_row(JULY)
    assert (row["status"], row["pull_requests"][0]["implements"]) == ("at_risk", False)


def test_code_that_the_issue_does_not_list_must_be_listed(project, accepted):
    project.load(tracking_issue(), code_pull(1, labels=READY, title="KEP-100: first"))
    assert states(board_row(JULY)) == {
        "gate_stage": "not_applicable",
        "api_review": "not_applicable",
        "code_ready": "met",
        "code_listed": "unmet",
    }


def test_a_split_untested_feature_that_is_still_wip_is_flagged(project, accepted):
    untested = {"files": ["pkg/kubelet/first.go"]}
    project.load(
        tracking_issue(code=[1, 2]),
        code_pull(1, labels=READY, **untested),
        code_pull(2, draft=True, **untested),
    )
    assert texts(board_row(JULY)["flags"]) == [
        "Partly ready: 1 of 2 code pull requests approved",
        "#2 is still WIP this late",
        "No e2e or integration test in #1, #2",
    ]
    assert texts(board_row("2021-06-05")["flags"]) == [
        "Partly ready: 1 of 2 code pull requests approved",
        "No e2e or integration test in #1, #2",
    ]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"base": "main"}, ["unmet", "unmet", "unmet"]),
        ({"draft": True}, ["met", "unmet", "unmet"]),
        ({}, ["met", "met", "unmet"]),
        ({"labels": READY}, ["met", "met", "met"]),
    ],
)
def test_the_three_docs_deadlines(project, accepted, fields, expected):
    project.load(
        tracking_issue(docs=[9]), code_pull(9, repo=WEBSITE, **{"base": "dev-1.22"} | fields)
    )
    deadlines = ("docs_placeholder", "docs_ready_for_review", "docs_freeze")
    assert [board_row(JULY, deadline=d)["checks"][0]["state"] for d in deadlines] == expected


@pytest.mark.parametrize(("stage", "status"), [("alpha", "tracked"), ("beta", "waiting")])
def test_by_the_soft_freeze_a_beta_must_have_merged(project, merge, stage, status):
    merge(kep_files(stage))
    project.load(tracking_issue(), code_pull(1, title="KEP-100: first"))
    enter("2021-05-20", entries.SoftFreeze(sig="node", release="1.22", day="2021-06-24"))
    row = board_row("2021-06-10")
    assert (row["deadline"], row["status"]) == ("soft_freeze", status)
    assert board_row("2021-05-19")["deadline"] == "code_freeze"


def test_a_granted_exception_moves_the_deadline(project, accepted):
    project.load(tracking_issue(code=[1]), code_pull(1, labels=["lgtm"]))
    granted = {"freeze": "code", "status": "approved", "until": "2021-07-14"}
    enter("2021-07-11", entries.ExceptionEntry(**OF_THE_KEP, **granted))
    days = ("2021-07-10", "2021-07-12", "2021-07-15T12:00:00Z", "2021-07-15T12:00:01Z")
    assert [board_row(day)["status"] for day in days] == [
        "at_risk",
        "waiting",
        "waiting",
        "at_risk",
    ]


def test_a_removed_kep_has_moved(project, accepted):
    project.load(tracking_issue(demilestoned("2021-06-20", "v1.22")))
    assert [board_row(day)["status"] for day in ("2021-06-19", JULY)] == ["at_risk", "moved"]


def test_an_override_holds_from_its_date_until_it_is_retracted(project, accepted):
    project.load(tracking_issue())
    said = entries.StatusOverride(**OF_THE_KEP, status="tracked", reason="Out of tree")
    save_entry(replace(enter("2021-06-10", said), retracted_at=at("2021-06-20"), retracted_by="x"))
    rows = [board_row(day) for day in ("2021-06-09", "2021-06-15", "2021-06-21")]
    assert [row["status"] for row in rows] == ["at_risk", "tracked", "at_risk"]
    assert (rows[1]["next_step"], rows[1]["overridden_by"]) == ("Out of tree", "cleo_chair")


def test_the_board_filters_by_stage_status_and_person(project, accepted):
    project.load(tracking_issue())
    enter("2021-05-06", entries.Wrangler(**OF_THE_KEP, login="wren_wrangler"))

    def count(**options):
        return len(export("keps", as_of=MAY, **options)["keps"])

    assert [count(stage="Alpha"), count(status="tracked"), count(person="@Wren_Wrangler")] == [
        1
    ] * 3
    assert [count(stage="beta"), count(status="at risk"), count(person="no_body")] == [0] * 3
    with pytest.raises(InputError, match="Choose from prr_freeze"):
        count(deadline="lunch")


def test_after_code_freeze_finished_docs_do_not_hide_unfinished_code(project, accepted):
    docs = code_pull(9, repo=WEBSITE, base="dev-1.22", labels=READY)
    project.load(tracking_issue(code=[1], docs=[9]), code_pull(1, labels=READY), docs)
    row = "| Docs Freeze | Lead | 27 July 2021 |\n"
    project.release.commit(
        "2021-04-02",
        {"releases/release-1.22/README.md": SCHEDULE_1_22 + row},
    )
    sync_git()
    row = board_row("2021-07-12")
    assert (row["deadline"], row["status"]) == ("docs_freeze", "at_risk")
    assert row["next_step"].startswith("Waiting for a milestone maintainer to put #1 in v1.22")


def test_what_enhancements_freeze_lacked_is_not_forgotten(project, merge):
    merge(kep_files(unanswered=["Test Plan"]) | {PRR_FILE: "beta: {approver: pia_prr}"})
    project.load(
        tracking_issue(code=[1, 2]),
        code_pull(1, labels=READY),
        code_pull(2, event("2021-06-09", "closed")),
    )
    row = board_row(JULY)
    assert row["status"] == "at_risk"
    assert texts(row["flags"]) == [
        "“Test Plan” holds only the template’s words or a placeholder",
        "#2 is listed, but was closed unmerged",
    ]


def test_a_docs_pull_request_that_only_cites_the_kep_passes_nothing(project, accepted):
    docs = code_pull(9, repo=WEBSITE, base="dev-1.22", labels=READY, body="kep.k8s.io/100")
    project.load(tracking_issue(), docs)
    assert states(board_row(JULY, deadline="docs")) == {"docs_ready": "unmet"}


def test_without_the_tracking_issue_missing_code_is_unknown(project, accepted):
    project.load(code_pull(1))
    assert board_row(JULY)["status"] == "unknown"


def test_a_new_tracked_no_label_takes_the_kep_out_but_an_old_one_does_not(project, accepted):
    project.load(tracking_issue(labels=["sig/node", "tracked/no"]))
    assert board_row(MAY)["status"] == "tracked"
    project.load(
        tracking_issue(labeled("2021-05-06", "tracked/no"), event("2021-05-07", "commented"))
    )
    assert board_row(MAY)["status"] == "moved"


def test_a_keps_json_says_what_each_entry_holds(accepted):
    enter("2021-05-06", entries.Note(**OF_THE_KEP, text="Asked for a review"))
    [entry] = export("kep", kep=100, as_of=MAY)["entries"]
    assert entry["content"] == {**OF_THE_KEP, "kind": "note", "text": "Asked for a review"}
