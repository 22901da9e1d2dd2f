"""Which pull requests, and which SIGs, a KEP belongs to."""

import pytest

from sigtrack.domain.entries import LinkCorrection
from tests.feature import BEFORE_CODE_FREEZE as JULY
from tests.feature import board_row, code_pull, kep_files, kep_pull, tracking_issue
from tests.invented import CODE, ENHANCEMENTS, event
from tests.project import enter, export, numbers, sync_git


@pytest.fixture(autouse=True)
def _kep(project):
    gates = "participating-sigs: [sig-apps]\nfeature-gates:\n- name: FirstFeature\n"
    project.enhancements.commit("2021-05-05", kep_files(extra=gates))
    sync_git()


def linked(as_of=JULY):
    return {
        pull["number"]: [fact["text"] for fact in pull["evidence"]]
        for pull in board_row(as_of)["pull_requests"]
    }


def test_each_link_gives_its_evidence_strongest_first(project):
    project.load(
        tracking_issue(code=[1]),
        code_pull(1, title="[KEP-100] First"),
        code_pull(2, body="See kubernetes/enhancements#100"),
        code_pull(3, body=f"https://github.com/{ENHANCEMENTS}/pull/100 <!-- kep.k8s.io/100 -->"),
        code_pull(4, title="Cherry-pick KEP-100", base="release-1.21"),
        kep_pull(500),
    )
    assert linked() == {
        500: ["Changes the KEP's files"],
        1: ["Listed in the tracking issue", "Its title names the KEP"],
        2: ["Its description cites the KEP"],
    }


def test_a_link_does_not_show_before_its_time(project):
    renamed = event("2021-06-20", "renamed", **{"from": "First", "to": "KEP-100: First"})
    project.load(
        tracking_issue(code=[1]), code_pull(1, created="2021-06-25"), code_pull(2, renamed)
    )
    assert [sorted(linked(day)) for day in ("2021-06-10", "2021-06-21", JULY)] == [[], [2], [1, 2]]


def test_an_earlier_releases_work_is_not_this_ones(project):
    old = code_pull(1, event("2021-03-01", "merged"), created="2021-02-01")
    project.load(tracking_issue(code=[1]), old)
    assert (linked(), board_row(JULY)["status"]) == ({}, "at_risk")


def test_a_link_can_be_added_and_taken_away(project):
    project.load(tracking_issue(code=[1]), code_pull(1), code_pull(2))
    for number, is_linked in ((1, False), (2, True)):
        said = LinkCorrection(kep=100, release="1.22", repo=CODE, number=number, linked=is_linked)
        enter("2021-06-20", said)
    assert (list(linked("2021-06-19")), linked()) == ([1], {2: ["Linked by cleo_chair"]})


def test_features_with_no_kep_are_listed_and_a_gate_only_suggests_one(project):
    feature = {"labels": ["kind/feature"]}
    project.load(
        code_pull(1, title="KEP-100", **feature),
        code_pull(2, title="Use FirstFeature", **feature),
        code_pull(3, **feature),
        code_pull(4),
    )
    rows = export("keps", as_of=JULY)["features_without_kep"]
    assert [(row["number"], row["suggested_kep"]) for row in rows] == [(2, 100), (3, None)]
    assert list(linked()) == [1]


@pytest.mark.parametrize("sig", ["apps", "storage"])
def test_a_sig_that_any_source_names_sees_the_kep_set_apart(project, configure, sig):
    configure(sigs="node,apps")
    project.load(tracking_issue(labels=["sig/storage"]))
    report = export("keps", sig, as_of=JULY)
    assert (report["keps"], numbers(report["participating"])) == ([], [100])
    [fact] = report["participating"][0]["disagreements"]
    assert fact["text"] == "SIG node owns it, but its tracking issue is labelled sig/storage"
