from contextlib import suppress
from datetime import timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigtrack.domain.errors import InputError
from sigtrack.domain.filters import parse_filter
from sigtrack.domain.filters.qualifiers import QUALIFIERS
from sigtrack.domain.items import CheckState, ItemType, State
from sigtrack.domain.triage.lanes import Lane
from tests.invented import CODE, WEBSITE, at

NOW = at("2021-07-20")
DEFAULTS = {
    **dict.fromkeys(("author", "base", "closed_at", "milestone", "lane", "waiting_since")),
    "cherry_pick_to": None,
    "kep": None,
    "checks": None,
    "draft": False,
    "release_blocker": False,
    "repo": CODE,
    "type": ItemType.PR,
    "state": State.OPEN,
    "labels": (),
    "reviewers": (),
    "sigs": (),
    "assignees": (),
    "created_at": at("2021-07-01"),
    "last_activity": at("2021-07-10"),
}


def row(number, title, **fields):
    return SimpleNamespace(number=number, title=title, **DEFAULTS | fields)


ROWS = [
    row(
        1,
        "kubelet: don\u2019t leak cgroups",
        author="Ana_Author",
        labels=("sig/node", "kind/bug", "cncf-cla: no"),
        assignees=("bo_reviewer",),
        reviewers=("Cy_Reviewer",),
        sigs=("node",),
        milestone="v1.22",
        lane=Lane.WAITING_ON_AUTHOR,
        waiting_since=NOW - timedelta(days=14, hours=1),
        draft=True,
        kep=77,
        checks=CheckState.FAILURE,
    ),
    row(
        2,
        "Fix a leak",
        state=State.MERGED,
        closed_at=at("2021-07-09"),
        base="release-1.21",
        cherry_pick_to="release-1.21",
    ),
    row(3, "Tidy", state=State.CLOSED, closed_at=at("2021-07-10T00:00"), labels=("lgtm",)),
    row(
        12,
        "Flaky test",
        type=ItemType.ISSUE,
        repo=WEBSITE,
        author="tidy_app[bot]",
        created_at=at("2021-07-09T23:59:59"),
        lane=Lane.TRIAGE,
        waiting_since=NOW - timedelta(hours=2),
        release_blocker=True,
    ),
]
MEANINGS = {
    "LABEL:Kind/Bug": {1},
    "label:kind": set(),
    "label:kind/bug,lgtm": {1, 3},
    'label:"cncf-cla: no",lgtm': {1, 3},
    "label:\u201ccncf-cla:\xa0no\u201d\u200b": {1},
    "author:@ana_author": {1},
    "author:app/tidy_app": {12},
    "assignee:BO_reviewer": {1},
    "assignee:*": {1},
    "milestone:1.22": {1},
    "milestone:v1.2": set(),
    "type:pull-request": {1, 2, 3},
    "is:issue": {12},
    "state:open": {1, 12},
    "is:closed": {2, 3},
    "is:merged": {2},
    "is:unmerged": {1, 3},
    "is:draft": {1},
    "is:blocker": {12},
    "is:cherry-pick": {2},
    "draft:false": {2, 3},
    "no:label": {2, 12},
    "no:kep": {2, 3, 12},
    "repo:Kubernetes/Website": {12},
    "base:release-1.21": {2},
    "status:failure": {1},
    "created:2021-07-09": {12},
    "created:>2021-07-09": set(),
    "created:<2021-07-09": {1, 2, 3},
    "updated:>=2021-07-10": {1, 2, 3, 12},
    "closed:<=2021-07-09": {2},
    "closed:2021-07-09T17:00:00-07:00..*": {3},
    "merged:*": {2},
    "lane:waiting_on_author": {1},
    'lane:"Needs triage"': {12},
    "waiting:>14d": {1},
    "waiting:14d": {1},
    "waiting:<2w": {12},
    "waiting:1h..2h": {12},
    "kep:77": {1},
    "sig:sig-node": {1},
    "number:2..3,12": {2, 3, 12},
    "#12": {12},
    "reviewed-by:cy_reviewer": {1},
    "has:assignee": {1},
    "LEAK": {1, 2},
    '"kubelet: don\'t"': {1},
}

terms = st.sampled_from(list(MEANINGS))
filters = st.lists(st.builds(str.__add__, st.sampled_from(["", "-"]), terms), max_size=6).map(
    " ".join
)
_PIECES = [*(f"{key}:" for key in QUALIFIERS), *'-", *#<>=', "..", "14d", "2021-07-09", "7", "open"]
_ENCODABLE = st.characters(exclude_categories=["Cs"])  # the default, without its slow start
scraps = st.lists(st.sampled_from(_PIECES) | st.text(_ENCODABLE, max_size=3), max_size=8).map(
    "".join
)


def found(text):
    parsed = parse_filter(text)
    return {row.number for row in ROWS if parsed.matches(row, NOW)}


@pytest.mark.parametrize(("text", "numbers"), MEANINGS.items())
def test_a_term_selects_what_it_says(text, numbers):
    assert found(text) == numbers


def test_an_empty_filter_is_false_and_keeps_every_row():
    assert not parse_filter(" \xa0\n")
    assert found("") == {1, 2, 3, 12}


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("is:pr is:open org:kubernetes sort:created-asc", {1}),
        ("is:pr+is:open+-label:lgtm", {1}),
        ('label:"cncf-cla:+no"+leak', {1}),
        ("is%3Apr+label%3A%22cncf-cla%3A+no%22", {1}),
        ("is:pr AND leak in:title", {1, 2}),
        ("created:<2021-07-09T00:00:00+02:00+is:merged", {2}),
        (f"repo:{WEBSITE} repo:{CODE} is:open", {1, 12}),
        (f"https://github.com/{CODE}/pulls?page=2&q=is%3Aclosed+label%3Algtm", {3}),
        (f"github.com/{CODE}/pulls", {1}),
        (f"github.com/{CODE}/pulls/nobody", set()),
        (f"github.com/{CODE}/issues/assigned/nobody", set()),
        (f"github.com/{WEBSITE}/issues/", {12}),
        (f"https://github.com/{CODE}/issues?q=is:pr%20leak -is:draft", {2}),
        (f"https://github.com/{CODE}/labels/kind%2Fbug", {1}),
        ("https://github.com/search?q=user%3Akubernetes+leak&type=pullrequests&s=created", {1, 2}),
        ("is:merged review:approved archived:false", {2}),
    ],
)
def test_a_search_pasted_from_github_works(text, numbers):
    assert found(text) == numbers


def test_a_plus_in_a_word_stays():
    assert [term.values for term in parse_filter("c++ a+b is:pr").terms[:2]] == [("c++",), ("a+b",)]


def test_what_is_left_out_or_matches_nothing_is_named():
    parsed = parse_filter("review:approved sort:comments-desc label:lgtm,kind/bgu -label:x gears")
    assert parsed.notes(ROWS, NOW) == (
        "Not applied, since sigtrack has no data for it: review:approved, sort:comments-desc",
        "No open item here matches label:kind/bgu. Did you mean kind/bug?",
        "No open item here has “gears” in its title. Add in:title,body to search both.",
    )


@pytest.mark.parametrize(
    ("text", "advice", "culprit"),
    [
        ("is:pr -lable:lgtm", "Did you mean 'label'?", "lable"),
        ("is:pr,opne", "Did you mean 'open'?", "opne"),
        ("status:red", "Choose from 'success'", "red"),
        ("label: lgtm", "needs a value", "label:"),
        ('is:pr label:"cncf', "never closed", '"cncf'),
        ("waiting:>14", "like 36h, 14d or 2w", ">14"),
        ("created:2021-13-01", "not a time", "2021-13-01"),
        ("number:20..10", "Swap its ends", "20..10"),
        ("author:@me", "your login", "@me"),
        ("is:pr (label:a", "no grouping", "(label:a"),
        ("sort:craeted-asc", "Did you mean 'created-asc'?", "craeted-asc"),
        ("label:a OR label:b", "label:a,b", "OR"),
    ],
)
def test_a_mistake_is_named_and_pointed_at(text, advice, culprit):
    with pytest.raises(InputError) as raised:
        parse_filter(text)
    message, shown, carets = str(raised.value).split("\n")
    assert advice in message
    assert (shown, carets) == (text, " " * text.index(culprit) + "^" * len(culprit))


def test_a_filter_may_have_a_thousand_characters():
    assert parse_filter("x" * 1000)
    with pytest.raises(InputError, match="at most 1,000"):
        parse_filter("x" * 1001)


@given(filters | scraps)
def test_a_filter_is_read_back_from_its_own_text(text):
    try:
        parsed = parse_filter(text)
    except InputError:
        return
    assert parse_filter(str(parsed)) == parsed


@given(terms)
def test_negation_is_the_complement(term):
    assert found(f"-{term}") == found("") - found(term)


@given(filters, filters)
def test_terms_combine_as_an_intersection(one, other):
    assert found(f"{one} {other}") == found(one) & found(other)


@given(scraps | st.text(st.characters()))
def test_any_text_is_a_filter_or_an_input_error(text):
    with suppress(InputError):
        found(text)
