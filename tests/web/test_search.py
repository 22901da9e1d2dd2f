import re

import pytest

from sigtrack.reports import search
from sigtrack.store.items.rebuild import set_private
from tests.gitrepo import kep_yaml
from tests.invented import CODE, ENHANCEMENTS, WEBSITE, comment, event, issue, pull
from tests.project import SIGS_YAML, sync_git

PULL = f"/items/{CODE}/7/"

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture(autouse=True, scope="module")
def _filled(module_project):
    module_project.enhancements.commit(
        "2021-05-01", {"keps/sig-node/100-first/kep.yaml": kep_yaml(title="Gentle shutdown")}
    )
    sync_git()
    module_project.load(
        pull(
            7, "2021-06-01", comment("2021-06-02", "Remy_Reviewer"), title="Fix <b>probe</b> race"
        ),
        pull(100, "2021-06-01", title="Shutdown order"),
        pull(8, "2021-06-01", repo=WEBSITE, title="Docs", assignees=["only_assigned"]),
        issue(100, "2021-05-01", repo=ENHANCEMENTS, title="Tracking"),
    )


@pytest.mark.parametrize(
    ("typed", "page"),
    [
        ("7", PULL),
        (" PR #7 ", PULL),
        ("k/k#7", PULL),
        (f"https://github.com/{CODE}/pull/7/files#diff-1", PULL),
        ("race PROBE", PULL),
        ("website#8", f"/items/{WEBSITE}/8/"),
        ("KEP-100", "/keps/100/"),
        ("enhancements#100", "/keps/100/"),
        ("gentle", "/keps/100/"),
        ("@remy_reviewer", "/people/Remy_Reviewer/"),
        ("remy_", "/people/Remy_Reviewer/"),
        ("github.com/remy_reviewer", "/people/Remy_Reviewer/"),
        ("stef_st", "/people/stef_storage/"),
        ("only_as", "/people/only_assigned/"),
        (f"github.com/{CODE}/pull/7", PULL),
        (f"github.com/{CODE}/tree/main/keps/7-its-own", PULL),
        (f"https://github.com/{ENHANCEMENTS}/tree/master/keps/sig-node/100-first", "/keps/100/"),
        (f"github.com/{ENHANCEMENTS}/blob/master/keps/sig-node/100-first/README.md", "/keps/100/"),
        ("kep.k8s.io/100", "/keps/100/"),
        ("sig/storage", "/sig/storage/"),
        ("SIG Node", "/sig/node/"),
    ],
)
def test_one_meaning_jumps_to_its_page(client, typed, page):
    assert client.get("/search/", {"q": typed}).url == page


@pytest.mark.parametrize("typed", ["100", "shutdown"])
def test_several_meanings_are_listed(read, typed):
    listed = read("/search/", q=typed)
    assert "Gentle shutdown" in listed
    assert "Shutdown order" in listed


def test_a_search_stays_at_its_moment(client, read):
    assert "Nothing found" in read("/search/", q="7", as_of="2021-05-31")
    jump = client.get("/search/", {"q": "7", "as_of": "2021-06-01"})
    assert jump.url == f"{PULL}?as_of=2021-06-01"


def test_a_suggested_title_stays_text(client):
    suggested = client.get("/search/suggestions/", {"q": "probe"}).text
    assert "Fix &lt;b&gt;probe&lt;/b&gt; race" in suggested


def test_search_finds_an_item_of_any_age_by_its_words(project, read):
    closed = event("2014-02-01", "closed")
    old = issue(1, "2014-01-01", closed, title="CrashLoopBackOff", body="Café's zombie")
    project.load(old, issue(2, "2021-06-01", title="Other"))
    for words in ("crashloop", "loop zomb", "CAFÉ", "cafe", 'zombie" * -'):
        assert "CrashLoopBackOff" in read("/search/suggestions/", q=words)
    project.load(old | {"body": "", "updated_at": "2022-01-01T00:00:00Z"})
    assert "CrashLoopBackOff" not in read("/search/suggestions/", q="zombie")


@pytest.fixture
def found(client):
    """Give the numbers of the items on the page, which the suggestions must begin."""

    def numbers(response):
        links = [response.url] if response.status_code == 302 else [response.text]
        return [int(n) for n in re.findall(r"/items/[^/]+/[^/]+/(\d+)/", links[0])]

    def look(q, **more):
        listed = numbers(client.get("/search/", {"q": q, **more}))
        if "page" not in more:
            assert numbers(client.get("/search/suggestions/", {"q": q, **more})) == listed[:10]
        return listed

    return look


def titled(project, *titles):
    """Load them as issues from number 11 on, so that the last is the newest."""
    project.load(*(issue(n, "2021-06-01", title=x) for n, x in enumerate(titles, 11)))


def test_the_closest_title_comes_first(project, found):
    titled(project, "Warm pool", "[Warm] pool", "A warm pool", "Pool is warm", "Warmer pools")
    project.load(issue(20, "2021-06-02", title="Other", body="warm pool"))
    assert found("warm pool") == [11, 12, 13, 14, 15, 20]


def test_a_version_is_one_word(project, found):
    titled(project, "Ship v0.10.1", "Ship v0.17.1 on day 10", "Ship 0.10.10.", "Ship v0.1")
    assert (found("v0.10.1"), found("0.10"), found("v0.1")) == ([11], [13, 11], [14])
    project.load(issue(15, "2021-06-02", title="Bump a library to 0.10.1"))
    assert found("v0.10.1") == [11, 15]


def test_pages_hold_each_result_once(project, found, read):
    titled(project, *["Warm pool"] * 60)
    assert found("warm") + found("warm", page=2) == list(range(70, 10, -1))
    assert "1 to 50 of 60" in read("/search/", q="warm")


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("warm is:issue", [11, 12]),
        ("IS:OPEN warm", [13, 11]),
        ("warm is:closed,pr", [13, 12]),
        ("label:Kind/Bug", [11]),
        ('warm label:"help wanted"', [11]),
        ("warm label:kind", []),
        ("warm -label:kind/bug", [13, 12]),
        ("author:@wren_writer", [12]),
        (f"warm repo:{WEBSITE}", [13]),
        ("warm -pool", [13]),
        ('"icy water"', [12]),
        ('"water icy"', []),
        ("water in:title", []),
        ("warm in:body", [13]),
        ("warm sort:created-asc", [11, 12, 13]),
        ("100 is:pr", [100]),
        (f"https://github.com/{CODE}/issues?q=is%3Aclosed+warm", [12]),
    ],
)
def test_the_filters_words_narrow_it(project, found, typed, numbers):
    closed = event("2021-06-05", "closed")
    project.load(
        issue(11, "2021-06-01", title="Warm pool", labels=["kind/bug", "help wanted"]),
        issue(12, "2021-06-02", closed, title="Warm pool", author="wren_writer", body="Icy water"),
        pull(13, "2021-06-03", repo=WEBSITE, title="Warm docs", body="Stay warm"),
    )
    assert found(typed) == numbers


@pytest.mark.parametrize(
    ("typed", "status", "said"),
    [
        ("probe is:isue", 400, "Did you mean"),
        ("probe lable:bug", 400, "is no search word"),
        ("probe label: bug", 400, "needs a value"),
        ("probe OR race", 400, "There is no OR"),
        ("probe review:none", 200, "Not applied"),
    ],
)
def test_no_word_is_ignored_in_silence(read, typed, status, said):
    assert said in read("/search/", status, q=typed)
    assert said in read("/search/suggestions/", q=typed)


def test_a_filter_that_gives_up_says_so(project, read, monkeypatch):
    monkeypatch.setattr(search, "_MOST_FILTERED", 2)
    assert "Only the best 2 items" in read("/search/", q="created:<2000-01-01")


@pytest.mark.parametrize("title", ["Run with -race", "Allow system:node", 'kubelet: a 5" disk'])
def test_a_title_that_looks_like_a_filter_finds_itself(project, client, title):
    titled(project, title)
    assert client.get("/search/", {"q": title}).url == f"/items/{CODE}/11/"


def test_a_long_description_is_read_to_its_end(project, found):
    project.load(issue(11, "2021-06-01", body="filler " * 9000 + "needle"))
    assert found("needle") == [11]


def test_titles_and_states_are_those_of_the_moment(project, found):
    renamed = event("2021-06-10", "renamed", **{"from": "Cold pool", "to": "Warm pool"})
    project.load(issue(11, "2021-06-01", renamed, event("2021-06-11", "closed")))
    assert (found("warm"), found("cold"), found("pool is:open")) == ([11], [], [])
    then = [found(q, as_of="2021-06-05") for q in ("warm", "cold", "pool is:open")]
    assert then == [[], [11], [11]]


def test_a_subproject_leads_to_its_sigs_pages_unless_it_is_hidden(project, client, read, found):
    repo = "example-sigs/disk-driver"
    owners = f"https://github.com/{repo}/blob/main/OWNERS"
    listed = f"{SIGS_YAML}  subprojects:\n  - {{name: spinner, owners: ['{owners}']}}\n"
    project.community.commit("2020-02-01", {"sigs.yaml": listed})
    sync_git()
    project.load(issue(11, "2021-06-01", repo=repo, title="Warm pool"))
    for typed in ("Spinner", "disk-driver", f"https://github.com/{repo}"):
        url = client.get("/search/", {"q": typed, "as_of": "2021-06-02"}).url
        assert url == f"/sig/storage/?as_of=2021-06-02&repo={repo}"
    assert client.get(url).status_code == 200
    set_private(repo, is_private=True)
    assert "Nothing found" in read("/search/", q="spinner")
    assert found("warm") == found(f"repo:{repo}") == []


def test_a_distant_tracking_issue_does_not_set_the_suggestions_apart(project, found, monkeypatch):
    monkeypatch.setattr(search, "_BATCH", 12)
    titled(project, *["A warm pool"] * 20)
    project.load(issue(101, "2021-05-01", repo=ENHANCEMENTS, title="Warm starts"))
    assert len(found("warm")) == 20
