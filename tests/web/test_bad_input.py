"""Whatever is asked, and however often, the answer is a page or a refusal."""

import random
import re
import time
from itertools import product
from urllib.parse import quote

import pytest
from django.urls import URLResolver, get_resolver

from sigtrack import clock
from sigtrack.catalog import OPTIONS, REPORTS
from sigtrack.exports.formats import FORMATS
from sigtrack.web.accounts import rates
from tests.gitrepo import kep_yaml
from tests.invented import CODE, at, event, issue, milestoned, pull
from tests.project import all_entries, sync_git
from tests.web.people import sign_in

AWKWARD = [
    *("\0", "a\0b", "\ud800", "a\r\nb: c", " ", "%", "../..", "'\"<\\", "²", "٣", "İ", "\uffff"),
    *("0", "-1", "2147483648", "9" * 30, "9" * 5000, "x" * 20_000),
]
TIMES = ["1970-01-01", "1970-01-01T00:00+23:59", "2199-12-31", "2199-12-31T23:59-23:59"]
# Values that are accepted, or nearly, and so get further than the awkward ones.
PLAUSIBLE = {
    "release": ["1.22", "1.0", "99.999"],
    "as_of": [*TIMES, "2021-07-01", "0001-01-01T00:00+23:00", "9999-12-31"],
    "since": [*TIMES, "2021-06-01"],
    "q": [
        *("is:pr", "label:\0", "-author:\ud800", '"', f"number:>{'9' * 30}", "number:²"),
        *(f"waiting:>{'9' * 30}d", "waiting:<999999999w", "created:<0001-01-01", "updated:>9999"),
    ],
    "repo": [CODE, "a/b", f"a/{'b' * 5000}"],
    "list": ["pr-waiting_on_reviewer", "pull-requests", "need-a-reviewer", "waiting", "merged"],
    "split": ["1", "2", "30"],
    "deadline": ["code_freeze", "enhancements_freeze", "release"],
    "stage": ["alpha"],
    "status": ["at_risk"],
    "person": ["ana_author"],
    "kep": ["100", "2147483647"],
    "folder": ["keps/sig-node/100-first"],
    "item": [f"{CODE}#1", "a/b#2147483647", f"https://github.com/{CODE}/pull/3"],
    "year": ["2021", "1970"],
    "series": ["prs", "issues", "keps"],
    "compare": ["previous"],
    "present": ["1"],
    "meeting": ["main"],
    "day": ["2021-06-29", "1970-01-01", "1970-01-06", "2199-12-31"],
    "sort": ["title", "-title", "title.0.upper"],
    "format": list(FORMATS),
    "next": ["/", "//[", "/\\"],
    "kind": ["digest", "metrics", "reminder", "alerts"],
}
SEGMENTS = {
    "sig": ["node", "all", "storage"],
    "number": ["100", "1", "0", "999999999"],
    "login": ["ana_author"],
    "owner": [CODE.split("/")[0]],
    "name": [CODE.split("/")[1]],
    "moment": ["2021-06-01", *TIMES],
}
PLACEHOLDER = re.compile(r"<(?:\w+:)?(\w+)>")
NEEDED = {"kep": "100", "person": "ana_author"}


def routes(patterns, prefix="/"):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, f"{prefix}{each.pattern}")
        else:
            yield f"{prefix}{each.pattern}"


def encode(text):
    return quote(text, safe="", errors="surrogatepass")


def address(route, query=None, **segments):
    def fill(found):
        usual = "1" if found[1] == "number" and "items" in route else None
        return encode(segments.get(found[1]) or usual or SEGMENTS.get(found[1], ["x"])[0])

    query = (NEEDED if route.endswith(tuple(NEEDED)) else {}) | (query or {})
    pairs = "&".join(f"{key}={encode(value)}" for key, value in query.items())
    return f"{PLACEHOLDER.sub(fill, route)}?{pairs}"


def addresses(rng, rounds):
    """Give each route with each extreme date, and then with random segments and parameters."""
    for route in sorted(set(routes(get_resolver().url_patterns))):
        if route.endswith("openapi.json"):  # slow to build, and reads nothing
            continue
        for moment in TIMES[1::2]:
            yield address(route, {"as_of": moment})
            yield address(route, {"as_of": moment, "release": "1.22", "compare": "previous"})
        for _ in range(rounds):
            names = rng.sample(sorted(PLAUSIBLE), 4)
            query = {name: rng.choice(PLAUSIBLE[name]) for name in names}
            yield address(route, query | {names[0]: rng.choice(AWKWARD)})
            yield address(route, query, sig=rng.choice(SEGMENTS["sig"]))
            for name in PLACEHOLDER.findall(route):
                yield address(route, **{name: rng.choice(AWKWARD + SEGMENTS.get(name, []))})


def failures(client, urls):
    failed = {}
    for url in urls:
        try:
            if (status := client.get(url).status_code) >= 500:
                failed[url[:200]] = status
        except Exception as error:
            failed[url[:200]] = repr(error)[:200]
    return failed


@pytest.fixture(autouse=True)
def _fresh_counts():
    rates.COUNTS.reset()
    yield
    rates.COUNTS.reset()


@pytest.fixture
def filled(project):
    project.enhancements.commit("2021-05-01", {"keps/sig-node/100-first/kep.yaml": kep_yaml()})
    sync_git()
    in_milestone = milestoned("2021-06-02", "v1.22")
    project.load(
        pull(1, "2021-06-01", in_milestone, title="KEP-100"),
        pull(2, "2021-06-01", in_milestone, event("2021-06-20", "merged")),
        issue(3, "2021-06-25"),
    )


def test_every_parameter_of_the_api_is_tried():
    assert OPTIONS.keys() <= PLAUSIBLE.keys()


def test_no_address_breaks_an_empty_project(project, client):
    assert failures(client, addresses(random.Random(1), rounds=1)) == {}


@pytest.mark.slow
def test_no_address_breaks_a_filled_project(filled, client):
    sign_in(client, "cleo_chair")
    assert failures(client, addresses(random.Random(2), rounds=2)) == {}


@pytest.mark.slow
def test_no_value_breaks_the_page_that_reads_it(filled, client):
    listed = "/sig/node/triage/", {"list": "pr-waiting_on_reviewer"}
    readers = dict.fromkeys(("q", "list", "split", "repo"), listed) | {
        "kep": ("/api/v1/sigs/node/kep", {"format": "md"}),
        "folder": ("/keps/100/", {}),
        "year": ("/sig/node/annual/", {}),
        "next": ("/sign-in/", {}),
        "kind": ("/sig/node/slack/", {}),
        "series": ("/sig/node/burndown/", {}),
        "compare": ("/sig/node/burndown/", {}),
    }
    urls = []
    for name in PLAUSIBLE.keys() - {"present"}:
        route, query = readers.get(name, ("/api/v1/sigs/node/keps", {}))
        urls += [address(route, query | {name: value}) for value in AWKWARD + PLAUSIBLE[name]]
    assert failures(client, urls) == {}


def test_no_report_breaks_in_any_format(filled, client):
    rng = random.Random(3)
    urls = (
        address(
            f"/api/v1/sigs/node/{name}",
            {"format": extension, "as_of": rng.choice(TIMES), "release": "1.22"},
        )
        for name, extension in product(REPORTS, FORMATS)
    )
    assert failures(client, urls) == {}


def test_a_window_of_many_years_is_refused(project, read):
    read("/sig/node/triage/", since="2018-07-01", as_of="2021-07-01")
    refusal = read("/sig/node/triage/", 400, since="2018-06-01", as_of="2021-07-01")
    assert "longer than 3 years" in refusal


class TestRates:
    @pytest.fixture(autouse=True)
    def _stopped_clock(self, monkeypatch):
        monkeypatch.setattr(clock, "now", lambda: at("2021-07-01T10:00:00Z"))

    @pytest.mark.slow
    def test_too_many_writes_stop_that_person_for_the_minute(self, filled, client, monkeypatch):
        def add():
            return client.post("/entries/add/note/", {"kep": 100, "release": "1.22", "text": "Hi"})

        sign_in(client, "cleo_chair")
        for _ in range(rates.WRITES_A_MINUTE - 1):
            client.post("/entries/retract/absent/")
        allowed, refused = add(), add()
        assert (allowed.status_code, refused.status_code) == (302, 429)
        assert "More than 300 changes" in refused.text
        assert len(all_entries()) == 1
        sign_in(client, "stef_storage")
        assert add().status_code == 403
        sign_in(client, "cleo_chair")
        in_a_minute = time.time() + 61
        monkeypatch.setattr(time, "time", lambda: in_a_minute)
        assert add().status_code == 302

    def test_too_many_sign_in_links_stop_that_address(self, project, client):
        for number in range(rates.LINK_ATTEMPTS_A_MINUTE):
            claimed = {"x-forwarded-for": f"192.0.2.{number}"}
            assert client.get("/sign-in/wrong/", headers=claimed).status_code == 403
        refused = client.post("/sign-in/wrong/")
        assert (refused.status_code, "Retry-After" in refused) == (429, True)
        assert client.get("/sign-in/wrong/", REMOTE_ADDR="127.0.0.2").status_code == 403

    def test_behind_a_proxy_the_address_is_the_one_it_added(self, configure, rf):
        configure(url="https://sig.example.org")
        request = rf.get("/", headers={"x-forwarded-for": "192.0.2.1, 192.0.2.2"})
        assert rates.by_address(request) == "192.0.2.2"
