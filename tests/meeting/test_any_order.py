"""Whatever people do, in any order and from tabs of any age, no words are lost or misplaced."""

import json
import re
from datetime import date, timedelta
from itertools import count
from random import Random

import pytest

from sigtrack.domain.entries import ActionItem, Cancellation, Decision, Topic
from sigtrack.domain.errors import NotFoundError
from sigtrack.store import entries
from tests.invented import at
from tests.project import all_entries, export
from tests.sync.polling import rolled_back
from tests.web.tabs import Tab

START = at("2021-06-21T12:00")
FIRST_DAYS = {"": date(2021, 6, 15), "triage": date(2021, 6, 17)}
WORD = re.compile(r"word\d+")
# These never change the notes of a meeting that is over, but for their wording.
HARMLESS = {"Withdraw", "Reopen", "Done", "Up", "Down", "Edit"}


class Meetings:
    """This keeps a chair's tabs, and checks what should hold of all that was typed into them."""

    def __init__(self, chair, random, done):
        self.chair, self.random, self.done, chair.now = chair, random, done, START
        self.words = (f"word{n}" for n in count(100))
        self.tabs = []  # each with its meeting
        self.meeting_of, self.day_of = {}, {}  # by an entry's id; by word
        self.shown = self.look()
        for meeting in (*FIRST_DAYS, ""):
            self.send(
                meeting, self.open(meeting, f"/sig/node/?meeting={meeting}").form("Add a topic")
            )

    def step(self):
        moves = {self.open_a_page: 2, self.time_passes: 1, self.edit_in_two_tabs: 1, self.click: 10}
        self.random.choices(list(moves), list(moves.values()))[0]()

    def open(self, meeting, address):
        self.tabs.append((meeting, Tab(self.chair.client, address)))
        return self.tabs[-1][1]

    def open_a_page(self):
        meeting, page = (
            self.random.choice(["", "", "triage"]),
            self.random.choice(["", "", "notes/"]),
        )
        self.open(meeting, f"/sig/node/{page}?meeting={meeting}")

    def time_passes(self):
        before = self.past_notes()
        self.chair.now += timedelta(hours=self.random.choice([1, 29, 31, 70, 168]))
        self.check()
        assert before.items() <= self.past_notes().items()

    def edit_in_two_tabs(self):
        meeting, tab = self.random.choice(self.tabs[-6:])
        if addresses := [url for label, url in tab.menus if label == "Edit"]:
            url = self.random.choice(addresses)
            for each in [self.open(meeting, url) for _ in range(2)]:
                if each.offers("Save"):
                    self.send(meeting, each.form("Save"))

    def click(self):
        meeting, tab = self.random.choice([*self.tabs[-6:], *[self.tabs[-1]] * 6])
        offers = [(x.label, x) for x in tab.forms if "/erase/" not in x.action] + tab.menus
        if labels := sorted({label for label, _ in offers} - {"Erase"}):
            label = self.random.choice(labels)
            form = self.random.choice([each for name, each in offers if name == label])
            if isinstance(form, str):  # the form opens now, and may be sent much later
                self.open(meeting, form)
            else:
                chosen = {name: self.random.choice(x[:3]) for name, x in form.options.items()}
                self.send(meeting, form, chosen)

    def send(self, meeting, form, chosen=None):
        word, is_edit = next(self.words), "/edit/" in form.action
        typed = {"text": word} if "text" in form.values and "text" not in form.fixed else {}
        typed |= {"owner": "bo_lind"} if "owner" in form.values else {}
        held, past = {x.id: x for x in all_entries()}, self.past_notes()
        after = form.send(**typed, **chosen or {})
        self.done.add(("Edit" if is_edit else form.label, after.status))
        assert after.status in (200, 400, 409)
        self.tabs.append((meeting, after))

        if "text" in typed and after.status != 200:
            assert after.forms[0].values["text"] == word
        elif "text" in typed:
            [saved] = (x for x in all_entries() if getattr(x.content, "text", None) == word)
            assert word in after.message
            old = held[saved.id].content.text if is_edit else None
            # Their tab showed what they overwrote: in the form, or in the warning above it.
            assert not old or any(old in tab.text for _, tab in self.tabs if form in tab.forms)
            self.meeting_of[saved.id] = self.meeting_of.get(saved.id, meeting)
            self.day_of.setdefault(word, None)
            if isinstance(saved.content, Decision) and not is_edit:
                self.day_of[word] = form.values["day"]
        self.check()
        is_harmless = is_edit or form.label in HARMLESS
        if is_harmless and not any(
            isinstance(x.content, Cancellation) and x.id in form.action for x in held.values()
        ):
            assert self.past_notes() == past

    def look(self):
        """Read the notes of every meeting so far, and what waits for a later one."""
        shown = {}
        for meeting, first in FIRST_DAYS.items():
            agenda = export("meeting", meeting=meeting)
            shown[meeting, "later"] = {"topics": agenda["later_topics"], "action_items": []}
            for day in (str(first + timedelta(weeks=n)) for n in count()):
                if day > agenda["day"]:
                    break
                try:
                    shown[meeting, day] = export("notes", meeting=meeting, day=day)
                except NotFoundError:  # it was cancelled
                    continue
        return shown

    def past_notes(self):
        today = str((self.chair.now - timedelta(days=1)).date())
        return {
            key: (
                [
                    (x["id"], x["is_discussed"], [y["id"] for y in x["decisions"]])
                    for x in held["topics"]
                ],
                [(x["id"], x["done_at"]) for x in held["action_items"] if x["at"][:10] <= key[1]],
            )
            for key, held in self.shown.items()
            if key[1] < today
        }

    def check(self):
        self.shown = self.look()
        kept = {text for history in entries.every_entry() for text in history.texts}
        assert kept >= self.day_of.keys()
        cancelled = any(isinstance(x.content, Cancellation) for x in all_entries())
        for entry in all_entries():
            said = entry.content
            if not isinstance(said, Topic | Decision | ActionItem) or not said.text:
                continue
            places = [
                key
                for key, held in self.shown.items()
                if said.text in WORD.findall(json.dumps(held))
            ]
            assert {meeting for meeting, _ in places} <= {
                self.meeting_of.get(entry.id, places and places[0][0])
            }
            assert places or entry.retracted_at
            if isinstance(said, Decision):
                assert len(places) == (0 if entry.retracted_at else 1)
                if places and self.day_of[said.text] and not cancelled:
                    assert places[0][1] == self.day_of[said.text]


@pytest.mark.slow
def test_nothing_typed_is_lost_or_shown_in_the_wrong_meeting(chair):
    done = set()
    for seed in range(3):
        with rolled_back():
            meetings = Meetings(chair, Random(seed), done)
            for _ in range(50):
                meetings.step()
    wanted = {"Edit", "Undo", "Put back", "Withdraw", "Cancel this meeting", "Note a decision"}
    assert wanted <= {label for label, status in done if status == 200}
    assert ("Edit", 409) in done
