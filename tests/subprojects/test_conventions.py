"""How a subproject names its releases, merges its pull requests and writes its plans."""

import pytest

from sigtrack.domain.releases import Release
from sigtrack.domain.subprojects.plans import issues_cited, listed_items, release_planned_by
from sigtrack.domain.subprojects.refs import MAIN, Commit, GitRef, bases, merges, minor_tags
from tests.invented import at
from tests.subprojects.driver import DRIVER

URL = f"https://github.com/{DRIVER}"


def refs(tags="", branches=""):
    named = [(x, True) for x in tags.split()] + [(x, False) for x in branches.split()]
    return [GitRef(name, is_tag, name, at("2021-01-01")) for name, is_tag in named]


@pytest.mark.parametrize(
    ("text", "release"),
    [("0.17", "0.17"), ("V0.6", "0.6"), ("0.18.0", "0.18"), ("24.0", "24.0"), ("0.17.1", None)],
)
def test_a_release_may_begin_with_zero(text, release):
    assert Release.match(text) == (release and Release.parse(release))
    assert Release.match("0.0") is Release.match_kubernetes("0.17") is None


def test_only_a_plain_version_is_a_releases_tag():
    decoys = "v0.4.0-rc.1 v0.5.0-devel 0.2.0-devel test/v0.6.0 monthly-2026.01 v0.7.1 v0.8.0-beta.0"
    tags = minor_tags(refs(f"v0.10.0 v0.9.0 v0.9 1.0.0 {decoys}"))
    assert [tag.name for tag in tags.values()] == ["v0.9.0", "v0.10.0", "1.0.0"]


def test_each_ref_begins_after_its_own_last_tag_or_else_the_minor_before():
    branches = f"{MAIN} release-0.9 release/0.10.0 release-0.11 release-prep"
    found = bases(refs("v0.8.0 v0.9.0 v0.9.1 v0.9.10 v0.9.2 v0.10.0 v0.11.0-devel", branches))
    assert {ref.name: base and base.name for ref, base in found.items()} == {
        "v0.8.0": None,
        "v0.9.0": "v0.8.0",
        "v0.9.1": "v0.9.0",
        "v0.9.2": "v0.9.1",
        "v0.9.10": "v0.9.2",
        "v0.10.0": "v0.9.0",
        MAIN: "v0.10.0",
        "release-0.9": "v0.9.10",
        "release/0.10.0": "v0.10.0",
        "release-0.11": "v0.10.0",
    }


def test_a_pull_request_brings_in_a_branchs_others_but_not_a_forks():
    graph = {
        "tip": (["pick"], "Rebased in, with no number", ""),
        "pick": (["merge"], "Fix a leak (#880) (#905)", ""),
        "merge": (["old", "fork"], "Merge pull request #900 from ana/docs", "Add the docs"),
        "fork": (["inner"], "Merge pull request #6 from ana/typo", ""),
        "inner": (["old"], "Document the flag (#870)", ""),
    }
    commits = {x: Commit(x, tuple(up), at("2021-01-01"), *rest) for x, (up, *rest) in graph.items()}
    found = [(x.number, x.title, x.picked_from) for x in merges(commits, "tip", set())]
    assert found == [
        (870, "Document the flag", ()),
        (900, "Add the docs", ()),
        (905, "Fix a leak (#880)", (880,)),
    ]


@pytest.mark.parametrize(
    ("title", "release"),
    [
        ("☂️ Release 0.16 Plan", "0.16"),
        ("Requirements for v0.5", "0.5"),
        ("[Umbrella] ☂️ Requirements for release 0.1.0", "0.1"),
        ("Driver v1.2 roadmap", "1.2"),
        ("Release v0.16.0", None),
        ("Release v0.16.1 plan", None),
        ("Release v0.16.0-rc.1 plan", None),
        ("Plan for Go 1.24", None),
        ("Plan for 0.4 and 0.5", None),
    ],
)
def test_a_plans_title_says_nothing_else(title, release):
    assert release_planned_by(title, DRIVER) == (release and Release.parse(release))


def test_a_plan_lists_only_its_own_items_in_lists():
    body = f"""We aim for March, see #1.\r
<!-- - #2 -->
```[tasklist]
### Must have
- [x] Queue status #3
- [ ] [Metrics]({URL}/issues/4)
  * {URL.upper()}/pull/5/files
```
Note that #6 may need more time.

Nice to have:
1. {DRIVER}#7 needs other/repo#8 and [#9](https://github.com/other/repo/issues/9)
- ~~#10~~
| Feature | #11 |
#12
## Out of scope
- #13
"""
    must, nice = [(n, "Must have") for n in (3, 4, 5)], [(n, "Nice to have") for n in (7, 11, 12)]
    assert listed_items(body, DRIVER) == must + nice


def test_a_description_fixes_only_what_it_says_so_of():
    body = f"""<!-- Fixes #1 -->
Fixes #2, closes: {URL}/issues/3 and resolves [#4]({URL}/issues/4)
Part of #5. Partially fixes #6. Fixes other/repo#7. Fixes #
<details>Changes of a dependency: fixes #8</details>"""
    assert issues_cited(body, DRIVER) == {2: True, 3: True, 4: True, 5: False, 6: False}
