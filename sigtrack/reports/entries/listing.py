"""Every entry of a SIG, and whether each still has an effect."""

from collections.abc import Mapping
from dataclasses import dataclass

from sigtrack.domain.entries import (
    ActionDone,
    Content,
    Decision,
    Entry,
    Move,
    Snooze,
    StatusOverride,
)
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref
from sigtrack.reports.entries.checks import possible_statuses
from sigtrack.reports.entries.ownership import EntryOwners
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.urgency import standing_move, standing_snooze
from sigtrack.store import entries


@dataclass(frozen=True, slots=True)
class EntryRow:
    entry: Entry[Content]
    text: str
    owners: list[str]
    is_replaced: bool  # by a later entry
    has_ended: bool  # by itself


def entry_rows(scope: Scope) -> list[EntryRow]:
    """Newest first. Those whose subject has gone are listed under all SIGs."""
    entered: list[Entry[Content]] = entries.in_force(scope.as_of)
    owners = EntryOwners([entry.content for entry in entered], scope)
    by_id, latest = {x.id: x for x in entered}, {x.content.question: x for x in entered}
    return [
        EntryRow(
            entry=entry,
            text=_text(entry.content, by_id),
            owners=sigs,
            is_replaced=bool(entry.content.decides) and latest[entry.content.question] is not entry,
            has_ended=has_ended(entry, owners.items, scope),
        )
        for entry in reversed(entered)
        if scope.covers(sigs := owners.if_known(entry.content))
    ]


def has_ended(entry: Entry[Content], items: Mapping[Ref, ItemAsOf], scope: Scope) -> bool:
    if isinstance(said := entry.content, StatusOverride):
        return said.status not in possible_statuses(said.kep, said.release, scope)
    if not isinstance(entry.content, Move | Snooze):
        return False
    item = items.get(entry.content.ref)
    return not item or entry not in (standing_move(item, scope), standing_snooze(item, scope))


def _text(content: Content, by_id: Mapping[str, Entry[Content]]) -> str:
    if isinstance(content, ActionDone) and (action := by_id.get(content.action_id)):
        return f"Marked as done. {action.content}"
    if isinstance(content, Decision) and (topic := by_id.get(content.topic_id)):
        return f"{content if content.text else 'Discussed'} ({topic.content})"
    return str(content)
