"""A meeting stays itself while sigs.yaml changes around it."""

import json
import shutil

import pytest
from django.conf import settings

from sigtrack.domain.entries import Cancellation, Decision, Topic
from sigtrack.domain.errors import NotFoundError
from sigtrack.reports.scope import resolve_scope
from sigtrack.store.models import FileRevision, Source
from tests.invented import at
from tests.project import enter, export, sync_git
from tests.sampling import cases

NOW = "2021-06-28"


def meeting(description, day, **more):
    usual = {"time": "10:00", "tz": "UTC", "frequency": "weekly", "url": "https://call.test/ours"}
    return {"description": description, "day": day} | usual | more


def but(listed, description, **changes):
    return listed | {"description": description} | changes


MAIN = meeting("Weekly Sync", "Tuesday")
CI = meeting("CI Triage", "Wednesday")
DOCS = meeting("Docs Writers Hour", "Thursday", url="https://call.test/docs")
TOPICS = {None: "Plans", "ci-triage": "Flakes", "docs-writers-hour": "Typos"}


def commit(project, *meetings, on="2021-06-20"):
    text = json.dumps({"sigs": [{"dir": "sig-node", "meetings": meetings}]}, indent=1)
    project.community.commit(on, {"sigs.yaml": text})


def scope(key=None):
    return resolve_scope("node", {"meeting": key}, at(NOW))


def agenda(key=None):
    report = export("meeting", as_of=NOW, meeting=key or "")
    return report["meeting_title"], [topic["text"] for topic in report["topics"]]


@pytest.fixture
def topics(project):
    commit(project, CI, DOCS, MAIN, on="2021-06-01")
    return {
        key: enter("2021-06-02", Topic(sig="node", meeting=key, day="2021-06-08", text=text))
        for key, text in TOPICS.items()
    }


HEALTH, REGULAR = but(CI, "Test Health"), "Regular SIG Meeting"
CHANGES = {
    "reworded": ([[HEALTH, DOCS, MAIN]], "ci-triage", "Test Health"),
    "with a new link": (
        [[but(HEALTH, "Test Health", url="https://call.test/new"), DOCS, MAIN]],
        "ci-triage",
        "Test Health",
    ),
    "with a new time": (
        [[CI, but(DOCS, "Guides Club", day="Monday", time="8:00"), MAIN]],
        "docs-writers-hour",
        "Guides Club",
    ),
    "with both": (
        [[but(CI, "CI and Bug Triage", day="Monday", time="8:00", url=""), DOCS, MAIN]],
        "ci-triage",
        "CI and Bug Triage",
    ),
    "step by step": (
        [[HEALTH, DOCS, MAIN], [but(HEALTH, "Test Health", day="Friday"), DOCS, MAIN]],
        "ci-triage",
        "Test Health",
    ),
    "times swapped": (
        [[CI | {"day": "Tuesday"}, DOCS, MAIN | {"day": "Wednesday"}]],
        "ci-triage",
        "CI Triage",
    ),
    "descriptions swapped": (
        [[but(CI, "Docs Writers Hour"), but(DOCS, "CI Triage"), MAIN]],
        "ci-triage",
        "Docs Writers Hour",
    ),
    "split": (
        [[but(CI, "CI Triage (East)", time="2:00"), but(CI, "CI Triage (West)"), DOCS, MAIN]],
        "ci-triage",
        "CI Triage (West)",
    ),
    "a namesake comes first": (
        [[CI | {"day": "Friday"}, CI, DOCS, MAIN], [CI | {"day": "Friday"}, HEALTH, DOCS, MAIN]],
        "ci-triage",
        "Test Health",
    ),
    "its old name is reused": (
        [[HEALTH, DOCS, MAIN], [CI | {"day": "Friday"}, HEALTH, DOCS, MAIN]],
        "ci-triage",
        "Test Health",
    ),
    "dropped and restored": ([[DOCS, MAIN], [MAIN, DOCS, CI]], "ci-triage", "CI Triage"),
    "main ranks lower": ([[CI, DOCS, but(MAIN, "Plans and Triage")]], None, "Plans and Triage"),
    "another ranks higher": ([[CI, but(DOCS, REGULAR), MAIN]], None, "Weekly Sync"),
    "a new one ranks higher": ([[CI, DOCS, meeting(REGULAR, "Friday"), MAIN]], None, "Weekly Sync"),
    "main is replaced": (
        [[CI, DOCS, meeting("Bug Scrub", "Friday", url="")]],
        "weekly-sync",
        "Bug Scrub",
    ),
    "main is restored": ([[CI, DOCS], [CI, DOCS, MAIN]], None, "Weekly Sync"),
}


@pytest.mark.parametrize("is_polled", cases([True, False], everyday=[False]))
@pytest.mark.parametrize(("versions", "key", "title"), CHANGES.values(), ids=CHANGES)
def test_topics_stay_with_their_meeting(project, topics, versions, key, title, is_polled):
    for day, meetings in enumerate(versions, start=10):
        if is_polled:
            sync_git()
        commit(project, *meetings, on=f"2021-06-{day}")
    sync_git()
    agendas = {each: agenda(each) for each in {key, *TOPICS}}
    assert agendas[key] == (title, [TOPICS.get(key, "Plans")])
    assert {each: agendas[each][1] for each in TOPICS} == {k: [v] for k, v in TOPICS.items()}


def test_every_key_that_a_meeting_has_had_works_in_entries_and_addresses(project, topics):
    commit(project, HEALTH, DOCS, MAIN, on="2021-06-10")
    enter("2021-06-11", Cancellation(sig="node", meeting="test-health", day="2021-06-30"))
    enter("2021-06-11", Cancellation(sig="node", meeting="ci-triage", day="2021-07-07"))
    commit(project, but(CI, "Green Builds"), DOCS, MAIN)
    sync_git()
    for key in ("ci-triage", "test-health", "green-builds"):
        assert (scope(key).meeting.key, str(scope(key).meeting.day)) == ("ci-triage", "2021-07-14")
    with pytest.raises(NotFoundError):
        scope("never-held")


@pytest.mark.real_sync
@pytest.mark.parametrize(
    "cause", cases(["force push", "damaged clone", "new parsers"], everyday=["force push"])
)
def test_keys_outlast_a_fresh_read(project, topics, cause):
    sync_git()
    commit(project, HEALTH, DOCS, but(MAIN, "Plans and Triage"))
    if cause == "force push":
        project.community.git("checkout", "--orphan", "squashed")
        project.community.commit("2021-06-21", {})
        project.community.git("branch", "-M", "master")
    elif cause == "damaged clone":
        shutil.rmtree(settings.SIGTRACK.data_dir / "git" / "community.git" / "objects")
    else:
        Source.objects.filter(name="community").update(cursor={"parsers": 0})
    sync_git()
    assert agenda("ci-triage") == ("Test Health", ["Flakes"])
    assert agenda() == ("Plans and Triage", ["Plans"])


def test_a_database_whose_meetings_have_no_keys_gets_them_from_git(project, topics):
    commit(project, HEALTH, DOCS, MAIN)
    sync_git()
    for row in FileRevision.objects.filter(kind="sigs"):
        row.json = row.json.replace('"keys"', '"unread"').replace('"main_order"', '"unread"')
        row.save()
    Source.objects.filter(name="community").update(cursor={"parsers": 8})
    assert agenda() == ("Weekly Sync", ["Plans"])
    sync_git()
    assert agenda("ci-triage") == ("Test Health", ["Flakes"])


def test_a_broken_version_costs_no_key(project, topics):
    sync_git()
    project.community.commit("2021-06-10", {"sigs.yaml": "sigs: ["})
    sync_git()
    commit(project, HEALTH, DOCS, MAIN)
    sync_git()
    assert agenda("ci-triage") == ("Test Health", ["Flakes"])


def test_a_dropped_meeting_keeps_its_notes_to_itself(project, topics, client):
    said = Decision(sig="node", topic_id=topics["ci-triage"].id, day="2021-06-09", text="Retry")
    enter("2021-06-09", said)
    commit(project, DOCS, MAIN, meeting("Drivers Forum", "Friday"))
    sync_git()
    notes = export("notes", as_of=NOW, meeting="ci-triage", day="2021-06-09")
    assert (notes["meeting_title"], notes["topics"][0]["text"]) == ("CI Triage", "Flakes")
    with pytest.raises(NotFoundError):
        export("notes", as_of=NOW, day="2021-06-09")
    assert scope("ci-triage").meeting.calendar is None
    assert agenda("drivers-forum") == ("Drivers Forum", [])
    for page in ("", "?meeting=ci-triage", "notes/?meeting=ci-triage"):
        assert "CI Triage (not in sigs.yaml)" in client.get(f"/sig/node/{page}").text


def test_entries_under_a_key_that_git_never_had_stay_in_reach(project, topics, client):
    enter("2021-06-02", Topic(sig="node", meeting="book-club", day="2021-06-08", text="Novels"))
    sync_git()
    assert (agenda()[1], agenda("book-club")[1]) == (["Plans"], ["Novels"])
    assert "?meeting=book-club" in client.get("/sig/node/").text
