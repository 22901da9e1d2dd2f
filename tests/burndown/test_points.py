"""Every point of a chart is the length of the list that it opens."""

import json
from urllib.parse import parse_qsl

import pytest

from sigtrack.domain.entries import LinkCorrection
from sigtrack.domain.releases import Release
from tests.feature import FOLDER, board_row, code_pull, kep_files, kep_pull, tracking_issue
from tests.gitrepo import kep_yaml
from tests.invented import CODE, demilestoned, event, issue, labeled, milestoned, pull, unlabeled
from tests.project import enter, export, sync_git

JOINS = milestoned("2021-04-28", "v1.22")


@pytest.fixture
def remaining(project, client):
    """Follow each point's link, and return what remained from 30 April to 6 May."""

    def follow(series):
        sync_git()
        query = {"release": "1.22", "as_of": "2021-05-06", "series": series}
        traces = client.get("/sig/node/burndown/", query).context["chart"]["data"]
        for trace in traces:
            for count, link in list(zip(trace["y"], trace["customdata"], strict=True))[-7:]:
                opened = client.get("/api/v1/sigs/node/burndown", dict(parse_qsl(link[1:])))
                assert len(opened.json()["rows"]) == abs(count), link
        return next(trace["y"] for trace in traces if trace["name"] == "Remaining")[-7:]

    return follow


def test_pull_requests_and_issues(project, remaining):
    project.load(
        pull(1, "2021-04-01", JOINS, event("2021-05-02", "merged")),
        pull(2, "2021-04-01", JOINS, demilestoned("2021-05-03", "v1.22")),
        issue(
            3, "2021-04-01", JOINS, event("2021-05-02", "closed"), event("2021-05-04", "reopened")
        ),
    )
    assert remaining("prs") == [2, 2, 1, 0, 0, 0, 0]
    assert remaining("issues") == [1, 1, 0, 0, 1, 1, 1]


@pytest.mark.slow
def test_a_kep_whose_issue_names_another_sig_is_ours_from_its_draft_on(project, remaining):
    project.enhancements.propose(7, "2021-05-02", {f"{FOLDER}/kep.yaml": kep_yaml()})
    project.enhancements.commit("2021-05-05", kep_files())
    project.load(
        tracking_issue(labels=["sig/storage"]),
        kep_pull(7, event("2021-05-05", "merged")),
        pull(1, "2021-04-01", JOINS),
    )
    assert remaining("keps") == [0, 0, 1, 1, 1, 1, 1]
    assert board_row("2021-05-02")["sig"] == "node"
    assert export("keps", release="1.22", as_of="2021-05-01")["keps"] == []


@pytest.mark.slow
def test_a_kep_that_is_dropped_and_tracked_again(project, remaining):
    dropped = labeled("2021-05-03", "tracked/no"), unlabeled("2021-05-05", "tracked/no")
    project.load(tracking_issue(*dropped), pull(1, "2021-04-01", JOINS))
    assert remaining("keps") == [0, 1, 1, 0, 0, 1, 1]


@pytest.mark.slow
def test_an_unlinked_pull_request_counts_until_it_was_unlinked(project, remaining):
    merged = code_pull(1, JOINS, event("2021-05-02", "merged"), created="2021-04-27")
    project.load(tracking_issue(code=[1, 2]), merged, code_pull(2, created="2021-04-27"))
    link = LinkCorrection(kep=100, release=Release(1, 22), repo=CODE, number=2, linked=False)
    enter("2021-05-04", link)
    assert remaining("keps") == [0, 1, 1, 1, 0, 0, 0]


@pytest.mark.slow
def test_a_release_note_links_its_pull_request_from_the_day_it_is_written(project, remaining):
    note = {
        "text": "Added a feature.",
        "pr_number": 1,
        "pr_url": f"https://github.com/{CODE}/pull/1",
        "documentation": [
            {"url": "https://github.com/kubernetes/enhancements/issues/100", "type": "KEP"}
        ],
    }
    path = "releases/release-1.22/release-notes/release-notes-draft.json"
    project.release.commit("2021-05-05", {path: json.dumps({"1": note})})
    merged = code_pull(1, JOINS, event("2021-05-02", "merged"), created="2021-04-27")
    project.load(tracking_issue(), merged)
    assert remaining("keps") == [0, 1, 1, 1, 1, 0, 0]
