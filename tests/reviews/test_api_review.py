"""The API review report."""

import pytest

from sigtrack import clock
from sigtrack.sync import archives
from tests.feature import board_row, code_pull, kep_files, kep_pull, tracking_issue
from tests.invented import assigned, comment, event, labeled, repo_file, review
from tests.project import export, sync_git
from tests.shared_data import DATA, needs_real_data

ALIASES = repo_file(
    "OWNERS_ALIASES",
    "aliases:\n  api-approvers: [Ada_Approver]\n  api-reviewers: [rae_reviewer]\n"
    "  sig-node-api-approvers: [nod_approver]\n  sig-node-approvers: [kub_approver]\n",
)
GUARDED = repo_file(
    "pkg/apis/OWNERS", "options: {no_parent_owners: true}\napprovers: [api-approvers]"
)
TYPES = ["pkg/apis/core/types.go"]
ASKED = labeled("2021-06-02", "api-review")


def rows(as_of="2021-07-01"):
    return export("api-review", as_of=as_of)["pull_requests"]


@needs_real_data
class TestOnTheRealOwners:
    @pytest.fixture(autouse=True)
    def _owners(self, project):
        archives.load(DATA / "github" / "kubernetes-owners.jsonl.gz", clock.now())
        project.load(ALIASES)

    def test_an_invented_replay_of_a_late_review_moves_on_the_right_days(self, project):
        story = [
            labeled("2021-06-28", "api-review"),
            assigned("2021-07-01", "rae_reviewer"),
            review("2021-07-06", "rae_reviewer", "changes_requested"),
            event("2021-07-08", "force_pushed", "ana_author"),
            comment("2021-07-12", "ada_approver", "Fine now.\n/approve"),
            event("2021-07-13", "committed", "ana_author"),
        ]
        files = ["staging/src/k8s.io/kubelet/pkg/apis/podresources/v1/api.go", "pkg/kubelet/k.go"]
        blocked = ["do-not-merge/work-in-progress", "do-not-merge/hold"]
        project.load(code_pull(1, *story, created="2021-06-16", files=files, labels=blocked))
        expected = {
            "06-15": None,
            "06-16": ("not_requested", 0),
            "06-27": ("not_requested", 11),
            "06-28": ("unassigned", 0),
            "07-01": ("in_review", 0),
            "07-06": ("changes_requested", 0),
            "07-08": ("in_review", 0),
            "07-12": ("approved", 0),
            "07-14": ("approved", 2),
        }
        for day, state in expected.items():
            assert next(((r["state"], r["days"]) for r in rows(f"2021-{day}")), None) == state
        [first] = rows("2021-06-16")
        assert (first["files"], first["command"]) == (files[:1], "/label api-review")

    @pytest.mark.parametrize(
        ("path", "is_flagged"),
        [
            ("api/go.mod", False),
            ("api/core/v1/types.go", True),
            ("kubelet/README.md", False),
            ("cri-api/pkg/apis/services.go", False),
            ("cri-api/pkg/apis/runtime/v1/api.proto", True),
        ],
    )
    def test_only_what_api_approvers_alone_can_approve_and_the_cri_count(
        self, project, path, is_flagged
    ):
        project.load(code_pull(1, files=[f"staging/src/k8s.io/{path}"]))
        assert bool(rows()) == is_flagged


@pytest.mark.parametrize(
    ("events", "state"),
    [
        ([assigned("2021-06-03", "rae_reviewer")], "not_requested"),
        ([ASKED, assigned("2021-06-03", "kub_approver")], "unassigned"),
        ([ASKED, event("2021-06-03", "review_requested", user="Rae_Reviewer")], "unassigned"),
        ([ASKED, event("2021-06-03", "review_requested", "bo", user="Rae_Reviewer")], "in_review"),
        ([ASKED, comment("2021-06-03", "ana_author", "/cc @bo @Rae_Reviewer")], "in_review"),
        ([ASKED, comment("2021-06-03", "rae_reviewer", "/cc\n/uncc")], "unassigned"),
        ([ASKED, review("2021-06-03", "rae_reviewer", "approved")], "in_review"),
        ([ASKED, review("2021-06-03", "kub_approver", "changes_requested")], "unassigned"),
        ([ASKED, comment("2021-06-03", "kub_approver", "/approve")], "unassigned"),
        ([ASKED, comment("2021-06-03", "nod_approver", "/approve")], "in_review"),
        ([ASKED, comment("2021-06-03", "ada_approver", "I will not /approve")], "unassigned"),
        ([review("2021-06-03", "ada_approver", "approved")], "approved"),
        (
            [
                ASKED,
                review("2021-06-03", "ada_approver", "approved"),
                comment("2021-06-04", "ada_approver", "/approve cancel"),
            ],
            "in_review",
        ),
    ],
)
def test_the_state_follows_what_api_reviewers_did(project, events, state):
    project.load(ALIASES, GUARDED, code_pull(1, *events, files=TYPES))
    assert [row["state"] for row in rows()] == [state]


def test_until_owners_are_known_paths_decide_and_the_report_says_so(project):
    project.load(
        code_pull(1, files=TYPES),
        code_pull(2, files=["staging/src/k8s.io/api/go.mod"]),
        code_pull(3, files=TYPES, base="release-1.21"),
        code_pull(4, files=[], labels=["kind/deprecation"]),
        code_pull(5, files=[]),
    )
    report = export("api-review", as_of="2021-07-01")
    assert [(r["number"], r["guessed"]) for r in report["pull_requests"]] == [(1, True), (4, False)]
    assert len(report["gaps"]) == 3


def test_a_cc_in_the_description_counts_and_an_approvers_own_change_is_approved(project):
    project.load(
        ALIASES,
        GUARDED,
        code_pull(1, ASKED, files=TYPES, body="/cc @rae_reviewer"),
        code_pull(2, ASKED, files=TYPES, body="<!--\n/cc @rae_reviewer\n-->"),
        code_pull(3, files=TYPES, author="ada_approver"),
    )
    assert [(row["number"], row["state"], row["command"]) for row in rows()] == [
        (2, "unassigned", "/assign @ada_approver"),
        (1, "in_review", "/assign @ada_approver"),
        (3, "approved", None),
    ]


def test_the_missing_group_and_every_cause_show_on_the_items_page_and_in_exports(project, client):
    nodes = repo_file("cfg/OWNERS", "approvers: [sig-node-api-approvers]")
    files = [*TYPES, *(f"cfg/file{index}.go" for index in range(60))]
    approval = comment("2021-06-03", "ada_approver", "/approve")
    project.load(ALIASES, GUARDED, nodes, code_pull(1, ASKED, approval, files=files))
    assert rows()[0]["missing_approvers"] == ["sig-node-api-approvers"]
    pages = ("/items/kubernetes/kubernetes/1/", "/sig/node/api-review/")
    for url in (*pages, "/api/v1/sigs/node/api-review?format=csv"):
        text = client.get(url).text
        assert all(x in text for x in ("In review", "sig-node-api-approvers", "cfg/file59.go"))


@pytest.mark.parametrize(
    ("path", "is_flagged"),
    [
        ("staging/src/k8s.io/kubectl/pkg/config/v1beta1/types.go", True),
        ("cmd/tool/apis/v2/tool_types.go", True),
        ("pkg/kubelet/types.go", False),
        ("vendor/example.org/api/v1/types.go", False),
    ],
)
def test_with_no_owners_known_a_versioned_types_file_is_a_guess(project, path, is_flagged):
    project.load(code_pull(1, files=[path]))
    assert [row["guessed"] for row in rows()] == [True] * is_flagged


def test_it_warns_six_weeks_before_code_freeze_and_alarms_at_three(project):
    sync_git()
    project.load(code_pull(1, files=TYPES, created="2021-05-01"))
    days = ("2021-05-27", "2021-05-28", "2021-06-18")
    assert [rows(day)[0]["urgency"] for day in days] == [None, "warning", "alarm"]


def test_it_is_a_check_on_the_kep_and_fills_the_reviewers_queue(project):
    project.enhancements.commit("2021-05-05", kep_files())
    sync_git()
    story = labeled("2021-06-20", "api-review"), assigned("2021-06-21", "rae_reviewer")
    project.load(ALIASES, GUARDED, tracking_issue(code=[1]), code_pull(1, *story, files=TYPES))
    assert (
        board_row("2021-06-10")["next_step"]
        == "Waiting for ana_author to ask for API review of #1."
    )
    [queue] = export("api-review", as_of="2021-07-01")["queues"]
    assert (queue["login"], queue["pull_requests"][0]["kep"]) == ("rae_reviewer", 100)
    assert export("person", person="Rae_Reviewer", as_of="2021-07-01")["api_reviews"]


def test_a_prr_approver_is_waited_for_until_the_kep_merges(project):
    project.enhancements.propose(500, "2021-05-02", kep_files())
    project.load(kep_pull(500, event("2021-05-12", "merged")), code_pull(1))
    sync_git()
    [request] = export("api-review", as_of="2021-05-10")["prr_queue"]
    assert (request["approver"], request["kep"]) == ("pria_prr", 100)
    assert export("api-review", as_of="2021-05-13")["prr_queue"] == []


def test_the_prr_queue_is_unknown_until_the_keps_pull_requests_are_read(project, client):
    heading = 'Production readiness reviews <span class="count">{}</span>'
    address = "/sig/node/api-review/?as_of=2021-06-05&list=prr"
    project.load(code_pull(1, ASKED))
    sync_git()
    assert heading.format("unknown") in " ".join(client.get(address).text.split())

    project.load(kep_pull(500, event("2021-05-12", "merged")))
    assert heading.format(0) in " ".join(client.get(address).text.split())
