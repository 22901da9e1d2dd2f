import pytest

from tests.gitrepo import kep_yaml
from tests.invented import CODE, ENHANCEMENTS, WEBSITE, comment, issue, pull
from tests.project import sync_git

PULL = f"/items/{CODE}/7/"


@pytest.fixture(autouse=True)
def _filled(project):
    project.enhancements.commit(
        "2021-05-01", {"keps/sig-node/100-first/kep.yaml": kep_yaml(title="Gentle shutdown")}
    )
    sync_git()
    project.load(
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
