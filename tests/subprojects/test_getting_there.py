"""Following a subproject, finding it, and staying in it."""

import re
from datetime import timedelta
from html import unescape
from urllib.parse import parse_qsl, urljoin, urlsplit

import pytest
from django.urls import resolve

from sigtrack import clock
from sigtrack.addresses import PAGES
from sigtrack.config import ConfigFile
from sigtrack.domain.entries import Decision, Topic
from sigtrack.store import repos
from tests.invented import pull
from tests.project import SIGS_YAML, enter, export, numbers, sync_git
from tests.subprojects import test_keps, test_releases
from tests.subprojects.driver import DRIVER, DriverGit, settings_of, their_pull
from tests.subprojects.test_meetings import LISTED, NOW, SHED
from tests.web.people import sign_in
from tests.web.tabs import Tab

WITH_A_GROUP = f"""{SIGS_YAML}\
  subprojects:
  - {{name: The Driver, owners: ["https://raw.githubusercontent.com/{DRIVER}/main/OWNERS"]}}
workinggroups:
- {{dir: wg-batch, name: Batch, leadership: {{chairs: [{{github: bo_batch}}]}}}}
"""


def links_in(page):
    """Return each link's address and text, and each form that only asks for a page."""
    found = re.findall(r'<a\s[^>]*?href="([^"#]+)[^"]*"[^>]*>(.*?)</a>', page, re.DOTALL)
    for form in re.findall(
        r'<form class="(?:stack|filters?)"(?:(?!method)[^>])*>.*?</form>', page, re.DOTALL
    ):
        fields = re.findall(r'name="(\w+)"\s+value="([^"]*)"', form)
        found.append(("?" + "&".join(map("=".join, fields)), "a form"))
    return [(unescape(url), " ".join(text.split())) for url, text in found]


def link(response, text):
    return next(url for url, words in links_in(response.text) if words == text)


def options_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class TestFollowing:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def filled(cls, shared_project):
        shared_project.community.commit("2021-01-01", {"sigs.yaml": WITH_A_GROUP})
        git = DriverGit(shared_project.folder / "stray.git")
        git.commit("2021-01-01", "Begin (#1)", tag="v0.1.0")
        shared_project._configure(file=ConfigFile(repos={"other/stray": {"git": str(git.folder)}}))
        shared_project.load(their_pull(1, "2021-06-01", title="Mend the driver"), pull(2, NOW))
        sync_git()

    @pytest.fixture(autouse=True)
    def database(self, db):
        """Let each test read the class's data, and roll back what it enters."""

    @pytest.mark.parametrize("name", ["the driver", "driver", DRIVER])
    def test_one_line_shares_it_with_a_working_group(self, configure, name):
        configure(file=ConfigFile(sigs={"wg-batch": {"subprojects": [name]}}))
        assert (DRIVER in repos.to_poll(), repos.sigs_to_fetch(DRIVER)) == (True, ("all",))
        assert repos.owning_sigs()[DRIVER] == ("storage", "wg-batch")
        assert repos.unknown_subprojects() == []

    def test_the_group_has_its_items_its_menu_and_its_plan(self, configure, client):
        configure(
            file=ConfigFile(
                sigs={"wg-batch": {"subprojects": ["driver"]}},
                repos={DRIVER: {"releases": {"0.2": {}}}},
            )
        )
        assert numbers(export("triage", "wg-batch")["pull_requests"]) == [1]
        assert options_of(link(client.get("/sig/wg-batch/"), "driver")) == {"repo": DRIVER}
        sign_in(client, "bo_batch")
        page = Tab(client, f"/sig/wg-batch/burndown/?repo={DRIVER}&release=0.2")
        soon = str(clock.now().date() + timedelta(weeks=4))
        page.form("Set the dates or the plan").send(day=soon)
        [day] = export("schedule", "storage", repo=DRIVER, release="0.2")["deadlines"]
        assert day["date"] == soon

    def test_its_name_leads_to_it(self, client):
        assert client.get("/search/?q=driver").url == f"/sig/storage/?repo={DRIVER}"

    def test_one_whose_git_alone_is_read_is_found_and_says_how_to_follow_it(self, client, read):
        url = client.get("/search/?q=stray").url
        assert url == "/sig/all/?repo=other/stray"
        assert '[sigs.all] subprojects = ["other/stray"]' in read(url)


def test_tabs_after_notes_and_prr_keep_what_was_chosen(project, client):
    sync_git()
    chosen = {"release": "1.21", "as_of": NOW, "repo": "kubernetes/kubernetes"}
    for start, by in (("", "Notes"), ("keps/", "PRR"), ("keps/", "Gates")):
        between = client.get(link(client.get(f"/sig/node/{start}", chosen), by))
        assert options_of(link(between, "Triage")) == chosen


ABOUT_NO_PROJECT = {"home", "help", "status", "overview", "sign-out", "edit-entry", "person-feed"}
FILES = {"calendar", "stored-report", "api-report"}
SAYS_IT_LEAVES = re.compile(r"(SIG|WG) \w+|All SIGs|All repositories|See every project|shed")
SAYS_IT_CHANGES_THE_DATE = re.compile(r"Back to now|Now|[\u2039\u203a]|0\.\d · .*")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("listing", "fill"),
    [(LISTED, test_keps.fill), (SIGS_YAML, test_releases.fill)],
    ids=["with a meeting and KEPs", "with neither"],
)
def test_no_link_leaves_the_project_or_the_date_unasked(project, configure, client, listing, fill):
    project.community.commit("2021-01-01", {"sigs.yaml": listing})
    configure(file=settings_of(fill(project)))
    project.load(pull(1, "2021-06-01"), pull(2, "2021-06-01", repo=SHED))
    sync_git()
    key = "driver-office-hours" if listing == LISTED else None
    day = "2021-06-18" if key else "2021-06-22"
    topic = enter("2021-06-17", Topic(sig="node", meeting=key, day=day, text="Plans"))
    enter(f"{day}T23:00", Decision(sig="node", topic_id=topic.id, day=day, text="Agreed"))
    sign_in(client, "cleo_chair")
    waiting, seen, leaving = [f"/sig/node/?repo={DRIVER}&as_of={NOW}"], set(), set()
    for page in waiting:
        response = client.get(page)
        assert response.status_code == 200, page
        for href, text in links_in(response.text):
            url = urljoin(page, href)
            path, options = urlsplit(url).path, options_of(url)
            if not url.startswith("/") or SAYS_IT_LEAVES.fullmatch(text):
                continue
            name = "api-report" if path.startswith("/api/v1/sigs") else resolve(path).url_name
            if name in ABOUT_NO_PROJECT or path == "/api/v1/docs":
                continue
            is_an_end = name in FILES or SAYS_IT_CHANGES_THE_DATE.fullmatch(text)
            has_it = name in (*FILES, "item", "kep") or PAGES[name].in_subproject
            is_dated = is_an_end or options.keys() & {"as_of", "then", "day"}
            if not (DRIVER in url and has_it and is_dated):
                leaving.add((page, text, url))
            elif not is_an_end and (kind := (name, *sorted(options.keys() - {"sort"}))) not in seen:
                seen.add(kind)
                waiting += [url] * bool(options.keys() & {"as_of", "then"})
    assert not leaving, "\n".join(map(str, sorted(leaving)))
    assert {kind[0] for kind in seen} >= {"notes", "item", "person", "slack-preview", "trends"}
