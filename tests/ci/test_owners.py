"""One failure has one owner, whichever SIG looks, and whatever is done about the others."""

import re
from collections import Counter
from html import unescape
from random import Random
from urllib.parse import parse_qs, urlsplit

import pytest

from sigtrack.domain.ci.jobs import FailingRow, JobState, Reading
from sigtrack.domain.entries import JobIssue
from sigtrack.notify import alerts
from sigtrack.reports.ci.drafts import draft_of
from sigtrack.reports.ci.report import ci_report
from sigtrack.reports.scope import resolve_scope
from sigtrack.store import ci
from sigtrack.sync import archives
from tests.invented import CODE, at, comment, issue
from tests.project import enter, export
from tests.shared_data import DATA, needs_real_data
from tests.web.people import sign_in

NODE, STORAGE, BLOCKING = "sig-node-orbit", "sig-storage-orbit", "sig-release-master-blocking"
RESTARTS = "[sig-node] Probes should restart"
TWICE = f"{RESTARTS} twice"
GRANITE, BASALT = (
    f"[sig-storage] Mounts [Driver: {x}] should keep data" for x in ("granite", "basalt")
)
UNTAGGED = "k8s.io/orbit/test/integration/pools.TestWarmPool"
SIGS = ("node", "storage", "release")
GRID = "https://testgrid.k8s.io"


def job(dashboard, tab, name, *tests, status="failing"):
    since = at("2021-06-20")
    ci.save_reading(
        Reading(dashboard, at("2021-06-01"), at("2021-07-01"), dashboard.rsplit("-", 1)[0])
    )
    rows = tuple(FailingRow(f"Suite.[It] {x}" if "[" in x else x, since) for x in tests)
    which = {"failing" if status == "failing" else "flaky": rows}
    ci.save_state(JobState(dashboard, tab, since, status, job=name, last_run_at=since, **which))


def taken(number, title="Red", body="", labels=("kind/failing-test",)):
    """Return an issue that someone is working on."""
    said = comment("2021-06-20T10:00", "fay_fixer")
    about = {"title": title, "body": body, "labels": labels, "assignees": ["fay_fixer"]}
    return issue(number, "2021-06-20T09:00", said, **about)


def owners(sig):
    """Return the issues on each failure, by job and test."""
    report = export("ci", sig)
    return {
        (link["job"], test): [each["number"] for each in row["issues"]]
        for row in (*report["failures"], *report["flaky"])
        for link in row["jobs"]
        for test in row["tests"] or [None]
    }


@pytest.fixture
def grid(chair, configure):
    configure(sigs="node,release")
    job(BLOCKING, "default", "ci-default", RESTARTS, GRANITE, UNTAGGED)
    job(NODE, "default-again", "ci-default", RESTARTS, GRANITE, UNTAGGED)
    job(BLOCKING, "build", "ci-build", status="passing")
    job(NODE, "build", "ci-runtime-build")
    job(NODE, "serial (arm64)", "ci-serial", TWICE, f"{RESTARTS} [Serial]")
    job(STORAGE, "csi", "ci-csi", BASALT)
    job(BLOCKING, "slow", "ci-slow", "[sig-storage] Snapshots should restore", status="flaky")
    return chair


def test_a_namesake_of_a_blocking_tab_blocks_nothing_and_alerts_nobody(grid):
    blocks = {x["job"]: x["blocks_release"] for x in export("ci")["jobs"]}
    assert blocks == {"ci-default": True, "ci-runtime-build": False, "ci-serial": False}
    state = alerts.SigState(resolve_scope("node", {}, grid.now))
    assert [each.tab for each, _ in state.blocking_jobs] == ["default"]


@pytest.mark.parametrize(
    ("body", "labels", "number_of_issues", "perhaps"),
    [
        (f"build\n{GRID}/{BLOCKING}#build", (), 0, 0),
        ("master-blocking\n- build", ("sig/node",), 0, 0),
        ("build", (), 0, 1),
        ("build", ("sig/node",), 1, 0),
        ("ci-runtime-build", (), 1, 0),
        (f"ci-other\n{GRID}/{NODE}", (), 0, 0),
    ],
)
def test_a_tabs_name_alone_does_not_say_which_job(
    grid, project, body, labels, number_of_issues, perhaps
):
    project.load(taken(7, "Red", f"### Which jobs are failing?\n{body}", labels))
    [row] = (x for x in export("ci")["failures"] if x["title"] == "build")
    assert (len(row["issues"]), len(row["perhaps"])) == (number_of_issues, perhaps)


def test_a_failure_or_flake_of_the_release_reaches_a_sig_by_its_tag_or_its_issue(grid, project):
    def of_the_release():
        return {test for (name, test) in owners("storage") if name != "ci-csi"}

    assert of_the_release() == {GRANITE, "[sig-storage] Snapshots should restore"}
    project.load(taken(7, "TestWarmPool fails", labels=["sig/storage"]))
    assert of_the_release() == {GRANITE, "[sig-storage] Snapshots should restore", UNTAGGED}


def test_the_release_teams_draft_names_the_sig_of_the_test(grid, project, client):
    project.load(issue(9, "2021-06-22"))
    links = re.findall(r'href="([^"]*issues/new[^"]*)"', client.get("/sig/release/ci/").text)
    bodies = [parse_qs(urlsplit(unescape(x)).query)["body"][0] for x in links]
    by_sig = {body.rpartition("/kind failing-test")[2].strip(): body for body in bodies}
    assert by_sig.keys() == {"/sig node", "/sig storage", ""}
    assert (GRANITE in by_sig["/sig storage"], RESTARTS in by_sig["/sig storage"]) == (True, False)


def test_a_draft_keeps_a_name_as_text_and_claims_nothing_unknown(grid):
    job(NODE, "odd", "ci-odd", "<b>@all</b>\n/close `x` now")
    report = ci_report(resolve_scope("node", {}, grid.now))
    drafts = {row.title: draft_of(row, "node").body for row in report.failures}
    assert "- `<b>@all</b> /close x now`" in drafts["odd"]
    [build] = [row for row in report.failures if row.title == "build"]
    assert (list(build.tests), build.fails_before_tests) == ([], False)
    assert "Unknown: TestGrid names no test." in drafts["build"].splitlines()
    assert "which tests fail is unknown" in grid.opens("/sig/node/ci/").text


@pytest.mark.parametrize(
    ("title", "tests", "label"),
    [("Red", "kubetest.Up", "kind/flake"), ("Cover user namespaces", "", "kind/feature")],
)
def test_an_issue_on_something_else_in_the_job_owns_no_test(grid, project, title, tests, label):
    body = f"{GRID}/{STORAGE}#csi\n### Which tests are failing?\n{tests}"
    project.load(taken(7, title, body, [label]))
    [row] = (x for x in export("ci", "storage")["failures"] if x["title"] == "csi")
    assert (row["issues"], [x["number"] for x in row["perhaps"]]) == ([], [7])


def test_a_draft_for_more_tests_than_fit_is_about_them_all(grid, project):
    job(NODE, "wide", "ci-wide", *(f"[sig-node] Case {n} should {'work ' * 20}" for n in range(80)))
    report = ci_report(resolve_scope("node", {}, grid.now))
    [draft] = (draft_of(row, "node") for row in report.failures if row.title == "wide")
    project.load(taken(7, draft.title, draft.body))
    assert Counter(name for (name, _), found in owners("node").items() if found) == {"ci-wide": 80}


def test_a_stored_link_to_a_whole_job_holds_for_what_its_sig_saw(grid, project):
    project.load(taken(7), taken(8))
    for number, dashboard, tab in [(7, BLOCKING, "default"), (8, NODE, "serial (arm64)")]:
        where = {"dashboard": dashboard, "tab": tab, "repo": CODE, "number": number}
        enter("2021-06-21", JobIssue(sig="node", **where, linked=True))
    seen = owners("release") | owners("node")
    assert {key[1]: found for key, found in seen.items() if found} == {
        RESTARTS: [7],
        TWICE: [8],
        f"{RESTARTS} [Serial]": [8],
    }
    assert owners("release")["ci-default", RESTARTS] == [7]


def test_an_editor_links_one_test_of_a_row_and_settles_a_perhaps(grid, project):
    project.load(taken(7), taken(8, f"[Flaky] {BASALT}"))
    [row] = (x for x in ci_report(resolve_scope("node", {}, grid.now)).failures if TWICE in x.tests)
    page = grid.opens("/sig/node/ci/")
    form = page.form("Link an issue", row.key)
    form.send(item="7", test=form.options["test"][-1])
    page.form("It is this issue").send()
    assert {key[1]: x for key, x in owners("node").items() if x} == {TWICE: [7], GRANITE: [8]}
    assert "have changed since" in form.send(item="7").text


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_linking_or_filing_for_one_failure_changes_no_other(grid, project, client, configure, seed):
    random = Random(seed)
    configure(editors="ed_itor")
    sign_in(client, "ed_itor")

    def everyones():
        views = [owners(sig) for sig in SIGS]
        merged = {key: found for view in views for key, found in view.items()}
        assert all(view.items() <= merged.items() for view in views)
        return merged

    for number in range(10, 16):
        sig, before = random.choice(SIGS), everyones()
        report = ci_report(resolve_scope(sig, {}, grid.now))
        row = random.choice([*report.failures, *report.flaky])
        if is_filed := random.random() < 0.5:
            draft = draft_of(row, sig)
            labels = [x.replace(" ", "/") for x in re.findall(r"^/(.*)", draft.body, re.MULTILINE)]
            project.load(taken(number, draft.title, draft.body, labels))
        else:
            project.load(taken(number))
            values = {"sig": sig, "failure": row.key, "item": number, "linked": True}
            assert client.post("/entries/add/job_issue/", values).status_code == 302
        changed = {key for key, found in everyones().items() if found != before[key]}
        meant = {(link.job, test) for link in row.jobs for test in row.tests or [None]}
        assert changed == meant, is_filed


@needs_real_data
@pytest.mark.parametrize(
    ("case", "attention", "issues", "blocks"),
    [
        ("ci-issue-about-another-test", "no_issue", [], False),
        ("ci-tags-differ", "no_issue", [], False),
        ("ci-start-of-test-name", "owned", [10], False),
        ("ci-untagged-blocker", "no_owner", [10], True),
    ],
)
def test_the_shared_cases(db, configure, case, attention, issues, blocks):
    archives.load(DATA.parent / "cases" / f"{case}.jsonl", at("2025-06-02"))
    [row] = export("ci", as_of="2025-06-01T12:00:00Z")["failures"]
    found = [each["number"] for each in row["issues"]]
    assert (row["attention"], found, row["blocks_release"]) == (attention, issues, blocks)
