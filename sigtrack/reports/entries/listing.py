"""List every entry of a SIG, and whether each still has an effect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sigtrack.domain.entries import (
    ERASED,
    AboutItem,
    AboutKep,
    AboutRepo,
    ActionDone,
    Availability,
    Content,
    Decision,
    Entry,
    JobIssue,
    LinkCorrection,
    Move,
    Snooze,
    SoftFreeze,
    StatusOverride,
    Topic,
)
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.domain.keps.checklist.readiness import Status, can_be_set
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.wording import shortened
from sigtrack.reports.entries.ownership import EntryOwners
from sigtrack.reports.keps.attempts import attempts_of
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Table, item_name
from sigtrack.reports.triage.rows import short_name
from sigtrack.reports.triage.urgency import standing_move, standing_snooze
from sigtrack.store import entries
from sigtrack.store.keps import keps


@dataclass(frozen=True, slots=True)
class EntryRow:
    history: EntryHistory[Content]
    entry: Entry[Content]
    text: str
    owners: list[str]
    is_replaced: bool  # by a later entry
    has_ended: Callable[[], bool]  # by itself; this takes queries, so only shown rows are asked

    @property
    def about(self) -> str:
        match said := self.entry.content:
            case AboutKep():
                return f"KEP-{said.kep}"
            case AboutItem() | JobIssue():
                return short_name(said.repo, said.number)
            case AboutRepo():
                return said.repo.partition("/")[2]
            case Availability():
                return said.login
            case SoftFreeze():
                return "Deadlines"
        return "Retro" if dict(said).get("release") else "Meeting"

    @property
    def meeting(self) -> str | None:
        """Return the key of its meeting, which for a decision is that of its topic."""
        said = dict(self.entry.content)
        parent = (
            entries.find(uid) if (uid := said.get("topic_id") or said.get("action_id")) else None
        )
        return (dict(parent.latest.content) if parent else said).get("meeting")

    @property
    def is_of_one_meeting(self) -> bool:
        """Tell whether it is only in one meeting's notes, so that retracting it changes those."""
        said = self.entry.content
        return isinstance(said, Decision) or (isinstance(said, Topic) and said.afterwards)


_COLUMNS: tuple[Column[EntryRow], ...] = (
    Column("About", lambda row: row.about),
    Column("Edit", lambda row: row.text),
    Column("By", lambda row: row.entry.author),
    Column("When", lambda row: row.entry.at),
)


def entry_table(rows: Sequence[EntryRow]) -> Table[EntryRow]:
    return Table("entries", "Edits", _COLUMNS, rows)


def entry_rows(scope: Scope) -> list[EntryRow]:
    """Return the entries newest first, retracted or not. One with no owner is under all SIGs."""
    histories = {history.id: history for history in entries.histories(Content)}
    entered = list(filter(None, (history.as_of(scope.as_of) for history in histories.values())))
    owners = EntryOwners([entry.content for entry in entered], scope)
    latest = {x.content.question: x for x in entered if not x.retracted_at}
    return [
        EntryRow(
            history=histories[entry.id],
            entry=entry,
            text=in_words(entry.content),
            owners=sigs,
            is_replaced=bool(entry.content.decides)
            and latest.get(entry.content.question) is not entry,
            has_ended=partial(has_ended, entry, owners, scope),
        )
        for entry in reversed(entered)
        if scope.covers(sigs := owners.if_known(entry.content))
    ]


def possible_statuses(number: int, release: Release, scope: Scope) -> list[Status]:
    attempts = attempts_of(keps.keps([number], scope.as_of), scope, [release])
    if any(each.schedule.has_passed(Phase.RELEASE, scope.as_of) for each in attempts):
        return [Status.MOVED]  # any other override lapses with the release
    settable = (status for status in Status if status is not Status.UNKNOWN and attempts)
    return [status for status in settable if all(can_be_set(status, x) for x in attempts)]


def has_ended(entry: Entry[Content], owners: EntryOwners, scope: Scope) -> bool:
    if isinstance(said := entry.content, StatusOverride):
        return said.status not in possible_statuses(said.kep, said.release, scope)
    if not isinstance(entry.content, Move | Snooze):
        return False
    item = owners.items.get(entry.content.ref)
    return not item or entry not in (standing_move(item, scope), standing_snooze(item, scope))


def holder(content: Content, scope: Scope) -> Entry[Content] | None:
    """Return the entry that now decides the same question, if one does."""
    rivals = entries.answering(content, scope.as_of) if content.decides else []
    if not rivals or has_ended(rivals[-1], EntryOwners([content], scope), scope):
        return None
    return rivals[-1]


def in_words(content: Content) -> str:
    """Say what was entered, with the action item or the topic that it hangs on."""
    if isinstance(content, ActionDone) and (action := entries.find(content.action_id)):
        return f"Marked as done. {action.latest.content}"
    if isinstance(content, Decision) and (topic := entries.find(content.topic_id)):
        about = shortened(next(iter(topic.latest.content.free_texts), ERASED), 40)
        return f"{content} (on: {about})" if content.text else f"Marked as discussed: {about}"
    return str(content)


def summary(content: Content, most: int = 110) -> str:
    """Say in one line what an entry is about, and how it begins."""
    about = ""
    if isinstance(content, AboutKep):
        about = f"KEP-{content.kep} · "
    if isinstance(content, AboutItem) and not isinstance(content, LinkCorrection):
        about = f"{item_name(content.repo, content.number)} · "
    return about + shortened(in_words(content), most)
