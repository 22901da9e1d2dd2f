"""Changing one's mind about a meeting, through the forms of its pages."""

import pytest

from sigtrack.domain.entries import ActionDone, ActionItem, Decision, Topic
from sigtrack.domain.meeting.topics import split_topics
from sigtrack.jobs.meeting_reports import store_due_reports
from tests.exports.reading import written
from tests.invented import at, pull
from tests.project import all_entries, enter, export
from tests.web.people import sign_in

FIRST, SECOND, THIRD = "2021-06-22", "2021-06-29", "2021-07-06"
NOTES = "/sig/node/notes/"


def bring(text, day=FIRST, author="bo_lind", **more):
    return enter("2021-06-20", Topic(sig="node", day=day, text=text, **more), author)


def assign(text, day=FIRST, **more):
    said = ActionItem(sig="node", day=day, text=text, owner="bo_lind", **more)
    return enter(f"{FIRST}T17:20", said)


def texts(report, what="topics", **options):
    return [row["text"] for row in export(report, **options)[what]]


def notes(day):
    return {key: export("notes", day=day)[key] for key in ("topics", "action_items")}


def test_a_typo_in_a_discussed_topic_is_corrected_on_every_date(chair):
    topic, _ = bring("Wram pools"), bring("Swap")
    enter(f"{FIRST}T17:10", Decision(sig="node", topic_id=topic.id, day=FIRST, text="Yes."))
    action = assign("Wirte it up", topic_id=topic.id)
    page = chair.opens(NOTES, on="2021-06-25")
    form = page.form("Edit", topic.id)
    assert (form.values["text"], form.options) == ("Wram pools", {})
    assert "Warm pools" in form.send(text="Warm pools", presenter="@ana_author").message
    page.form("Edit", action.id).send(text="Write it up", owner="cy_marsh")

    for report in (export("notes"), export("meeting", as_of=f"{FIRST}T17:30")):
        row, [to_do] = report["topics"][0], report["action_items"]
        assert (row["id"], row["text"], row["is_edited"]) == (topic.id, "Warm pools", True)
        assert (row["author"], row["presenter"]) == ("bo_lind", "ana_author")
        assert (row["decisions"][0]["text"], to_do["owner"]) == ("Yes.", "cy_marsh")
    said = written("notes", "md", as_of="now").decode()
    assert "- Warm pools (edited) · bo_lind, presented by ana_author" in said
    assert chair.opens(f"/sig/node/?as_of={FIRST}").offers("Edit", topic.id)


def test_an_edit_can_be_undone_and_redone(chair):
    bring("One")
    page = chair.opens().form("Edit").send(text="Two").form("Undo", "/undo/").send()
    assert [(x["text"], x["is_edited"]) for x in export("meeting")["topics"]] == [("One", False)]
    assert page.form("Redo").send().offers("Undo", "/undo/")
    assert texts("meeting") == ["Two"]


def test_postponing_a_topic_leaves_it_in_earlier_notes(chair):
    bring("Pools")
    chair.opens(on="2021-06-25").form("Edit").send(day=THIRD)
    assert (texts("notes"), texts("meeting")) == (["Pools"], [])
    assert texts("meeting", "later_topics") == texts("meeting", as_of=THIRD) == ["Pools"]


def test_only_its_author_and_editors_may_edit_a_topic(chair, client):
    topic = bring("Pools")
    for login, status in [("sam_stranger", 403), ("stef_storage", 403), ("bo_lind", 302)]:
        sign_in(client, login)
        sent = client.post(f"/entries/edit/{topic.id}/", {"text": login, "day": FIRST})
        assert sent.status_code == status
    assert client.post(f"/entries/erase/{topic.id}/").status_code == 403
    assert texts("meeting") == ["bo_lind"]
    for login, verb, status in [("cleo_chair", "retract", 302), ("bo_lind", "restore", 403)]:
        sign_in(client, login)
        assert client.post(f"/entries/{verb}/{topic.id}/").status_code == status


def test_an_edit_cannot_move_an_entry_to_another_sig(chair):
    bring("Pools")
    chair.opens().form("Edit").send(text="Still ours", sig="storage", afterwards="True")
    assert texts("meeting") == ["Still ours"]


def test_a_stale_edit_shows_both_texts_and_saves_neither(chair):
    bring("One")
    old, new = chair.opens().form("Edit"), chair.opens().form("Edit")
    new.send(text="Theirs", presenter="ana")
    refused = old.send(text="Mine")
    assert (refused.status, texts("meeting")) == (409, ["Theirs"])
    assert ("Theirs" in refused.text, refused.forms[0].values["text"]) == (True, "Mine")
    refused.forms[0].send()
    assert [(x["text"], x["presenter"]) for x in export("meeting")["topics"]] == [("Mine", "ana")]


@pytest.mark.slow
def test_a_mistake_in_a_stale_form_does_not_make_it_fresh(chair):
    bring("One")
    old = chair.opens().form("Edit")
    chair.opens().form("Edit").send(text="Theirs")
    assert old.send(text=" ").forms[0].send(text="Mine").status == 409


@pytest.mark.slow
def test_a_stale_withdrawal_takes_nothing_that_it_has_not_seen(chair):
    bring("One")
    old = chair.opens().form("Withdraw")
    chair.opens().form("Edit").send(text="Rewritten")
    assert "Nothing was done" in old.send().message
    assert texts("meeting") == ["Rewritten"]


@pytest.mark.parametrize("button", ["Withdraw", "Reopen", "action"])
def test_taking_something_back_leaves_earlier_notes_and_can_be_taken_back(chair, button):
    topic, reached = bring("Left over"), bring("Reached")
    action, done = assign("Open", topic_id=reached.id), assign("Finished")
    enter("2021-06-28", ActionDone(sig="node", action_id=done.id))
    page = chair.opens(NOTES if button == "Reopen" else "/sig/node/", on="2021-07-01")
    before, agenda = [notes(FIRST), notes(SECOND)], export("meeting")
    label, about = {"Withdraw": (button, topic.id), "action": ("Withdraw", action.id)}.get(
        button, (button, "")
    )
    page = page.form(label, about).send()
    assert export("meeting") != agenda
    assert [notes(FIRST), notes(SECOND)] == before
    page.form("Put back", "/undo/").send()
    assert export("meeting") == agenda


def test_what_was_undone_can_be_put_back_later_and_only_editors_see_it(chair, client):
    topic = bring("Second thoughts", SECOND)
    chair.opens().form("Withdraw").send()
    client.logout()
    assert "Second thoughts" not in chair.opens(NOTES).text
    sign_in(client, "cleo_chair")
    chair.opens("/sig/node/entries/", on="2021-06-27").form("Put back", topic.id).send()
    assert texts("meeting") == ["Second thoughts"]


def test_a_meetings_own_notes_can_lose_a_mistaken_action_item(chair):
    assign("Never agreed")
    chair.opens(NOTES, on="2021-06-25").form("Remove").send()
    assert texts("notes", "action_items") == texts("meeting", "action_items") == []


def test_cancelling_carries_topics_and_action_items_on(chair):
    topic = bring("Pools")
    chair.opens().form("Add an action item", topic.id).send(text="Ask", owner="bo_lind")
    chair.opens().form("Cancel this meeting").send()
    report = export("meeting", as_of=SECOND)
    assert [(x["text"], x["is_discussed"]) for x in report["topics"]] == [("Pools", False)]
    assert [(x["text"], x["day"]) for x in report["action_items"]] == [("Ask", SECOND)]


@pytest.mark.slow
def test_undoing_a_cancellation_keeps_what_was_noted_meanwhile_in_view(chair):
    topic = bring("Pools")
    page = chair.opens().form("Cancel this meeting").send()
    page.form("Note a decision", topic.id).send(text="Yes.")
    page.form("Add an action item").send(text="Ask", owner="bo_lind")
    chair.opens().form("Undo", "/retract/").send()
    for moment in ("2021-06-21", THIRD):
        chair.opens(on=moment)
        held = notes(FIRST)
        assert held["topics"][0]["decisions"][0]["text"] == "Yes."
        assert [(x["text"], x["day"]) for x in held["action_items"]] == [("Ask", FIRST)]
    assert notes(SECOND)["topics"] == []


def test_cancel_another_opens_on_a_day_to_come(chair):
    form = chair.opens().form("Cancel another")
    assert (form.values["day"], form.options["day"][-1]) == (SECOND, "2021-06-15")


@pytest.mark.slow
def test_a_topic_that_is_added_after_a_meeting_goes_to_the_next(chair):
    old = chair.opens(on=f"{FIRST}T17:30").form("Add a topic")
    old.send(text="In time")
    chair.opens(on=f"{FIRST}T20:00").form("Add a topic").send(text="Late")
    assert "29 Jun 2021" in old.send(text="From an old tab").message
    enter(f"{FIRST}T20:00", Topic(sig="node", day=FIRST, text="From a backup"))
    assert texts("notes") == texts("meeting") == ["In time"]
    assert texts("meeting", "later_topics") == ["Late", "From an old tab", "From a backup"]


def test_an_editor_adds_a_topic_to_a_past_meeting_and_to_no_other(chair, client):
    form = chair.opens(f"{NOTES}?day={FIRST}", on="2021-07-01").form("Add a topic")
    form.send(text="Came up")
    assert [(x["text"], x["is_discussed"]) for x in notes(FIRST)["topics"]] == [("Came up", True)]
    assert notes(SECOND)["topics"] == texts("meeting") == []
    sign_in(client, "ana_author")
    assert form.send(text="Mine too").status == 403


@pytest.mark.parametrize(("time", "shown_on"), [("09:00", 1), ("17:30", 1), ("21:00", 2)])
def test_an_item_that_is_done_on_the_meetings_day_shows_as_done_once(chair, time, shown_on):
    action = assign("Write it up")
    enter(f"{SECOND}T{time}", ActionDone(sig="node", action_id=action.id))
    chair.opens(on="2021-07-13")
    days = [FIRST, SECOND, THIRD, "2021-07-13"]
    done = [day for day in days for row in notes(day)["action_items"] if row["done_at"]]
    assert done == [days[shown_on]]


@pytest.mark.parametrize(
    ("pasted", "topics"),
    [
        ("- A\n- B", ["A", "B"]),
        ("  * A\n\n  * B\n     * under\n  more", ["A", "B\n- under\nmore"]),
        ("•\tA\n•\tB", ["A", "B"]),
        ("● A\n○ under\n● B", ["A\n- under", "B"]),
        ("1. A\n2) B\n\t- under", ["A", "B\n- under"]),
        ("- [ ] A\n- [x] B\n- ", ["A", "B"]),
        ("Oct 14, 2025\nAgenda for Tuesday:\n* A\n* B", ["A", "B"]),
        ("• <https://example.org/x|The doc>\n▪︎ under", ["The doc https://example.org/x\n- under"]),
        ("Agenda order\n- A\n- B", ["Agenda order\n- A\n- B"]),
        ("Pools\n- Size\n- Cost", ["Pools\n- Size\n- Cost"]),
        ("1.34 is late\n-1 from me", ["1.34 is late\n-1 from me"]),
        ("*Urgent*: pools", ["*Urgent*: pools"]),
    ],
)
def test_a_list_is_read_as_people_paste_it(pasted, topics):
    assert split_topics(pasted) == topics


def test_a_pasted_list_becomes_topics_that_one_undo_takes_back(chair):
    page = chair.opens().form("Add a topic").send(text="  - Is KEP-100 late?\r\n  - Swap\r\n")
    first, second = export("meeting")["topics"]
    assert (first["subjects"][0]["name"], second["text"]) == ("KEP-100", "Swap")
    page.form("Undo", "/undo/").send()
    assert texts("meeting") == []


def test_a_bare_number_has_no_repository_until_it_is_read(chair, project):
    def subject():
        [about] = export("meeting")["topics"][0]["subjects"]
        return about["repo"], about["url"] is not None

    chair.opens().form("Add a topic").send(text="Review", link="#77")
    assert (subject(), all_entries()[0].content.link) == ((None, False), "#77")
    project.load(pull(77, "2021-06-01", repo="example/agent"))
    assert subject() == ("example/agent", True)
    project.load(pull(77, "2021-06-22T12:00"))
    chair.opens(on="2021-06-22")
    assert subject() == ("example/agent", True)


def test_one_page_holds_the_history_of_every_meeting(chair, client):
    topic = bring("Flakes", "2021-06-24", meeting="triage")
    enter("2021-06-24T09:10", Decision(sig="node", topic_id=topic.id, day="2021-06-24", text="Go."))
    store_due_reports(at("2021-06-24T08:30"))
    file = "/sig/node/reports/2021-06-24T09:00:00Z/?meeting=triage"
    for path in ("entries/", "reports/", f"reports/{FIRST}T17:00:00Z/"):
        page = chair.opens(f"/sig/node/{path}", on="2021-06-25")
        assert page.response.request["PATH_INFO"] == NOTES
        assert ("Decided: Go." in page.text, file in page.text) == (True, True)
    assert "Flakes" in client.get(f"{file}&format=md").text
    assert "Flakes" not in client.get(f"/sig/node/reports/{FIRST}T17:00:00Z/?format=md").text
    assert "as it was stored" in chair.opens(file).text


@pytest.mark.slow
def test_withdrawing_a_topic_leaves_another_with_the_same_words(chair, client):
    _, mine = bring("Pools", author="cleo_chair"), bring("Mine")
    sign_in(client, "bo_lind")
    chair.opens().form("Edit", mine.id).send(text="Pools").form("Withdraw", mine.id).send()
    assert [row["author"] for row in export("meeting")["topics"]] == ["cleo_chair"]


def test_neither_a_member_nor_an_old_undo_takes_a_topic_out_of_past_notes(chair, client):
    theirs, page = bring("Theirs"), chair.opens().form("Add a topic").send(text="Mine")
    chair.opens(on="2021-07-01")
    page.form("Undo", "/undo/").send()
    sign_in(client, "bo_lind")
    assert chair.opens().form("Withdraw", theirs.id).send(is_mistake="1").status == 403
    assert (texts("notes", day=FIRST), texts("meeting")) == (["Theirs", "Mine"], ["Theirs"])


@pytest.mark.slow
def test_saving_something_again_offers_no_undo_of_an_old_save(chair):
    chair.opens().form("Add a topic").send(text="- A\n- B", day=THIRD)
    page = chair.opens(on="2021-07-01").form("Add a topic").send(text="B", day=THIRD)
    assert ("saved already" in page.message, page.offers("Undo", "/undo/")) == (True, False)


@pytest.mark.slow
def test_nothing_moves_between_meetings_that_are_over(chair):
    bring("Pools")
    chair.opens().form("Note a decision").send(text="Yes.").form("Remove").send()
    chair.opens().form("Cancel this meeting").send()
    _, decision, cancellation = all_entries()
    page, before = chair.opens(NOTES, on="2021-07-01"), notes(SECOND)
    assert "has been cancelled since" in page.form("Put back", decision.id).send().message
    assert "has been held since" in page.form("Undo", cancellation.id).send().message
    assert page.form("Edit", cancellation.id).send(day=THIRD).status == 400
    old = chair.opens(f"{NOTES}?day=2021-06-15").form("Add an action item")
    old.send(text="Late", owner="bo_lind")
    assert (notes(SECOND), texts("meeting", "action_items")) == (before, ["Late"])


@pytest.mark.slow
def test_a_stale_reopen_does_not_claim_to_have_worked(chair):
    assign("Write it up")
    old = chair.opens(on="2021-06-25").form("Done").send().form("Reopen")
    chair.opens().form("Reopen").send().form("Done").send()
    assert "Nothing was done" in old.send().message
