"""A KEP's next step names whom its pull request's own row names."""

import pytest

from tests.feature import BEFORE_CODE_FREEZE as JULY
from tests.feature import board_row, code_pull, kep_files, tracking_issue
from tests.invented import AUTHOR, assigned, comment, labeled, repo_file, review
from tests.project import export, sync_git

OWNERS = (
    repo_file("OWNERS_ALIASES", "aliases: {api-approvers: [ada], sig-node-api-approvers: [nod]}"),
    repo_file("pkg/OWNERS", "approvers: [abe]\nreviewers: [rae, ron]"),
    repo_file("test/OWNERS", "approvers: [tess]"),
    repo_file("pkg/apis/OWNERS", "options: {no_parent_owners: true}\napprovers: [api-approvers]"),
    repo_file("cri/OWNERS", "approvers: [sig-node-api-approvers]"),
)
ABE_APPROVES = assigned("2021-06-02", "abe"), comment("2021-06-03", "abe", "/approve")
ANSWERED = assigned("2021-06-02", "rae"), review("2021-06-03", "ron"), comment("2021-06-04", AUTHOR)
READY = ["lgtm", "approved"]


@pytest.fixture(autouse=True)
def _accepted(project):
    project.enhancements.commit("2021-05-05", kep_files())
    sync_git()
    project.load(*OWNERS, tracking_issue(code=[1]))


@pytest.mark.parametrize(
    ("pull", "turn", "step"),
    [
        (
            code_pull(1, *ABE_APPROVES, labels=["lgtm"]),
            "Any approver",
            "an approver to approve #1 (ask tess)",
        ),
        (
            code_pull(1, *ABE_APPROVES, assigned("2021-06-04", "tess"), labels=["lgtm"]),
            "tess",
            "tess to approve #1",
        ),
        (code_pull(1, *ANSWERED), "ron", "ron to review #1"),
        (code_pull(1, labels=["needs-ok-to-test"]), "A triager", "a triager to triage #1"),
        (code_pull(1, title="[WIP] First"), AUTHOR, f"{AUTHOR} to take #1 out of WIP"),
        (
            code_pull(1, labels=[*READY, "do-not-merge/docs"]),
            AUTHOR,
            f"{AUTHOR} to unblock #1 (labelled do-not-merge/docs)",
        ),
    ],
)
def test_a_kep_waits_for_whom_its_pull_request_waits_for(project, pull, turn, step):
    project.load(pull)
    [row] = export("triage", as_of=JULY)["pull_requests"]
    assert (row["turn"], board_row(JULY)["next_step"]) == (turn, f"Waiting for {step}.")


def test_an_api_approver_who_has_approved_is_no_longer_waited_for(project):
    events = (
        labeled("2021-06-02", "api-review"),
        assigned("2021-06-02", "nod"),
        comment("2021-06-03", "ada", "/approve"),
    )
    project.load(code_pull(1, *events, files=["pkg/apis/types.go", "cri/types.go"]))
    tasks = {check["name"]: check["task"] for check in board_row(JULY)["checks"]}
    assert tasks["api_review"]["who"] == "nod"
    assert [queue["login"] for queue in export("api-review", as_of=JULY)["queues"]] == ["nod"]
    assert export("person", person="ada", as_of=JULY)["api_reviews"] == []
