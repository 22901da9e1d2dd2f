"""Adding and retracting, so that doing either twice is the same as doing it once."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from uuid import uuid4

from sigtrack.domain.entries import AboutKep, Content, Entry
from sigtrack.domain.errors import InputError
from sigtrack.reports.entries.checks import check
from sigtrack.reports.entries.listing import has_ended
from sigtrack.reports.entries.ownership import EntryOwners
from sigtrack.reports.scope import resolve_scope
from sigtrack.store.entries import BATCH_MARK, answering, save_entry


def add(contents: Sequence[Content], author: str, now: datetime) -> tuple[str, bool]:
    """An id that finds them all, and whether any is new. One that could not take effect raises
    InputError, and then none is saved.
    """
    uid, scope = uuid4().hex, resolve_scope(None, {}, now)
    repeated = [_repeated(Entry(uid, now, author, content), now) for content in contents]
    new = [content for content, other in zip(contents, repeated, strict=True) if other is None]
    for content in new:
        try:
            check(content, scope)
        except InputError as error:
            if (
                isinstance(content, AboutKep)
                and contents[1:]
                and f"KEP-{content.kep}" not in str(error)
            ):
                raise InputError(f"KEP-{content.kep}: {error}") from None
            raise
    for place, content in enumerate(new):
        save_entry(
            Entry(f"{uid}{BATCH_MARK}{place}" if contents[1:] else uid, now, author, content)
        )
    if new:
        return uid, True
    ids = [
        other.id.partition(BATCH_MARK)[0] if contents[1:] else other.id
        for other in repeated
        if other
    ]
    return ids[0] if len(set(ids)) == 1 else "", False


def _repeated(entry: Entry[Content], now: datetime) -> Entry[Content] | None:
    earlier = answering(entry.content, now)
    rivals = earlier[-1:] if entry.content.decides else earlier
    return next((other for other in rivals if entry.repeats(other) and _holds(other, now)), None)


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
