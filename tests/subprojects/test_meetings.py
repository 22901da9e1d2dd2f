"""The meetings that sigs.yaml lists under subprojects, and the meeting of one that has none."""

import json

import pytest
from icalendar import Calendar

from sigtrack.domain.entries import ActionItem, Topic
from sigtrack.domain.meeting.identity import with_lasting_keys
from sigtrack.jobs.meeting_reports import store_due_reports
from sigtrack.notify.digest import digest
from sigtrack.reports.meeting.report import meeting_report
from sigtrack.reports.scope import resolve_scope
from sigtrack.sources.formats.sigs_yaml import parse_sigs
from sigtrack.store import meeting_reports
from sigtrack.store.files.sigs import known_sigs
from tests.gitrepo import kep_yaml
from tests.invented import at, pull
from tests.project import enter, export, numbers, polled, sync_git
from tests.shared_data import DATA, needs_real_data
from tests.subprojects.driver import DRIVER, report, settings_of
from tests.subprojects.test_releases import fill

NOW = "2021-06-24"
TOOLS = ("example-sigs/hammer", "example-sigs/saw")
SHED = "example-sigs/shed"


def meeting(description, day="Friday"):
    usual = {"time": "10:00", "tz": "UTC", "frequency": "weekly"}
    return {"description": description, "day": day} | usual


def subproject(name, *places, meetings=()):
    """A place is a repository, or a repository, a colon and a folder."""
    owners = [
        f"https://raw.githubusercontent.com/{repo}/main/{folder}{'/' * bool(folder)}OWNERS"
        for repo, _, folder in (place.partition(":") for place in places)
    ]
    return {"name": name, "owners": owners, "meetings": list(meetings)}


def sigs_yaml(own, *subprojects):
    sig = {"dir": "sig-node", "name": "Node", "meetings": own, "subprojects": subprojects}
    return json.dumps({"sigs": [sig]}, indent=1)


MAIN, HOURS = meeting("Regular SIG Meeting", "Tuesday"), meeting("Driver office hours")
LISTED = sigs_yaml(
    [MAIN],
    subproject("driver", DRIVER, meetings=[HOURS]),
    subproject("tools", *TOOLS, "kubernetes/kubernetes:tools", meetings=[meeting("Toolsmiths")]),
    subproject("shed", SHED),
    subproject("door", f"{SHED}:door", meetings=[MAIN]),
)


def keys_after(*versions):
    known = ()
    for text in versions:
        known = with_lasting_keys(parse_sigs(text).value, known)
    return known[0].main_key, {x.description: x.keys[0] for x in known[0].meetings}


class TestKeys:
    def test_a_description_that_could_be_any_meetings_gains_the_subprojects_name(self):
        main, keys = keys_after(LISTED)
        assert main == keys["Regular SIG Meeting"] == "regular-sig-meeting"
        assert keys["door: Regular SIG Meeting"] == "door-regular-sig-meeting"

    @pytest.mark.parametrize(
        ("name", "changed"),
        [("driver", meeting("Maintainers’ call", "Monday")), ("renamed", HOURS)],
    )
    def test_a_key_outlasts_a_rewording_or_a_renaming(self, name, changed):
        later = sigs_yaml([MAIN], subproject(name, DRIVER, meetings=[changed]))
        assert keys_after(LISTED, later)[1][changed["description"]] == "driver-office-hours"

    def test_it_never_takes_over_the_main_meeting_nor_its_key(self):
        alike = meeting("Driver call", "Tuesday")
        later = sigs_yaml([], subproject("driver", DRIVER, meetings=[alike]))
        assert keys_after(sigs_yaml([MAIN]), later) == (None, {"Driver call": "driver-call"})


def agenda(**options):
    return export("meeting", **{"as_of": NOW} | options)


class TestAgendas:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def filled(cls, shared_project):
        project = shared_project
        project.community.commit("2021-01-01", {"sigs.yaml": LISTED})
        project.enhancements.commit("2021-05-01", {"keps/sig-node/7-fast/kep.yaml": kep_yaml()})
        project._configure(file=settings_of(fill(project)))
        theirs = enumerate((*TOOLS, SHED), start=101)
        project.load(
            pull(42, "2021-06-01"), *(pull(n, "2021-06-01", labels=(), repo=x) for n, x in theirs)
        )
        sync_git()

    @pytest.fixture(autouse=True)
    def database(self, db):
        """Let each test read the class's data, and roll back what it enters."""

    def test_a_meeting_on_one_repository_is_that_projects(self):
        found = agenda(meeting="driver-office-hours")
        assert found == agenda(repo=DRIVER)
        assert (found["repo"], found["release"], found["day"]) == (DRIVER, "0.4", "2021-06-25")
        assert [x["key"] for x in found["agenda"]] == [
            *("blockers", "needs-approval", "no-active-assignee", "bugs", "closed")
        ]
        burndown = report("burndown", as_of=NOW)
        assert (burndown["prs_left"], burndown["issues_left"]) == (1, 1)
        assert found["plan_left"] == {"has_plan": True, "prs": 1, "issues": 1}

    def test_a_meeting_on_several_has_them_all_and_no_release(self):
        found = agenda(meeting="toolsmiths")
        assert numbers(found["week"]["open"]) == [101, 102]
        assert (found["release"], found["next_deadline"], found["tests"]) == (None, None, None)
        assert "kubernetes/kubernetes/tools" in found["filter_notes"][0]
        narrowed = agenda(repo=TOOLS[1])
        assert (narrowed["meeting"], numbers(narrowed["week"]["open"])) == ("toolsmiths", [102])

    def test_a_meeting_on_folders_has_the_repository_that_holds_them(self):
        found = agenda(meeting="door-regular-sig-meeting")
        assert (numbers(found["week"]["open"]), found["release"]) == ([103], None)
        assert f"{SHED}/door" in found["filter_notes"][0]

    def test_one_with_no_meeting_has_its_sigs_topics_unchanged(self):
        enter("2021-06-23", Topic(sig="node", day="2021-06-29", text="A", link="KEP-7 #101"))
        whole, own = agenda(), agenda(repo=SHED)
        assert whole["topics"][0]["subjects"][0]["kep"] == 7
        assert (own["meeting"], own["topics"]) == (None, whole["topics"])
        assert own["plan_left"]["prs"] is None

    def test_a_bare_number_is_the_subprojects_and_its_retro_reports_to_it(self):
        key, day = "driver-office-hours", "2021-06-25"
        enter("2021-06-23", Topic(sig="node", meeting=key, day=day, text="A", link="#42"))
        enter("2021-06-23", ActionItem(sig="node", release="0.3", repo=DRIVER, text="B", owner="o"))
        found = agenda(meeting=key)
        assert found["topics"][0]["subjects"][0]["repo"] == DRIVER
        assert (len(found["action_items"]), agenda()["action_items"]) == (1, [])

    @pytest.mark.slow
    def test_an_estimated_day_says_so_in_the_digest_and_the_feed(self, client):
        message = digest(meeting_report(resolve_scope("node", {"repo": DRIVER}, at(NOW))))
        assert message.summary.endswith(", estimated")
        assert f"repo={DRIVER}" in message.page.url
        feed = client.get("/sig/node/deadlines.ics", {"repo": DRIVER, "as_of": NOW}).content
        events = {str(x["summary"]): x for x in Calendar.from_ical(feed).events}
        assert events["driver 0.4 release (estimated)"]["status"] == "TENTATIVE"
        assert events["driver 0.3 release"]["uid"].startswith(DRIVER)

    @pytest.mark.slow
    def test_each_is_stored_on_its_own_repositories(self):
        store_due_reports(at(NOW))
        counted = {
            x.meeting: json.loads(meeting_reports.read(x, "json"))["coverage"]["repos"]
            for x in meeting_reports.summaries("node")
        }
        assert (counted["driver-office-hours"], counted["toolsmiths"]) == ([DRIVER], [*TOOLS])
        assert len(counted) == 4


@pytest.mark.slow
@pytest.mark.real_sync
@needs_real_data
def test_every_real_meeting_of_a_subproject_has_a_page(project, configure, client):
    configure(community_git=str(DATA / "git" / "community.bundle"))
    sync_git()
    polled("2020-01-01", NOW)
    found = {
        key: resolve_scope(sig.name, {"meeting": key}, at(NOW))
        for sig in known_sigs().values()
        for key, each in sig.meetings_by_key.items()
        if each.subproject
    }
    assert len(found) == 30
    assert found["kops-office-hours"].subproject == "kubernetes/kops"
    assert found["regular-aws-subproject-meeting"].meeting.calendar.knows_weeks
    # Its zone is IST, which names several.
    timeless = [key for key, scope in found.items() if not scope.meeting.calendar]
    assert timeless == ["cluster-api-provider-ibm-cloud-office-hours"]
    for key, scope in found.items():
        assert scope.selection.repos
        assert not scope.is_of_kubernetes
        for page in ("", "notes/", "slack/"):
            assert client.get(f"/sig/{scope.sig.name}/{page}", {"meeting": key}).status_code == 200
