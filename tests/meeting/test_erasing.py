"""Someone pastes a secret, and an editor erases it."""

import base64
import io
import json
import zipfile

import pytest

from sigtrack.domain.entries import ActionItem, Decision, Note, StatusOverride, Topic
from sigtrack.domain.errors import InputError
from sigtrack.domain.meeting.slack import MessageKind
from sigtrack.jobs.meeting_reports import store_due_reports
from sigtrack.notify.digest import digest
from sigtrack.reports.meeting.report import meeting_report
from sigtrack.reports.scope import resolve_scope
from sigtrack.store import meeting_reports, models, outbox
from sigtrack.sync import archives
from tests.exports.reading import texts
from tests.invented import at
from tests.project import all_entries, enter, export
from tests.web.tabs import Tab

DAY, SECRET = "2021-06-22", "s3cr3t"


def bring(text, **more):
    return enter("2021-06-20", Topic(sig="node", day=DAY, text=text, **more))


def store(chair):
    store_due_reports(at(f"{DAY}T16:30"))
    chair.opens(on="2021-06-23")


def erase(chair, entry, what="all"):
    forms = Tab(chair.client, f"/entries/edit/{entry.id}/").forms
    return forms[-1].send(what=what)


def stored_files():
    [report] = (x for x in meeting_reports.every_report() if x.meeting_at == at(f"{DAY}T17:00"))
    return report.files


def everything_held(tmp_path):
    """Return the text of a backup, with its stored reports unpacked."""
    archives.dump(path := tmp_path / "now.jsonl", at("2021-07-01"))
    found = [path.read_bytes()]
    for line in map(json.loads, path.read_text().splitlines()):
        for name, data in line["files"].items() if line.get("record") == "report" else ():
            found.append(data := base64.b64decode(data))
            if name == "xlsx":
                book = zipfile.ZipFile(io.BytesIO(data))
                found += map(book.read, book.namelist())
    return b"".join(found).decode(errors="replace")


@pytest.mark.slow
@pytest.mark.parametrize(
    "said",
    [
        {"text": SECRET},
        {"text": f"Login\n- {SECRET}\nno", "presenter": f"{SECRET}2"},
        {"text": f'=a_b  <i>"&amp;" @me; +{SECRET}* | größe 大小 \\ _x0041_ `[x]` \x01'},
        {"text": f'{{\n  "type": "pr",\n  "key": "{SECRET}"\n}}'},
        {"text": f"Look\nhttps://github.com/example/orbit/pull/1?token={SECRET}"},
        {"text": "\\" * 60 + "*" + "'" * 60 + f"={SECRET}"},
        {"text": "Doc", "link": f"KEP-100 https://docs.example/a(b)?k={SECRET}&x=é#{SECRET}key"},
    ],
)
def test_erased_text_leaves_every_date_the_stored_reports_and_later_backups(chair, tmp_path, said):
    topic, _ = bring(**said), bring("Is KEP-100 late, or not?")
    store(chair)
    assert SECRET in everything_held(tmp_path)
    assert "erased from every date" in erase(chair, topic).message
    assert SECRET not in everything_held(tmp_path)
    assert SECRET not in json.dumps(export("meeting", as_of=DAY))
    for name, data in stored_files().items():
        words = data.decode() if name == "json" else " ".join(texts(data, name))
        assert ("(erased)" in words, "Is KEP-100 late, or not?" in words) == (True, True)
    assert json.loads(stored_files()["json"])["week"]["open"][0]["type"] == "pr"


def test_erasing_a_short_word_takes_no_other_with_it(chair):
    topic = bring("open")
    store(chair)
    before = json.loads(stored_files()["json"])
    erase(chair, topic)
    before["topics"][0]["text"] = "(erased)"
    assert json.loads(stored_files()["json"]) == before


def test_the_earlier_wording_alone_can_be_erased(chair, tmp_path):
    topic = bring(f"Pools\ntoken {SECRET}")
    enter(DAY, Decision(sig="node", topic_id=topic.id, day=DAY, text="Yes."))
    store(chair)
    chair.opens("/sig/node/notes/").form("Edit", topic.id).send(text="Pools")
    page = erase(chair, topic, "earlier")
    assert (SECRET in everything_held(tmp_path), page.offers("Undo", "/undo/")) == (False, False)
    [row] = export("meeting", as_of=f"{DAY}T17:00")["topics"]
    assert (row["text"], row["decisions"][0]["text"]) == ("Pools", "Yes.")
    assert b"- Pools" in stored_files()["md"]


def test_it_goes_from_a_withdrawn_entry_and_from_those_saved_with_it(chair, tmp_path):
    first, _ = (enter(DAY, Note(kep=100, release=x, text=SECRET)) for x in ("1.22", "1.23"))
    page = chair.opens("/sig/node/entries/", on="2021-06-23").form("Undo", first.id).send()
    page.form("Erase", first.id).send(what="all")
    assert SECRET not in everything_held(tmp_path)


def test_a_stale_tab_does_not_bring_it_back_unasked(chair):
    topic = bring(SECRET)
    old = chair.opens().form("Edit")
    erase(chair, topic)
    assert (old.send(presenter="ana").status, all_entries()[0].content.text) == (409, "(erased)")


def test_slack_is_not_sent_it(chair):
    topic = bring(f"Q&A: the token is {SECRET}, and more\nok")
    whole = digest(meeting_report(resolve_scope("node", {}, chair.now))).payload()
    cut = {"text": "• Q&amp;A: the token is s3c… · bo_lind\n• Look, it is broken"}
    for key, payload in enumerate((whole, cut)):
        outbox.enqueue(str(key), "node", MessageKind.DIGEST, payload, chair.now)
    erase(chair, topic)
    first, second = (message.payload for message in outbox.queued())
    assert (SECRET in str(whole), SECRET in str(first)) == (True, False)
    assert second == {"text": "• (erased) · bo_lind\n• Look, it is broken"}


def test_an_older_backup_revives_nothing_and_may_be_replaced(chair, tmp_path):
    leak, typo, withdrawn = bring(f"Use the token {SECRET}"), bring("Tpyo"), bring("Back again")
    undone = chair.opens().form("Withdraw", withdrawn.id).send()
    store(chair)
    archives.dump(old := tmp_path / "old.jsonl", chair.now)
    erase(chair, leak)
    chair.opens().form("Edit", typo.id).send(text="Typo")
    undone.form("Put back").send()
    models.StoredFile.objects.all().delete()

    archives.load(old, chair.now)
    assert [x["text"] for x in export("meeting")["topics"]] == ["(erased)", "Typo", "Back again"]
    assert (SECRET in everything_held(tmp_path), bool(stored_files())) == (False, True)
    archives.dump(old, chair.now)
    assert SECRET not in old.read_text()


@pytest.mark.slow
def test_a_newer_backup_brings_its_edits_and_erasures_and_is_protected(chair, tmp_path):
    leak, typo = bring(f"Use the token {SECRET}"), bring("Tpyo")
    store(chair)
    archives.dump(old := tmp_path / "old.jsonl", chair.now)
    erase(chair, leak)
    chair.opens().form("Edit", typo.id).send(text="Typo")
    archives.dump(new := tmp_path / "new.jsonl", chair.now)
    latest = all_entries()
    for model in (models.Entry, models.StoredFile):
        model.objects.all().delete()

    archives.load(old, chair.now)
    with pytest.raises(InputError, match="entries: 2"):
        archives.dump(new, chair.now)
    archives.load(new, chair.now)
    assert (all_entries(), SECRET in everything_held(tmp_path)) == (latest, False)


def test_a_short_secret_goes_from_every_kind_of_entry_that_a_report_shows(chair, tmp_path):
    about = {"sig": "node", "day": DAY, "topic_id": bring("Pools").id}
    said = [
        ActionItem(**about, text=f"pw: {SECRET}", owner="bo_lind"),
        Decision(**about, text=f"1. {SECRET}"),
        StatusOverride(kep=100, release="1.22", status="at_risk", reason=f"{SECRET}."),
    ]
    entered = [enter("2021-06-20", each) for each in said]
    store(chair)
    for entry in entered:
        erase(chair, entry)
    assert SECRET not in everything_held(tmp_path)


@pytest.mark.slow
def test_the_same_words_elsewhere_in_a_report_stay(chair):
    topic = bring(f"Freeze is near\nAction items\nkubernetes/kubernetes\n{SECRET}")
    bring("Freeze is near, so who reviews?")
    enter("2021-06-19", ActionItem(sig="node", day="2021-06-15", text="Do", owner="bo_lind"))
    store(chair)
    erase(chair, topic)
    text = stored_files()["md"].decode()
    kept = ("Freeze is near, so who reviews?", "## Action items", "/kubernetes/kubernetes/")
    assert ([each for each in kept if each not in text], SECRET in text) == ([], False)


@pytest.mark.slow
def test_the_other_topics_of_a_pasted_list_stay(chair):
    chair.opens().form("Add a topic").send(text=f"- {SECRET}\n- Swap", presenter="ana")
    erase(chair, all_entries()[0])
    rows = export("meeting")["topics"]
    assert [(x["text"], x["presenter"]) for x in rows] == [("(erased)", None), ("Swap", "ana")]


def test_copies_keep_what_the_corrected_entry_keeps(chair):
    text = f"Useful. {SECRET}"
    first, _ = (enter(DAY, Note(kep=100, release=x, text=text)) for x in ("1.22", "1.23"))
    chair.opens(f"/entries/edit/{first.id}/", on="2021-06-23").form("Save").send(text="Useful.")
    erase(chair, first, "earlier")
    assert [entry.content.text for entry in all_entries()] == ["Useful."] * 2


@pytest.mark.slow
def test_a_stale_tab_erases_no_wording_that_it_has_not_seen(chair):
    topic = bring(f"Pools {SECRET}")
    page = chair.opens().form("Edit").send(text="Pools")
    old = Tab(chair.client, f"/entries/edit/{topic.id}/").forms[-1]
    page.form("Undo", "/undo/").send()
    assert "Nothing was done" in old.send(what="earlier").message


@pytest.mark.slow
def test_an_owner_that_was_corrected_can_be_erased(chair, tmp_path):
    about = {"sig": "node", "day": DAY, "topic_id": bring("Pools").id}
    action = enter("2021-06-20", ActionItem(**about, text="Ask", owner=SECRET))
    store(chair)
    chair.opens().form("Edit", action.id).send(owner="bo_lind")
    erase(chair, action, "earlier")
    assert SECRET not in everything_held(tmp_path)
