"""Which tests an issue names, as people write them."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from sigtrack.domain.ci.issues import IssueSubject, mentions_of
from sigtrack.domain.ci.jobs import FailingRow
from sigtrack.domain.ci.names import Fit, PhraseIndex, name_of
from sigtrack.domain.rules import Labels

PROBES = "[sig-node] Lantern probes should restart a container that stops [Conformance]"
MOUNTS = "[sig-storage] Mounts [Driver: granite] [Testpattern: Dynamic PV (ext4)] should keep data"
WATCHER = "[sig-node] LanternWatcher [Feature:LanternWatcher] when the log rotates should report"
GO = "k8s.io/orbit/test/integration/pools.TestWarmPool/one_spare"
PACKAGE = "k8s.io/orbit/test/integration/pools.pools"
SURE, PERHAPS, NONE = "sure", "perhaps", None


def said(title="Red", tests=None, body=""):
    body += f"### Which tests are failing?\n\n{tests}\n\n### Since when?\n" if tests else ""
    issue = SimpleNamespace(title=title, body=body, labels=["kind/flake"])
    return mentions_of(issue, Labels())


def verdict(mentions, test):
    row = FailingRow(f"Orbit e2e suite.[It] {test}" if "[" in test else test, datetime.now(UTC))
    index = PhraseIndex((phrase, None) for phrase in mentions.tests)
    best = max((fit for *_, fit in index.fitting(name_of(row.test))), default=None)
    return best and (SURE if best >= Fit.START else PERHAPS)


@pytest.mark.parametrize(
    ("answer", "test", "expected"),
    [
        (f"Kubernetes e2e suite.[It] {PROBES}", PROBES, SURE),
        (f"* `Kubernetes e2e suite: [It] {PROBES}`", PROBES, SURE),
        (f"1. [E2eNode Suite.[It] {PROBES}](https://prow.example/a(b))", PROBES, SURE),
        (f"```\n{PROBES} [sig-node, Conformance] 2m31s\n```", PROBES, SURE),
        (f"**{PROBES}**", PROBES, SURE),
        (PROBES.replace("[", "\\[").replace("]", "\\]"), PROBES, SURE),
        (f"{MOUNTS}, {PROBES}", PROBES, SURE),
        ("Lantern probes should restart a container that stops [Serial]", PROBES, SURE),
        ("[sig-node] Lantern probes", PROBES, SURE),
        ("[FAIL] [sig-node] Lantern probes [It] should restart a container", PROBES, SURE),
        ("[FAIL] [sig-node] Lantern probes [It] should do another thing", PROBES, NONE),
        ("[sig-node] Lantern probes\nshould do another thing", PROBES, NONE),
        (f"| 3 | {PROBES} | since May |", PROBES, SURE),
        (f"{PROBES} [Beta] expand_less 2m3s", PROBES, SURE),
        ("LanternWatcher", WATCHER, SURE),
        ("[sig-node] Lantern probes should restart a contai...", PROBES, SURE),
        ("LanternWatcher [Feature:LanternWatcher]", WATCHER, SURE),
        ("[sig-node] Lantern probes should restart a container that starts", PROBES, NONE),
        ("[sig-node] Lantern probes should restart a container that stops twice", PROBES, PERHAPS),
        ("should restart a container that stops", PROBES, PERHAPS),
        ("Lantern", PROBES, PERHAPS),
        (PROBES.replace("node", "windows"), PROBES, PERHAPS),
        (MOUNTS.replace("granite", "basalt"), MOUNTS, PERHAPS),
        (MOUNTS.replace("ext4", "xfs"), MOUNTS, PERHAPS),
        (MOUNTS.replace(": ", ":"), MOUNTS, SURE),
        ("[sig-storage] Mounts [Driver: granite]", MOUNTS, SURE),
        ("[sig-storage] Mounts [Driver: basalt]", MOUNTS, PERHAPS),
        ("[sig-net] Pings [IPv4] should work", "[sig-net] Pings [IPv6] should work", PERHAPS),
        ("TestWarmPool", GO, SURE),
        ("--- FAIL: TestWarmPool/one_spare (0.31s)", GO, SURE),
        ("k8s.io/orbit/test/integration: pools TestWarmPool", GO, SURE),
        ("`test/integration/pools: TestWarmPool`", GO, SURE),
        ("TestWarmPool/two_spares", GO, NONE),
        ("TestWarmPoolSize", GO, NONE),
        ("k8s.io/orbit/pkg/other.TestWarmPool", GO, PERHAPS),
        ("k8s.io/orbit/test/integration: pools", GO, SURE),
        ("k8s.io/orbit/test/integration: pools", PACKAGE, SURE),
        ("k8s.io/orbit/test/integration: pools\n\n- TestOther", PACKAGE, SURE),
        ("k8s.io/orbit/test/integration: pools\n\n- TestOther", GO, NONE),
        ("k8s.io/orbit/test/integration", PACKAGE, NONE),
    ],
)
def test_the_answer_to_which_tests(answer, test, expected):
    assert verdict(said(tests=answer), test) == expected


@pytest.mark.parametrize(
    ("title", "test", "expected"),
    [
        (f"[Flaky Test] {PROBES}", PROBES, SURE),
        (f"Failing test: {PROBES} is flaky on arm64", PROBES, SURE),
        (f'ci-orbit-serial: "{PROBES}" fails', PROBES, SURE),
        ("LanternWatcher [Feature:LanternWatcher] fails now and then", WATCHER, SURE),
        ("Lantern probes are broken", PROBES, PERHAPS),
        ("Lantern probes ignore their timeout", PROBES, NONE),
        ("Flaky TestWarmPool in CI", GO, SURE),
        ("TestGrid shows nothing", "pkg/a.TestGrid", NONE),
    ],
)
def test_a_title(title, test, expected):
    assert verdict(said(title), test) == expected


def test_a_links_filter_names_a_test():
    link = "https://triage.example/index.html?test=Lantern%20probes%20should%20restart"
    assert verdict(said(body=link), PROBES) == SURE


def test_a_go_test_in_the_title_is_that_of_the_package_in_the_body():
    assert (
        verdict(said("TestWarmPool flakes", "k8s.io/orbit/pkg/other.TestWarmPool"), GO) == PERHAPS
    )


def test_a_link_for_comparison_is_not_what_it_is_about():
    body = "### Testgrid link\nhttps://testgrid.k8s.io/a#red\n### More\nhttps://testgrid.k8s.io/a#green"
    assert said(body=body).links == ("a#red",)


def test_a_title_does_not_widen_what_the_body_names():
    other = "[sig-node] Lantern probes should restart a pod"
    assert verdict(said("[sig-node] Lantern probes should restart", other), PROBES) is NONE


@pytest.mark.parametrize(
    ("title", "answer", "subject"),
    [
        *(
            ("Red", x, IssueSubject.JOBS)
            for x in ("N/A", "_No response_", "All of them", "87 tests")
        ),
        ("[sig-node] ci-orbit-serial is failing", "ci-orbit-serial.Overall", IssueSubject.JOBS),
        *(
            ("Red", x, IssueSubject.UNCLEAR)
            for x in ("The ones on swap", "kubetest.Up", "See the title")
        ),
        ("Red", f"job.Overall\n### Reason\n[FAIL] {PROBES}", IssueSubject.TESTS),
        ("Flaky test for a single pod", None, IssueSubject.UNCLEAR),
        ("[Failing Test] The nodes do not start", None, IssueSubject.JOBS),
        ("Flaky: Queues when full Should wait", None, IssueSubject.TESTS),
        ("Red", PROBES, IssueSubject.TESTS),
        (PROBES, "See the title", IssueSubject.TESTS),
    ],
)
def test_whether_it_names_tests_at_all(title, answer, subject):
    assert said(title, answer).subject is subject


@pytest.mark.parametrize(
    "typed",
    ["{}", "[here]({}).", "({})", "{}&width=20", "<{}>", "{}, and so on"],
)
@pytest.mark.parametrize("tab", ["serial%20(arm64)", "e2e[ipv6]", "plain"])
def test_a_link_to_a_tab_is_read_whole(typed, tab):
    mentions = said(body=typed.format(f"https://testgrid.k8s.io/sig-node-orbit#{tab}"))
    assert mentions.links == (f"sig-node-orbit#{tab.replace('%20', ' ')}",)
