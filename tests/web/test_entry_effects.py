"""What the site confirms takes effect, what could not is refused, and one Undo takes it back."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.messages import get_messages
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from sigtrack import clock
from sigtrack.config import ConfigFile
from sigtrack.domain import entries
from sigtrack.domain.items import CheckState
from sigtrack.reports.ci.report import ci_report
from sigtrack.reports.scope import resolve_scope
from sigtrack.store import models
from sigtrack.store.entries import in_force
from sigtrack.store.items.save import read_items, save_items
from sigtrack.web.accounts.rates import COUNTS
from sigtrack.web.editing.forms import FORMS
from tests.feature import board_row, code_pull, kep_files, states, tracking_issue
from tests.gitrepo import schedule_md
from tests.invented import CODE, at, event, issue
from tests.project import SIGS_YAML, all_entries, enter, export, job_fails, polled, sync_git
from tests.sync.polling import rolled_back
from tests.web.people import sign_in
from tests.web.tabs import Tab

NOW = at("2021-06-30")
KEP, SIG = {"kep": 100, "release": "1.22"}, {"sig": "node", "release": "1.22"}
LISTED, OPEN, ISSUE, MERGED, BLOCKER, UNKNOWN = 1, 2, 3, 4, 5, 999
# For each kind: an entry that takes effect, and other values to try, of which some cannot.
ITEMS = [LISTED, OPEN, ISSUE, MERGED, BLOCKER, UNKNOWN]
DAYS = ["2020-01-07", "2021-06-22", "2021-06-29", "2021-06-30", "2021-07-06", "2031-07-01"]
FORTNIGHTLY = {"sig": "node", "meeting": "pools"}
POOLS = '  - {description: Pools, day: Thursday, time: "9:00", tz: UTC, frequency: biweekly}\n'
OF_A_KEP = {"kep": [100, 7], "release": ["1.22", "1.9", "1.40"]}
DRIVER = {"repo": "example-sigs/driver", "release": "0.3"}
SAMPLES = {
    "availability": (
        {"login": "cleo_chair", "back_on": "2021-07-20"},
        {"back_on": DAYS, "most_reviews": [0, 3, -1]},
    ),
    "release_plan": (
        DRIVER | {"day": "2021-07-20"},
        {"day": DAYS, "code_freeze": DAYS, "plan": ITEMS, "release": ["1.40"], "repo": [CODE]},
    ),
    "wrangler": (KEP | {"login": "wren_wrangler"}, OF_A_KEP | {"login": ["ana_author"]}),
    "note": (KEP | {"text": "Asked."}, OF_A_KEP | {"text": ["Asked again."]}),
    "status": (KEP | {"status": "tracked", "reason": "Fine."}, OF_A_KEP | {"status": ["moved"]}),
    "link": (KEP | {"item": OPEN, "linked": True}, OF_A_KEP | {"item": ITEMS, "linked": [False]}),
    "exception": (
        KEP | {"freeze": "code", "status": "approved", "until": "2021-07-14"},
        OF_A_KEP | {"freeze": ["docs"], "status": ["rejected"], "until": ["", *DAYS]},
    ),
    "outcome": (
        KEP | {"outcome": "missed", "reason": "Late."},
        OF_A_KEP | {"outcome": ["shipped"]},
    ),
    "plan": (
        KEP | {"decision": "accepted"},
        OF_A_KEP | {"decision": ["declined"], "reason": ["No time."], "approver": ["abe_approver"]},
    ),
    "job_issue": (
        {"sig": "node", "item": ISSUE, "linked": True},
        {"item": ITEMS, "linked": [False], "failure": ["gone"]},
    ),
    "soft_freeze": (SIG | {"day": "2021-07-02"}, {"day": DAYS, "release": ["1.40"]}),
    "retro_note": (SIG | {"went_well": True, "text": "Early."}, {"release": ["1.40"]}),
    "action": (SIG | {"text": "Ask.", "owner": "cleo_chair"}, {"release": ["1.40"]}),
    "action_done": ({"sig": "node"}, {"action_id": ["gone"]}),
    "cancellation": ({"sig": "node", "day": "2021-07-13"}, {"day": DAYS}),
    "meeting_weeks": (FORTNIGHTLY | {"day": "2021-07-08"}, {"day": [*DAYS, "2021-07-01"]}),
    "topic": (
        {"sig": "node", "day": "2021-07-06", "text": "Pools"},
        {"day": DAYS, "link": ["KEP-100", "#2", "#999", "2"]},
    ),
    "topic_order": ({"sig": "node"}, {"past": ["gone"], "way": ["down"]}),
    "decision": (
        {"sig": "node", "day": "2021-07-06", "text": "Yes."},
        {"day": DAYS, "text": ["", "No."], "topic_id": ["gone"]},
    ),
    "move": (
        {"item": OPEN, "lane": "waiting_on_author"},
        {"item": ITEMS, "lane": [lane.value for lane in entries.Lane]},
    ),
    "snooze": ({"item": OPEN, "until": "2021-07-06"}, {"item": ITEMS, "until": DAYS}),
}


class Editor:
    """The editor is SIG Node's chair."""

    def __init__(self, client, action, topics):
        self.client, self.action, self.topics = client, action, topics
        self.failure = ci_report(resolve_scope("node", {}, NOW)).failures[0].key
        sign_in(client, "cleo_chair")

    def post(self, path, values=None):
        COUNTS.reset()  # a property test writes faster than a person may
        self.response = self.client.post(path, values)
        is_saved = self.response.status_code == 302
        return list(get_messages(self.response.wsgi_request))[-1] if is_saved else None

    def add(self, kind, **changes):
        """Add an entry, and return the confirmation if there is one."""
        first, second = (topic.id for topic in self.topics)
        ids = {
            "action_done": {"action_id": self.action.id},
            "decision": {"topic_id": first},
            "job_issue": {"failure": self.failure},
            "topic_order": {"topic_id": second, "past": first, "way": "up"},
        }
        values = ids.get(kind, {}) | SAMPLES[kind][0] | changes
        return self.post(f"/entries/add/{kind}/", values)

    def undo(self, confirmation):
        return str(self.post(f"/entries/undo/{confirmation.extra_tags}/"))


@pytest.fixture
def editor(project, client, monkeypatch, configure):
    driver = {"sigs": ["node"], "releases": {DRIVER["release"]: {}}}
    configure(file=ConfigFile(repos={DRIVER["repo"]: driver}))
    project.enhancements.commit("2021-05-01", kep_files())
    sigs = SIGS_YAML.replace("- dir: sig-storage", f"{POOLS}- dir: sig-storage")
    project.community.commit("2020-02-01", {"sigs.yaml": sigs})
    sync_git()
    project.load(
        tracking_issue(code=[LISTED]),
        code_pull(LISTED),
        code_pull(OPEN),
        issue(ISSUE, "2021-06-01"),
        code_pull(MERGED, event("2021-06-10", "merged")),
        code_pull(BLOCKER, labels=["release-blocker"]),
    )
    polled("2021-01-01", NOW)
    job_fails("node-e2e", NOW)
    monkeypatch.setattr(clock, "now", lambda: NOW)
    action = entries.ActionItem(**SIG, text="Plan earlier.", owner="cleo_chair")
    topics = (entries.Topic(sig="node", day="2021-06-29", text=text) for text in "AB")
    return Editor(client, enter("2021-06-01", action), [enter("2021-06-02", x) for x in topics])


def reports():
    """Return all reports but a KEP's own, whose log would show an entry that did nothing."""
    next_week = (NOW + timedelta(weeks=1)).isoformat()
    return [
        *(
            export(name, release="1.22")
            for name in ("triage", "keps", "plan", "ci", "retro", "meeting")
        ),
        export("notes"),
        export("person", person="cleo_chair"),
        export("schedule", **DRIVER),
        export("meeting", **FORTNIGHTLY),
        export("schedule", release="1.22", as_of=next_week),
        export("meeting", as_of=next_week)["week"]["since"],
        export("meeting", as_of=next_week)["day"],
    ]


def row(number):
    return next(x for x in export("triage")["pull_requests"] if x["number"] == number)


def attempts(kind):
    choices = {name: st.sampled_from(values) for name, values in SAMPLES[kind][1].items()}
    return st.fixed_dictionaries({}, optional=choices)


@pytest.mark.parametrize("kind", FORMS)
@pytest.mark.slow
def test_what_is_confirmed_changes_a_report_and_one_undo_restores_it(editor, kind):
    confirmed = []

    @settings(max_examples=12, phases=[Phase.generate])
    @given(earlier=st.none() | attempts(kind), changes=attempts(kind))
    def holds(earlier, changes):
        with rolled_back():
            if earlier is not None:
                editor.add(kind, **earlier)
            before, count = reports(), len(all_entries())
            confirmation = editor.add(kind, **changes)
            if confirmation is None or "already" in str(confirmation):
                assert len(all_entries()) == count
                return
            confirmed.append(changes)
            assert str(editor.add(kind, **changes)).startswith("That was saved already")
            assert len(all_entries()) == count + 1
            assert reports() != before
            assert editor.undo(confirmation).startswith(("Undone", "Withdrawn"))
            assert reports() == before
            assert editor.undo(confirmation).startswith("That was undone already")

    holds()
    assert confirmed


@pytest.mark.parametrize(
    ("kind", "changes", "cause"),
    [
        ("move", {"lane": "triaged"}, "A pull request cannot be in"),
        ("move", {"item": MERGED}, "is merged"),
        ("snooze", {"item": MERGED}, "is merged"),
        ("snooze", {"item": BLOCKER}, "blocks the release"),
        ("cancellation", {"day": "2021-07-07"}, "There is no meeting on 7 Jul 2021"),
        ("link", {"item": ISSUE}, "is an issue"),
        ("link", {"item": UNKNOWN}, "is not known. Check the number"),
        ("link", {"linked": False}, "is not linked to KEP-100"),
        ("link", {"item": LISTED}, "linked to KEP-100 in 1.22 already"),
        ("soft_freeze", {"day": "2021-07-20"}, "up to code freeze"),
        ("exception", {"until": "2021-06-01"}, "The freeze is on 9 Jul 2021"),
        ("soft_freeze", {"day": "2022-07-02"}, "runs from 26 Apr 2021 to 4 Aug 2021"),
        ("exception", {"until": "2020-07-14"}, "runs from 26 Apr 2021 to 4 Aug 2021"),
    ],
)
def test_what_could_not_take_effect_is_refused(editor, kind, changes, cause):
    assert editor.add(kind, **changes) is None
    assert (editor.response.status_code, cause in editor.response.text) == (400, True)
    assert {x.id for x in all_entries()} == {x.id for x in (editor.action, *editor.topics)}


def test_a_link_is_confirmed_by_its_title_and_doubted_if_it_is_another_keps(editor, project):
    project.load(code_pull(6, title="KEP-812: Warm pools"))
    said = str(editor.add("link", item=6))
    assert "“KEP-812: Warm pools”. It also belongs to KEP-812" in said


def test_an_unknown_pull_request_that_someone_links_is_asked_for(editor):
    source = models.Source.objects.update_or_create(
        kind=models.Source.Kind.GITHUB, name=CODE, defaults={"due_at": NOW}
    )[0]
    assert editor.add("link", item=UNKNOWN) is None
    assert "The next poll will look for it" in editor.response.text
    assert [wanted.number for wanted in source.wanted.all()] == [UNKNOWN]


def test_saving_a_meetings_decision_reads_no_kep_and_no_item(editor):
    with CaptureQueriesContext(connection) as queries:
        assert editor.add("decision")
    read = {name for x in queries for name in re.findall(r'FROM "?store_(\w+)', x["sql"])}
    assert "entry" in read
    assert read & {"item", "span", "trackingremark", "proposedrevision"} == set()


def test_a_refusal_keeps_what_was_typed(editor):
    editor.add("link", item=UNKNOWN)
    assert f'value="{UNKNOWN}"' in editor.response.text


def test_a_page_offers_only_what_is_possible(editor, client):
    def offers(number, text):
        return text in client.get(f"/items/{CODE}/{number}/").text

    lanes = ("waiting_on_author", "approved", "triaged")
    assert [offers(OPEN, f'value="{lane}"') for lane in lanes] == [True, False, False]
    assert [offers(x, "/add/snooze/") for x in (OPEN, BLOCKER, MERGED)] == [True, False, False]


def test_one_undo_takes_back_an_entry_that_an_earlier_release_stored_twice(editor):
    first, _ = (enter("2021-06-02", entries.Note(**KEP, text="Twice.")) for _ in range(2))
    editor.post(f"/entries/retract/{first.id}/")
    assert in_force(NOW, entries.Note) == []


def test_a_snooze_keeps_a_move(editor):
    editor.add("move")
    editor.add("snooze")
    assert (row(OPEN)["lane"], row(OPEN)["snoozed_until"]) == ("waiting_on_author", "2021-07-06")


def test_a_snooze_ends_when_another_check_fails(editor, project):
    def fail(*jobs):
        # A check leaves the update time alone, so this stands for the poll of the checks.
        [item] = read_items(models.Item.objects.filter(repo=CODE, number=OPEN))
        save_items([replace(item, checks=CheckState.FAILURE, failing_jobs=jobs)], NOW)
        return row(OPEN)["snoozed_until"]

    editor.add("snooze")
    assert fail("lint") is None
    editor.add("snooze")
    assert (fail("lint"), fail("lint", "e2e")) == ("2021-07-06", None)


def test_an_unlink_holds_for_its_release_alone(editor, project):
    schedule = schedule_md("2021-08-23", "2021-09-10", "2021-11-17", "2021-12-07", "1.23")
    project.release.commit("2021-06-01", {"releases/release-1.23/README.md": schedule})
    sync_git()
    enter("2021-06-20", entries.LinkCorrection(**KEP | {"release": "1.23"}, **unlinked(LISTED)))
    assert [x["number"] for x in board_row("now")["pull_requests"]] == [LISTED]
    enter("2021-06-21", entries.LinkCorrection(**KEP, **unlinked(LISTED)))
    assert board_row("now")["pull_requests"] == []


def unlinked(number):
    return {"repo": CODE, "number": number, "linked": False}


def test_a_mistyped_link_from_an_earlier_release_is_never_green(editor, project):
    project.load(tracking_issue(event("2021-06-03", "commented")))
    enter("2021-06-20", entries.LinkCorrection(**KEP, repo=CODE, number=UNKNOWN, linked=True))
    assert states(board_row("now"))["code_listed"] != "met"


def test_an_override_is_named_in_exports_and_lapses_with_a_rejection(editor, client):
    editor.add("status")
    assert board_row("now")["status"] == "tracked"
    for name in ("md", "csv"):
        text = client.get("/api/v1/sigs/node/keps", {"format": name}).text
        assert "Set by cleo_chair, as an override" in text
    editor.add("exception", status="rejected")
    assert board_row("now")["status"] != "tracked"
    assert editor.add("status") is None


def test_one_page_lists_every_entry_of_the_sig_with_its_undo(editor, client):
    enter("2021-01-04", entries.Cancellation(sig="node", day="2021-01-05"), "tao_lead")
    other = enter(
        "2021-06-01", entries.RetroNote(**SIG | {"sig": "storage"}, went_well=1, text="S")
    )
    assert all(editor.add(kind) for kind in FORMS)
    ids = [entry.id for entry in all_entries() if entry != other]
    page = client.get("/sig/node/entries/", follow=True).text
    ids.remove(next(x.id for x in all_entries() if x.content.kind == "availability"))  # no SIG's
    assert [each for each in ids if f"/entries/retract/{each}/" not in page] == []
    assert ("tao_lead" in page, "4 Jan 2021" in page, other.id in page) == (True, True, False)


EDITS = {
    "availability": {"most_reviews": "2"},
    "release_plan": {"day": "2021-07-27"},
    "wrangler": {"login": "ana_author"},
    "note": {"text": "Other."},
    "status": {"status": "moved"},
    "link": {"item": f"{CODE}#{BLOCKER}"},
    "exception": {"until": "2021-07-15"},
    "outcome": {"outcome": "shipped"},
    "plan": {"priority": "low"},
    "job_issue": {"linked": "False"},
    "soft_freeze": {"day": "2021-07-01"},
    "retro_note": {"went_well": "False"},
    "action": {"owner": "ana_author"},
    "cancellation": {"day": "2021-07-20"},
    "meeting_weeks": {"day": "2021-07-01"},
    "topic": {"link": "KEP-100"},
    "decision": {"text": "No."},
    "move": {"lane": "triage"},
    "snooze": {"until": "2021-07-08"},
}


def test_every_entry_that_says_anything_can_be_edited_in_place(editor, client):
    assert EDITS.keys() == FORMS.keys() - {"action_done", "topic_order"}
    for kind, changes in EDITS.items():
        with rolled_back():
            editor.add(kind)
            *others, entry = all_entries()
            form = Tab(client, f"/entries/edit/{entry.id}/?next=/help/").form("Save")
            assert "saved already" in form.send().message, kind
            page = form.send(**changes)
            *same, edited = all_entries()
            assert (same, edited.id, edited.is_edited) == (others, entry.id, True), kind
            page.form("Undo").send()
            assert all_entries()[-1] == entry, kind
