"""The retro of invented cycles with full timelines."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from sigtrack.catalog import build_report
from sigtrack.domain import entries
from sigtrack.exports.layouts.retro import retro_document
from sigtrack.exports.markdown import to_markdown
from tests.feature import code_pull, tracking_issue
from tests.gitrepo import kep_yaml, schedule_md
from tests.invented import (
    assigned,
    at,
    comment,
    demilestoned,
    event,
    labeled,
    pull,
    repo_file,
    review,
    unlabeled,
)
from tests.project import SCHEDULE_1_22, enter, export, sync_git

AFTER = "2021-09-01"
WIP = "do-not-merge/work-in-progress"
WIPE = demilestoned("2021-08-10", "v1.22")
API = {"files": ["pkg/apis/core/types.go", "test/e2e_node/a_test.go"]}
UNTESTED = {"files": ["pkg/kubelet/a.go"]}
ALIASES = repo_file("OWNERS_ALIASES", "aliases: {api-approvers: [ada_approver]}")


def taken_out(day, login):
    return comment(day, login, "/milestone clear"), demilestoned(day, "v1.22")


def landed(number, *reviewers, events=(), **fields):
    reviews = [review("2021-06-03", login) for login in reviewers]
    return code_pull(number, *events, *reviews, event("2021-06-15", "merged"), **fields)


pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture(autouse=True, scope="module")
def _keps(module_project):
    files = {f"keps/sig-node/{number}-k/kep.yaml": kep_yaml() for number in range(101, 106)}
    module_project.enhancements.commit("2021-05-05", files)
    sync_git()


@pytest.fixture
def troubled(project):
    late_api = labeled("2021-06-28", "api-review"), assigned("2021-07-02", "ada_approver")
    swept = taken_out("2021-07-10", "tess_team")
    project.load(
        ALIASES,
        tracking_issue(WIPE, number=101, code=[1]),
        landed(1, "bea_busy", "bob_busy"),
        tracking_issue(*swept, number=102, code=[2]),
        code_pull(2, *late_api, review("2021-07-03", "bea_busy"), **API),
        tracking_issue(*swept, number=103, code=[3]),
        code_pull(3, unlabeled("2021-07-06", WIP), review("2021-07-07", "bob_busy"), labels=[WIP]),
        tracking_issue(*swept, number=104, code=[4, 5]),
        code_pull(4, review("2021-06-03", "bea_busy"), **UNTESTED),
        code_pull(5, review("2021-06-03", "bob_busy"), **UNTESTED),
        tracking_issue(*taken_out("2021-05-16", "cleo_chair"), number=105),
    )
    enter(
        "2021-07-09",
        entries.ExceptionEntry(kep=103, release="1.22", freeze="code", status="rejected"),
    )


def retro(as_of=AFTER, release="1.22"):
    return export("retro", release=release, as_of=as_of)


def test_a_cycle_like_node_1_22_gives_the_lessons_that_the_sig_drew(troubled):
    assert {f["name"]: (f["went_well"], f["keps"]) for f in retro()["findings"]} == {
        "early_merges": (True, [101]),
        "tests_in_same_pr": (True, [101]),
        "api_review_asked_late": (False, [102]),
        "api_review_given_late": (False, [102]),
        "late_first_review": (False, [102]),
        "wip_until_last_week": (False, [103]),
        "exceptions_for_unready_work": (False, [103]),
        "split_features": (False, [104]),
        "few_reviewers": (False, [101, 102, 103, 104]),
    }


def test_a_healthy_cycle_has_nothing_that_could_be_better(project):
    early_api = labeled("2021-06-01", "api-review"), assigned("2021-06-02", "ada_approver")
    project.load(
        ALIASES,
        *(tracking_issue(WIPE, number=100 + n, code=[n]) for n in range(1, 6)),
        landed(1, "ada_approver", "rev_1", events=early_api, **API),
        *(landed(n, f"rev_{n}", f"rev_{n - 1}") for n in range(2, 6)),
    )
    assert [f["went_well"] for f in retro()["findings"]] == [True, True]


def test_no_finding_rests_on_a_missing_timeline(project):
    project.load(tracking_issue(WIPE, number=101, code=[1]), code_pull(1, **API) | {"events": []})
    assert (retro()["findings"], retro()["timelines"]) == ([], 0)


def test_the_funnel_narrows_and_says_who_took_each_kep_out(troubled):
    report = retro()
    assert [len(step["keps"]) for step in report["funnel"]] == [5, 4, 1, 1]
    exits = {row["number"]: row["exit"] for row in report["keps"]}
    assert exits[105] == {
        "at": "2021-05-16T12:00:00Z",
        "by": "sig",
        "login": "cleo_chair",
        "freeze": None,
    }
    assert exits[102]["freeze"] == "code_freeze"
    assert (exits[102]["by"], exits[101]) == ("release_team", None)
    assert report["exceptions"][0]["readiness"] == "#3 no lgtm"


def test_an_issue_that_kept_its_milestone_does_not_ship_code_that_never_merged(project):
    project.load(tracking_issue(WIPE, number=101, code=[1]), code_pull(1))
    assert retro()["keps"][0]["outcome"] == "unknown"


def test_a_kep_removed_after_docs_freeze_had_passed_code_freeze(project):
    row = "| Docs freeze | Lead | Tue 27 July 2021 |\n"
    project.release.commit("2021-04-02", {"releases/release-1.22/README.md": SCHEDULE_1_22 + row})
    removal = event("2021-07-29", "demilestoned", "rory_release", milestone="v1.22")
    project.load(tracking_issue(removal, number=101))
    sync_git()
    [kep] = [row for row in retro()["keps"] if row["number"] == 101]
    assert (kep["at_code_freeze"], kep["exit"]["by"]) == (True, "release_team")
    assert kep["exit"]["freeze"] == "docs_freeze"


def test_a_lead_can_correct_an_outcome(troubled):
    said = entries.OutcomeCorrection(kep=102, release="1.22", outcome="shipped", reason="It got in")
    enter("2021-09-05", said)
    assert [retro(day)["keps"][1]["outcome"] for day in (AFTER, "2021-09-06")] == [
        "missed",
        "shipped",
    ]


@pytest.mark.parametrize("kind", ["md", "csv", "html", "xlsx", "json"])
def test_every_format_carries_the_evidence_and_a_corrections_reason(troubled, client, kind):
    for kep, outcome in ((101, "missed"), (102, "shipped")):
        reason = f"Ask about {kep}"
        said = entries.OutcomeCorrection(kep=kep, release="1.22", outcome=outcome, reason=reason)
        enter("2021-08-20", said)
    data = client.get(f"/api/v1/sigs/node/retro?release=1.22&as_of={AFTER}&format={kind}").content
    if kind == "xlsx":
        with ZipFile(BytesIO(data)) as book:
            data = b"".join(map(book.read, book.namelist()))
    for words in ("Ask about 101", "Ask about 102", "The tracking issue left 1.22", "tess"):
        assert words.encode() in data


def test_an_open_action_item_comes_back_in_the_next_retro(project):
    schedule = schedule_md("2021-08-23", "2021-09-10", "2021-11-17", "2021-12-07", "1.23")
    project.release.commit("2021-08-15", {"releases/release-1.23/README.md": schedule})
    sync_git()
    first, _ = (
        enter("2021-08-10", entries.ActionItem(sig="node", release="1.22", text=text, owner="o_o"))
        for text in ("Done at once", "Still open")
    )
    enter("2021-08-12", entries.ActionDone(sig="node", action_id=first.id))
    assert [row["text"] for row in retro("2021-12-10", "1.23")["action_items"]] == ["Still open"]


def test_the_markdown_has_the_sigs_shape_and_text_stays_text(troubled):
    note = entries.RetroNote(sig="node", release="1.22", went_well=True, text="<b>|[x](y)\n# @all")
    enter("2021-08-10", note)
    report = build_report("retro", "node", {"release": "1.22"}, at(AFTER))
    text = to_markdown(retro_document(report)).decode()
    assert "1 of 5 shipped." in text
    assert "## Shipped\n\n| Number | Name | Stage | Assignee |" in text
    assert "## Missed" in text
    assert "- \\<b\\>\\|\\[x\\](y) # @\N{WORD JOINER}all · cleo_chair" in text


def test_trends_count_those_that_still_wait(project):
    project.enhancements.commit(
        "2021-05-06", {"keps/sig-node/7-k/kep.yaml": kep_yaml("1.18", "beta")}
    )
    sync_git()
    merged = [pull(n, "2021-06-01", event(f"2021-06-0{n + 1}", "merged")) for n in (1, 2, 3)]
    project.load(*merged, pull(4, "2021-06-01"), pull(5, "2021-06-01"))
    report = export("trends", as_of="2021-07-01T12:00:00Z")
    [row] = report["rows"]
    assert row["pace"]["to_merge"] == {
        "median": {"days": 3, "at_least": False},
        "p85": {"days": 30, "at_least": True},
    }
    assert (row["proposed"], [kep["number"] for kep in report["stuck_in_beta"]]) == (5, [7])
