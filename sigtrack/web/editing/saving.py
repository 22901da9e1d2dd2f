"""Adding and retracting, so that doing either twice is the same as doing it once."""

from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from uuid import uuid4

from sigtrack.domain.entries import Content, Entry
from sigtrack.reports.entries.checks import check
from sigtrack.reports.entries.listing import has_ended
from sigtrack.reports.entries.ownership import EntryOwners
from sigtrack.reports.scope import resolve_scope
from sigtrack.store.entries import answering, save_entry


def add(content: Content, author: str, now: datetime) -> tuple[Entry[Content], bool]:
    """The entry, and whether it is new. Raises InputError if it could not take effect."""
    entry, earlier = Entry(uuid4().hex, now, author, content), answering(content, now)
    for other in earlier[-1:] if content.decides else earlier:
        if entry.repeats(other) and _holds(other, now):
            return other, False
    check(content, resolve_scope(None, {}, now))
    save_entry(entry)
    return entry, True


def retract(entry: Entry[Content], author: str, now: datetime) -> Entry[Content] | None:
    """With its repeats, which older data can have. Returns the entry that now decides, if any."""
    rivals = answering(entry.content, now)
    place = rivals.index(entry) if entry in rivals else 0
    before, after = reversed(rivals[:place]), rivals[place:]
    for each in {entry, *takewhile(entry.repeats, before), *takewhile(entry.repeats, after)}:
        save_entry(replace(each, retracted_at=now, retracted_by=author))
    left = answering(entry.content, now) if entry.content.decides else []
    return left[-1] if left and _holds(left[-1], now) else None


def _holds(entry: Entry[Content], now: datetime) -> bool:
    scope = resolve_scope(None, {}, now)
    return not has_ended(entry, EntryOwners([entry.content], scope).items, scope)
