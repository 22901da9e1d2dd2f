import pytest

from sigtrack.domain.items import Repos
from sigtrack.domain.keps.tracking_body import listed_pull_requests, remarks
from sigtrack.domain.releases import Release, on_every_kubelet

REPOS = Repos("kubernetes/kubernetes", "kubernetes/enhancements", "kubernetes/website")
PULL = "https://github.com/kubernetes/kubernetes/pull"


def listed(body):
    return [
        (str(each.ref).removeprefix("kubernetes/"), each.stage, each.release and str(each.release))
        for each in listed_pull_requests(body, REPOS)
    ]


@pytest.mark.parametrize(
    "code",
    [
        f" {PULL}/1 and {PULL}/2",
        f" {PULL}/1/files#r5, [#9]({PULL}/2)",
        f"\r\n    - [x] {PULL}/1\r\n    - [ ] Alpha API: {PULL}/2",
        f"\n  - {PULL}/1\n  - [ ] [the second half]({PULL}/2)",
        f"\n{PULL}/1\n{PULL}/2",
        " kubernetes/kubernetes#1, k/k#2",
        f" {PULL}/1,{PULL}/2",
        f" [a]({PULL}/1)<br>[b]({PULL}/2)",
        f" {PULL}/1\n  - [ ] E2E tests PR(s): {PULL}/2",
        f" {PULL}/1\n  - [ ] Remove feature gate: {PULL}/2",
        " #1 #2 https://example.com/page#3",
    ],
)
def test_each_way_of_listing_code_is_read(code):
    body = f"- [x] Beta\n  - [ ] Code (`k/k`) update PR(s):{code}"
    assert listed(body) == [("kubernetes#1", "beta", None), ("kubernetes#2", "beta", None)]


@pytest.mark.parametrize(
    "heading", ["- v1.22 Beta", "- [ ] Second beta - v1.22", "### Beta (1.22)"]
)
def test_a_stage_is_found_however_its_heading_is_put(heading):
    assert listed(f"{heading}\n  - kubelet: {PULL}/1") == [("kubernetes#1", "beta", "1.22")]


def test_stages_and_releases_come_from_the_headings():
    body = f"""
- Discussion Link: {PULL}/8
- Kubernetes Enhancement Proposal: https://github.com/kubernetes/enhancements/pull/3
- Enhancement target:
  - Stable release target (x.y): 1.40
- [x] **Alpha** - v1.34
  - [x] KEP (`k/enhancements`) update PR(s): #4
  - [x] Docs (`k/website`) update PR(s): k/website#5, https://github.com/example/blog/pull/6
- [ ] Alpha2
  - [ ] Code (`k/k`) update PR(s):
    - v1.35: {PULL}/7
<!--
- [ ] Beta - v1.xx
  - [ ] Code (`k/k`) update PR(s): {PULL}/9
-->
"""
    assert listed(body) == [
        ("enhancements#3", None, None),
        ("enhancements#4", "alpha", "1.34"),
        ("website#5", "alpha", "1.34"),
        ("kubernetes#7", "alpha", "1.35"),
    ]


@pytest.mark.parametrize(
    ("since", "control_plane"),
    [("1.24", "1.26"), ("1.25", "1.27"), ("1.26", "1.29"), ("1.27", "1.30")],
)
def test_a_feature_is_on_every_kubelet_once_the_last_without_it_is_unsupported(
    since, control_plane
):
    assert str(on_every_kubelet(Release.parse(since))) == control_plane


@pytest.mark.parametrize(
    ("body", "release"),
    [
        (
            f"<details>\n<summary><b>Beta</b></Summary>\n\n"
            f"* [ ] Flag\n    * kubelet ({PULL}/1)\n</details>\n{PULL}/2",
            None,
        ),
        (f"- Beta release target 1.27:\n  - Code: {PULL}/1\n- Discussion: {PULL}/2", "1.27"),
        (f"- [x] Beta(v1.33-1.34)\n  - Code: {PULL}/1", None),
        (f"- Beta\n  - Code: {PULL}/1\n\n_Keep this current._\n1. Notes\n   - See {PULL}/2", None),
        (f"Beta\n----\n- Code: {PULL}/1\n\n---\n  - See {PULL}/2", None),
    ],
)
def test_other_layouts_are_read_and_notes_below_them_are_not(body, release):
    assert listed(body) == [("kubernetes#1", "beta", release)]


@pytest.mark.parametrize(
    ("said", "needs_none"),
    [
        ("none", True),
        ("N/A", True),
        ("\n    - no docs changes needed", True),
        ("none yet", False),
        ("", False),
    ],
)
def test_a_docs_line_can_say_that_none_is_needed(said, needs_none):
    found = remarks(f"- [ ] Beta\n  - [x] Docs (`k/website`) update PR(s): {said}")
    assert any(remark.needs_no_docs for remark in found) is needs_none


@pytest.mark.parametrize(
    "body",
    [
        f"- [x] Beta 1.22\n  - Code:\n    - {PULL}/1\n    - ~~{PULL}/2~~ superseded",
        f"### 1.22 (beta 2)\n- Code:\n\n#### Tests\n- [ ] {PULL}/1\n### Notes\n{PULL}/2",
        f"| Stage | Release | Code |\n|---|---|---|\n| Beta 3 | 1.22 | {PULL}/1 |",
    ],
)
def test_struck_out_links_subheadings_and_tables(body):
    assert listed(body) == [("kubernetes#1", "beta", "1.22")]


def test_docs_that_are_still_to_come_are_needed():
    assert not list(remarks("**Beta**\n- Docs: N/A for alpha, TBD for beta"))
