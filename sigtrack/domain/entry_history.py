"""A history holds all that was done to an entry.

Changes are only added, so any date can be replayed.
"""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import Any, Generic, Self

from sigtrack.domain.entries import C_co, Content, Entry
from sigtrack.domain.times import format_instant

MAX_CHANGES = 500
SECOND_THOUGHTS = timedelta(hours=1)  # an entry that is taken back sooner was a mistake


class Action(StrEnum):
    ADDED = "added"
    EDITED = "edited"
    REVERTED = "reverted"  # the edit before it was taken back
    ERASED = "erased"  # no earlier change keeps any text that this one lacks
    RETRACTED = "retracted"
    REMOVED = "removed"  # retracted as a mistake, so it leaves past meetings' notes too
    RESTORED = "restored"

    @property
    def has_content(self) -> bool:
        return not self.retracts and self is not Action.RESTORED

    @property
    def retracts(self) -> bool:
        return self in (Action.RETRACTED, Action.REMOVED)


@dataclass(frozen=True)
class Change(Generic[C_co]):
    at: datetime
    author: str
    action: Action
    content: C_co | None = None

    def to_json(self) -> dict[str, Any]:
        said = {"content": self.content.model_dump(mode="json")} if self.content else {}
        return {"at": format_instant(self.at), "author": self.author, "action": self.action} | said


@dataclass(frozen=True)
class EntryHistory(Generic[C_co]):
    id: str
    changes: tuple[Change[C_co], ...]  # oldest first, beginning with its addition
    # The save that last changed it. Each database counts its own saves.
    serial: int = field(default=0, compare=False)

    @classmethod
    def of(cls, entry: Entry[C_co]) -> "EntryHistory[C_co]":
        """Return the history of an entry that was added, and at most retracted."""
        changes = [Change(entry.at, entry.author, Action.ADDED, entry.content)]
        if entry.retracted_at:
            at = max(entry.retracted_at, entry.at)
            changes.append(Change(at, entry.retracted_by or "", Action.RETRACTED))
        return cls(entry.id, tuple(changes))

    @property
    def added(self) -> Change[C_co]:
        return self.changes[0]

    @property
    def latest(self) -> Entry[C_co]:
        return self._states[-1]

    @property
    def contents(self) -> list[C_co]:
        """Return everything that it has said, oldest first and as it was typed."""
        return [change.content for change in self.changes if change.content]

    @property
    def texts(self) -> list[str]:
        """Return all that can be erased of it."""
        needed = self.latest.content.logins
        typed = (text for said in self.contents for text in (*said.free_texts, *said.logins))
        return [text for text in dict.fromkeys(typed) if text not in needed]

    @property
    def earlier_texts(self) -> list[str]:
        return [text for text in self.texts if text not in self.latest.content.free_texts]

    @cached_property
    def is_erased(self) -> bool:
        return any(change.action is Action.ERASED for change in self.changes)

    @property
    def last_retraction(self) -> Action:
        return self._retraction(len(self.changes))

    def as_of(self, moment: datetime) -> Entry[C_co] | None:
        """Return the entry as it stood then, even if retracted, in today's words."""
        count = self._count_until(moment)
        return self._states[count - 1] if count else None

    def in_notes(self, end: datetime, as_of: datetime) -> Entry[C_co] | None:
        """Return the entry as the notes of a meeting that ends at `end` hold it, if they do."""
        now, count = self.as_of(as_of), self._count_until(as_of)
        if now is None or (now.retracted_at and self._retraction(count) is Action.REMOVED):
            return None
        if then := self.as_of(min(end, as_of)):
            return None if then.retracted_at else then
        is_slip = now.retracted_at and now.retracted_at - now.added_at < SECOND_THOUGHTS
        return None if is_slip else now

    def then(self, change: Change[C_co]) -> Self:
        """Add a change. It stays the last, even if its clock is behind."""
        last = replace(change, at=max(change.at, self.changes[-1].at))
        return self._with([*self.changes, last])

    def merged(self, other: Self) -> Self:
        """Add the changes that only another copy has. Its first wording counts for nothing."""
        ours, new = Counter(map(_identity, self.changes)), []
        for change in other.changes[1:]:
            ours[_identity(change)] -= 1
            if ours[_identity(change)] < 0 and change.at >= self.added.at:
                new.append(change)
        return self._with(sorted([*self.changes, *new], key=attrgetter("at")))

    def _with(self, changes: list[Change[C_co]]) -> Self:
        kept: C_co | None = None
        for place, change in reversed(list(enumerate(changes))):
            if change.content and kept:
                changes[place] = change = replace(change, content=change.content.erased(kept))
            if change.action is Action.ERASED:
                kept = change.content
        return replace(self, changes=tuple(changes))

    def _retraction(self, count: int) -> Action:
        actions = (change.action for change in reversed(self.changes[:count]))
        return next((x for x in actions if x.retracts), Action.RETRACTED)

    def _count_until(self, moment: datetime) -> int:
        return bisect_right(self.changes, moment, key=attrgetter("at"))

    @cached_property
    def _states(self) -> list[Entry[C_co]]:
        """Replay the changes, to give the entry as each of them left it."""
        first = self.contents[0]
        states = [undone := Entry(self.id, self.added.at, self.added.author, first)]
        for change in self.changes[1:]:
            state = states[-1]
            if change.content is None:
                state = _standing_after(change, state)
            elif change.content.decides_anew(state.content):
                by = undone if change.action is Action.REVERTED else change
                undone, state = state, replace(state, at=by.at, author=by.author)
            states.append(replace(state, content=change.content or state.content))
        contents = _corrected([state.content for state in states])
        return [
            replace(
                x, content=said, added_at=self.added.at, is_edited=self.is_erased or said != first
            )
            for x, said in zip(states, contents, strict=True)
        ]


def _corrected(contents: list[C_co]) -> list[C_co]:
    """Carry each correction back to every earlier content that has the same words."""
    final: dict[tuple[str, object], object] = {}  # by field and value
    corrected = [contents[-1]]
    for new, old in pairwise(reversed(contents)):
        names = [name for name, _ in old if name in old.corrects]
        if not new.decides_anew(old):  # or else its words explain the new decision alone
            for name in names:
                words = getattr(new, name)
                final[name, getattr(old, name)] = final.get((name, words), words)
        words_of = {name: final.get((name, x), x) for name, x in old if name in names}
        corrected.append(old.model_copy(update=words_of))
    return corrected[::-1]


def _standing_after(change: Change[Content], state: Entry[C_co]) -> Entry[C_co]:
    if change.action is Action.RESTORED:
        return replace(state, retracted_at=None, retracted_by=None)
    if state.retracted_at:
        return state
    return replace(state, retracted_at=change.at, retracted_by=change.author or None)


def _identity(change: Change[Content]) -> tuple[object, ...]:
    """Leave out the content, which one copy may have erased."""
    return change.at, change.author, change.action
