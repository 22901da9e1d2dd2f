"""What people bring to a meeting, what is decided, and where it shows afterwards."""

import html
import re

import pytest

from sigtrack import clock
from sigtrack.config import ConfigFile
from sigtrack.domain.entries import ActionDone, ActionItem, Cancellation, Decision, Topic
from sigtrack.notify.digest import digest
from sigtrack.reports.meeting.report import meeting_report
from sigtrack.reports.scope import resolve_scope
from sigtrack.store import models
from sigtrack.sync import archives
from tests.exports.reading import texts, written
from tests.feature import code_pull, kep_files, tracking_issue
from tests.invented import CODE, at, event, pull, repo_file
from tests.project import SIGS_YAML, all_entries, enter, export, job_fails, polled, sync_git
from tests.web.people import sign_in

FIRST, SECOND, THIRD = "2021-06-22", "2021-06-29", "2021-07-06"
NOW = at("2021-06-28")
MORE_MEETINGS = """\
  - description: CI and triage
    day: Wednesday
    time: "10:00"
    tz: UTC
    frequency: biweekly
    url: https://call.example/ci
    archive_url: javascript:alert(1)
- dir: sig-storage"""
CI = "ci-and-triage"

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture(autouse=True, scope="module")
def _project(module_project):
    module_project.enhancements.commit("2021-05-05", kep_files())
    module_project.community.commit(
        "2020-02-01", {"sigs.yaml": SIGS_YAML.replace("- dir: sig-storage", MORE_MEETINGS)}
    )
    sync_git()
    module_project.load(tracking_issue(), code_pull(1, event("2021-06-25", "merged")))
    polled("2021-01-01", "2021-08-01")


@pytest.fixture(autouse=True)
def _now(monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: NOW)


def bring(text, link=None, day=FIRST, **more):
    return enter("2021-06-20", Topic(sig="node", day=day, text=text, link=link, **more), "bo_lind")


def decide(topic, text, day=FIRST):
    return enter(f"{day}T17:30", Decision(sig="node", topic_id=topic.id, day=day, text=text))


def assign(text, owner="bo_lind", **origin):
    origin = origin or {"day": FIRST}
    return enter(f"{FIRST}T17:40", ActionItem(sig="node", text=text, owner=owner, **origin))


def on_agenda(day, what="topics", **options):
    return [row["text"] for row in export("meeting", as_of=day, **options)[what]]


def post_topic(client, login, **values):
    sign_in(client, login)
    return client.post("/entries/add/topic/", {"sig": "node", "day": SECOND, "text": "Hi"} | values)


def test_a_topic_moves_on_until_a_meeting_reaches_it():
    reached, _ = bring("Reached"), bring("Left over")
    bring("Later", day=THIRD)
    decide(reached, None)
    assert [on_agenda(day) for day in (FIRST, SECOND, THIRD)] == [
        ["Reached", "Left over"],
        ["Left over"],
        ["Left over", "Later"],
    ]
    assert on_agenda(SECOND, "later_topics") == ["Later"]


def test_a_cancelled_meetings_topics_go_to_the_next():
    bring("Kept", day=SECOND)
    assert "last week" in written("meeting", "md", as_of=THIRD, since="").decode().lower()
    enter("2021-06-24", Cancellation(sig="node", day=SECOND))
    report = export("meeting", as_of=SECOND)
    assert (report["day"], [row["text"] for row in report["topics"]]) == (THIRD, ["Kept"])
    text = written("meeting", "md", as_of=THIRD, since="").decode()
    assert ("22 Jun 2021" in text, "last week" in text.lower()) == (True, False)


@pytest.mark.parametrize(
    ("text", "link", "name", "state"),
    [
        ("A", "KEP-100", "KEP-100", "at_risk"),
        ("Is kep 100 late?", None, "KEP-100", "at_risk"),
        ("A", "https://github.com/kubernetes/enhancements/issues/100", "KEP-100", "at_risk"),
        (f"Who reviews https://github.com/{CODE}/pull/1?", None, "#1", "merged"),
        ("A", "KEP-7", "KEP-7", "unknown"),
        ("A", f"https://github.com/{CODE}/pull/1/files", "#1", "merged"),
        ("A", f"{CODE}#999", "#999", "unknown"),
        ("A", "https://docs.example/plan", "docs.example", None),
    ],
)
def test_a_links_status_shows_beside_its_topic(text, link, name, state):
    bring(text, link)
    [subject] = export("meeting")["topics"][0]["subjects"]
    assert (subject["name"], subject["state"]) == (name, state)


def test_notes_keep_the_status_of_their_day():
    decide(bring("The code", f"{CODE}#1"), "Merge it.")
    assert export("notes", day=FIRST)["topics"][0]["subjects"][0]["state"] == "waiting_on_reviewer"


def test_an_action_item_returns_until_it_is_done_and_shows_on_its_owners_page(read):
    action = assign("Write it up")
    assign("Freeze sooner", "cy_marsh", release="1.22")
    assert on_agenda(THIRD, "action_items") == ["Write it up", "Freeze sooner"]
    assert "Write it up" in read("/people/Bo_Lind/")

    enter("2021-06-27", ActionDone(sig="node", action_id=action.id))
    last_time = export("meeting", as_of=SECOND)["action_items"]
    assert [(row["text"], bool(row["done_at"])) for row in last_time] == [
        ("Freeze sooner", False),
        ("Write it up", True),
    ]
    assert on_agenda(THIRD, "action_items") == ["Freeze sooner"]
    assert "Write it up" not in read("/people/bo_lind/")


def test_a_keps_page_lists_the_meetings_that_discussed_it(read):
    decide(bring("Is it late?", "KEP-100"), "It stays in.")
    bring("Never reached", "KEP-100")
    page = read("/keps/100/")
    assert ("It stays in." in page, "22 Jun 2021" in page) == (True, True)
    assert [text in page for text in ("Is it late?", "Never reached")] == [True, False]


@pytest.mark.parametrize("extension", ["md", "html", "csv", "xlsx"])
def test_exports_hold_all_that_was_written(extension):
    decide(bring("Is it late", "KEP-100"), "It stays in")
    assign("Write it up")
    for report in ("meeting", "notes"):
        said = " ".join(texts(written(report, extension, as_of=FIRST), extension))
        wanted = ("Is it late", "KEP-100", "It stays in", "Write it up")
        assert [each for each in wanted if each not in said] == []


def test_the_digest_carries_the_topics_and_the_open_action_items():
    bring("Pools")
    assign("Write it up")
    enter("2021-06-23", ActionDone(sig="node", action_id=assign("Finished").id))
    said = repr(digest(meeting_report(resolve_scope("node", {}, NOW))))
    assert [each in said for each in ("Pools", "Write it up", "Finished")] == [True, True, False]


def test_what_people_write_stays_text_on_every_page(client):
    evil = "<script>alert(1)</script>"
    topic = bring(evil, "KEP-100")
    decide(topic, evil)
    assign(evil)
    slide = f"/sig/node/?as_of={FIRST}&present=1&slide=topic-{topic.id}"
    for path in ("/sig/node/", "/sig/node/notes/", "/keps/100/", "/people/bo_lind/", slide):
        page = client.get(path).text
        assert ("&lt;script&gt;alert" in page, evil in page) == (True, False)


def test_a_backup_holds_the_notes(tmp_path):
    decide(bring("Pools", "KEP-100"), "Yes.")
    assign("Write it up")
    before = export("notes")
    archives.dump(tmp_path / "backup.jsonl", NOW)
    models.Entry.objects.all().delete()
    archives.load(tmp_path / "backup.jsonl", NOW)
    assert export("notes") == before


@pytest.mark.parametrize(
    ("login", "status"),
    [("cleo_chair", 302), ("Ana_Author", 302), ("olu_owner", 302), ("sam_stranger", 403)],
)
def test_who_may_bring_a_topic(project, client, login, status):
    project.load(repo_file("pkg/kubelet/OWNERS", "reviewers: [olu_owner]\nlabels: [sig/node]\n"))
    assert post_topic(client, login).status_code == status
    assert ("Add a topic" in client.get("/sig/node/").text) == (status == 302)


def test_a_setting_opens_topics_to_anyone_but_nothing_else(client, configure):
    configure(file=ConfigFile.model_validate({"sigs": {"node": {"open_topics": True}}}))
    other, own, theirs = bring("Theirs"), assign("Mine", "sam_stranger"), assign("Theirs")
    assert post_topic(client, "sam_stranger").status_code == 302
    assert post_topic(client, "sam_stranger", sig="storage").status_code == 403
    [topic] = (each for each in all_entries() if each.author == "sam_stranger")

    def status(path, **values):
        return client.post(f"/entries/{path}/", {"sig": "node"} | values).status_code

    assert status("add/decision", topic_id=topic.id, day=SECOND, text="Yes") == 403
    assert [status(f"retract/{each.id}") for each in (other, topic)] == [403, 302]
    assert [status("add/action_done", action_id=each.id) for each in (theirs, own)] == [403, 302]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"link": "100"}, "Write KEP-100 for the KEP, or #100"),
        ({"link": "javascript:alert(1)"}, "an address beginning with https://"),
        ({"day": "2021-06-30"}, "There is no meeting on 30 Jun 2021"),
        ({"day": "2022-06-28"}, "Choose a meeting from 29 Jun 2021"),
    ],
)
def test_a_topic_that_could_not_take_effect_is_refused(client, values, cause):
    response = post_topic(client, "cleo_chair", **values)
    assert (response.status_code, cause in response.text) == (400, True)


def test_a_topic_with_a_decision_cannot_be_withdrawn(client):
    topic = bring("Pools")
    decide(topic, "Yes.")
    sign_in(client, "bo_lind")
    assert "stays in its meeting" in client.post(f"/entries/retract/{topic.id}/", follow=True).text
    assert on_agenda(FIRST) == ["Pools"]


def test_each_meeting_has_its_own_page_and_one_on_tests_opens_on_them(project, client):
    job_fails("node-e2e", NOW)
    bring("Main business")
    bring("Flakes", day="2021-06-30", meeting=CI)
    assert (on_agenda("now"), on_agenda("now", meeting=CI)) == (["Main business"], ["Flakes"])
    page = client.get("/sig/node/", {"meeting": CI}).text
    assert re.findall(r'<section id="([\w-]+)"', page)[:2] == ["tests", "topics"]
    assert ('href="https://call.example/ci"' in page, "javascript:" in page) == (True, False)
    assert CI in client.get("/sig/node/", {"meeting": "other"}).text


def test_unknown_weeks_are_asked_for_once(client, read):
    assert "does not say which weeks" in read("/sig/node/", meeting=CI)
    sign_in(client, "cleo_chair")
    client.post("/entries/add/meeting_weeks/", {"sig": "node", "meeting": CI, "day": "2021-07-07"})
    assert "does not say which weeks" not in read("/sig/node/", meeting=CI)
    report = export("meeting", meeting=CI)
    assert (report["day"], report["week"]["since"]) == ("2021-07-07", "2021-06-23T10:00:00Z")


def test_a_slides_links_keep_the_date_and_the_mode(client):
    bring("Pools")
    page = client.get("/sig/node/", {"present": 1, "as_of": FIRST}).text
    links = re.findall(r'href="([^"]*slide=[^"]*)"', page)
    assert len(links) > 2
    assert [x for x in links if "present=1" not in x or f"as_of={FIRST}" not in x] == []


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ({"link": "PR 1"}, ["#1"]),
        ({"link": "PR #1, kep 100 and docs.example/d/a,b"}, ["#1", "KEP-100", "docs.example"]),
        ({"link": "#1,#999"}, ["#1", "#999"]),
        ({"text": "Can someone review #1? It is our #4 priority"}, ["#1"]),
        ({"text": "See https://docs.example/d/plan#1"}, []),
        ({"text": "KEP #100", "link": "KEP-100"}, ["KEP-100"]),
    ],
)
def test_links_are_read_as_people_type_them(client, values, names):
    assert post_topic(client, "cleo_chair", **values).status_code == 302
    assert [each["name"] for each in export("meeting")["topics"][0]["subjects"]] == names


def test_a_bare_number_is_the_sigs_own_item_in_whichever_repository(project, client):
    ours = {"labels": ["sig/node"], "repo": "example/agent"}
    project.load(pull(7, "2021-06-01", **ours), pull(8, "2021-06-01", **ours), code_pull(8))
    post_topic(client, "cleo_chair", link="#7")
    assert export("meeting")["topics"][0]["subjects"][0]["repo"] == "example/agent"
    assert "#8 could be example/agent#8 or " in post_topic(client, "cleo_chair", link="#8").text
    post_topic(client, "cleo_chair", link="#999")
    assert "has not read #999" in client.get("/sig/node/").text


def move(client, topic, way, past):
    sign_in(client, "cleo_chair")
    values = {"sig": "node", "topic_id": topic.id, "past": past.id, "way": way}
    assert client.post("/entries/add/topic_order/", values).status_code == 302


def test_a_move_in_an_old_tab_undoes_no_other(client):
    a, b, c, d = map(bring, "ABCD")
    move(client, d, "up", c)
    move(client, a, "down", b)
    assert on_agenda("now") == list("BADC")


def test_ordering_the_next_agenda_leaves_past_notes_as_they_were(client):
    a, b = map(bring, "AB")
    move(client, b, "up", a)
    assert [row["text"] for row in export("notes", day=FIRST)["topics"]] == list("AB")


def test_the_copied_notes_nest_what_was_said_under_its_topic():
    topic, _ = bring("Pools\n- Size\n- Cost", "https://docs.example/plan"), bring("Swap")
    decide(topic, "Yes.")
    assign("Write it up", day=FIRST, topic_id=topic.id)
    assert (
        "- Pools · bo_lind\n"
        "  - Size\n"
        "  - Cost\n"
        "  - [docs.example](https://docs.example/plan)\n"
        "  - Decided: Yes.\n"
        "  - Action for bo_lind: Write it up\n"
        "- Swap · bo_lind\n"
        "  - Not reached, so it moved to the next meeting\n"
    ) in written("notes", "md", day=FIRST, as_of="now").decode()


def test_the_agenda_and_the_notes_are_two_views_of_one_meeting(client):
    def switch(page, name):
        url = re.search(rf'href="([^"]*)"[^>]*>{name}</a>', page)[1]
        return client.get(html.unescape(url)).text

    decide(bring("Pools"), "It stays in.")
    notes = switch(client.get("/sig/node/", {"as_of": f"{FIRST}T17:00"}).text, "Notes")
    assert "It stays in." in notes
    assert "Tue 22 Jun<" in switch(notes, "Agenda")
    assert "Tue 29 Jun 2021<" in switch(client.get("/sig/node/").text, "Notes")
