"""Failures, their issues, and the news of them."""

import pytest

from sigtrack.domain.entries import JobIssue
from sigtrack.notify import alerts
from sigtrack.reports.scope import resolve_scope
from tests.ci.conftest import BLOCKING, OURS, poll
from tests.faketestgrid import tab, table
from tests.invented import CODE, at, comment, event, issue
from tests.project import enter, export, polled

NOW = "2021-06-30T12:10"
EVICTS = "E2eNode Suite.[It] [sig-node] Eviction [Slow] should evict the largest pod first [Serial]"
FAILING = ("sig/node", "kind/failing-test")


def red(*tests, since="2021-06-20"):
    return tab(
        "FAILING", failing=[(name, since) for name in ("job.Overall", *tests)[bool(tests) :]]
    )


def report(sig="node"):
    return export("ci", sig, as_of=NOW)


def issues_by_tab():
    return {job["tab"]: [ref["number"] for ref in job["issues"]] for job in report()["jobs"]}


@pytest.mark.parametrize(
    ("title", "body", "is_matched"),
    [
        ("Red", f"https://testgrid.k8s.io/{OURS}#node-serial&width=20", True),
        ("Red", f"See [it](https://testgrid.k8s.io/{OURS}#node-serial).", True),
        ("Red", "https://testgrid.k8s.io/sig-other#node-serial", False),
        ("Red", f"https://testgrid.k8s.io/{OURS}#node-serial-2", False),
        ("Red", "### Which jobs are failing?\r\n\r\n- `ci-kubelet-serial`\r\n", True),
        (
            "Red",
            "### Which jobs are flaking?\nci-kubelet-serial-arm\n### More\nnode-serial is fine",
            False,
        ),
        (
            "Red",
            "**Which jobs are failing**: https://prow.k8s.io/job-history/gs/b/logs/ci-kubelet-serial",
            True,
        ),
        ("node-serial is broken", "", True),
        (
            "Red",
            "### Which tests are failing?\n[sig-node] Eviction should evict the largest pod first",
            True,
        ),
        ("[Flaky test] should evict the largest pod first", "", False),
        ("should evict the largest pod first", f"https://testgrid.k8s.io/{OURS}#node-serial", True),
        ("Everything is failing", f"See https://testgrid.k8s.io/{OURS}.", True),
        ("Eviction should evict the smallest pod first", "<!-- node-serial -->", False),
    ],
)
def test_an_issue_is_matched_by_link_job_or_test(grid, project, title, body, is_matched):
    grid.summaries[OURS]["node-serial"] = red(EVICTS)
    grid.tables["node-serial"] = table("ci-kubelet-serial", "2021-06-29", 12)
    project.load(issue(1, "2021-06-21", title=title, body=body, labels=FAILING))
    poll()
    is_wide = title.startswith("Everything")
    assert issues_by_tab() == {"node-green": [1] * is_wide, "node-serial": [1] * is_matched}


def test_what_nobody_is_on_comes_first_and_a_shared_test_is_one_row(grid, project):
    shared = EVICTS.replace("E2eNode Suite", "Kubernetes e2e suite")
    grid.summaries[OURS] |= {
        "a-1": red(EVICTS),
        "a-2": red(shared),
        "b-1": red(since="2021-01-01"),
        "c-1": red(),
    }
    grid.summaries[OURS]["b-1"]["tests"][0]["test_name"] = "b.Overall"
    link = f"https://testgrid.k8s.io/{OURS}#"
    project.load(
        issue(
            1,
            "2021-06-21",
            comment("2021-06-25", "wil_works"),
            title=EVICTS,
            assignees=["wil_works"],
        ),
        issue(2, "2021-06-21", body=f"{link}b-1"),
    )
    poll()
    polled("2021-01-01", NOW)
    assert [(len(x["jobs"]), x["attention"], x["is_new"]) for x in report()["failures"]] == [
        (1, "no_issue", True),
        (1, "no_owner", False),
        (2, "owned", True),
    ]


def test_a_blocking_failure_reaches_the_sig_that_its_test_names(grid):
    grid.summaries[BLOCKING]["gce-default"] = red("[sig-storage] Mounts go away", EVICTS)
    poll()
    [ours], [theirs] = (report(sig)["failures"] for sig in ("node", "storage"))
    assert (ours["blocks_release"], len(ours["tests"]), theirs["tests"]) == (
        True,
        1,
        ["[sig-storage] Mounts go away"],
    )
    for name in ("meeting", "weekly", "burndown"):
        assert export(name, as_of=NOW)["tests"]["failures"] == [ours]


def test_an_editor_corrects_a_match(grid, project):
    grid.summaries[OURS]["node-serial"] = red()
    project.load(issue(1, "2021-06-21", title="node-serial fails"), issue(2, "2021-06-21"))
    poll()
    for number in (1, 2):
        about = {"sig": "node", "dashboard": OURS, "tab": "node-serial", "repo": CODE}
        enter("2021-06-30", JobIssue(**about, number=number, linked=number == 2))
    assert issues_by_tab()["node-serial"] == [2]


def test_issues_that_the_jobs_have_overtaken(grid, project):
    poll("2021-06-15")
    grid.summaries[OURS]["node-serial"] = red(EVICTS)
    poll()
    project.load(
        issue(1, "2021-06-01", title="node-green fails"),
        issue(2, "2021-06-29", title="node-green fails"),
        issue(3, "2021-05-01", event("2021-05-09", "closed"), title=EVICTS, labels=FAILING),
    )
    found = [[row["number"] for row in report()[key]] for key in ("green_again", "failing_again")]
    assert (found, issues_by_tab()["node-serial"]) == ([[1], [3]], [])


@pytest.mark.slow
def test_a_blocking_job_is_news_when_it_turns_and_not_while_it_flaps(grid):
    told = []
    for hour, is_red in enumerate([False, True, True, False, True, False, *[True] * 8]):
        grid.summaries[BLOCKING]["gce-default"] = red(EVICTS) if is_red else tab()
        poll(moment := f"2021-06-30T{hour:02}:00")
        state = alerts.SigState(resolve_scope("node", {}, at(moment)))
        for rule in (alerts.blocking_jobs_red, alerts.blocking_jobs_recovered):
            new = [x.subject for x in rule(state) if x.subject not in [each[2] for each in told]]
            told += [(hour, rule.__name__.rpartition("_")[2], subject) for subject in new]
    assert [each[:2] for each in told] == [(1, "red"), (3, "recovered"), (12, "red")]


def test_no_issue_is_said_only_where_the_issues_have_been_read_up_to_then(grid, project):
    def said():
        return report()["issues_known"], report()["failures"][0]["attention"]

    grid.summaries[OURS]["node-serial"] = red(EVICTS)
    poll()
    project.load(issue(1, "2021-06-30T12:00", labels=(), repo="example-sigs/driver"))
    assert said() == (False, "unknown")
    project.load(issue(2, "2021-06-21"))
    assert said() == (False, "unknown")
    polled("2021-01-01", NOW)
    assert said() == (True, "no_issue")
