"""List the action items from meetings and from retros."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated

from pydantic import Field

from sigtrack.domain.entries import ActionDone, ActionItem, Entry
from sigtrack.domain.releases import Release
from sigtrack.domain.times import format_day
from sigtrack.domain.wording import marked
from sigtrack.reports.meeting.log import MeetingLog, MeetingLogs
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Table
from sigtrack.store import entries


@dataclass(frozen=True, slots=True)
class ActionRow:
    id: str
    at: datetime
    author: str
    sig: str
    release: Release | None  # set if a retro raised it
    repo: Annotated[str | None, Field(exclude_if=lambda repo: repo is None)]  # a subproject's
    day: date | None  # set if a meeting raised it
    meeting: str | None
    topic_id: str | None
    text: str
    owner: str
    done_at: datetime | None
    done_id: str | None
    done_by: str | None
    is_edited: bool
    # A meeting's notes show it as it stood then, and the page's buttons need it as it is now.
    done_now: Annotated[Entry[ActionDone] | None, Field(exclude=True)]

    @property
    def raised_on(self) -> date:
        return self.day or self.at.date()

    @property
    def origin(self) -> str:
        if self.day:
            return f"Meeting of {format_day(self.day)}"
        return f"Retro of {(self.repo or '').partition('/')[2]} {self.release}".replace("  ", " ")


_COLUMNS: tuple[Column[ActionRow], ...] = (
    Column("State", lambda row: "Done" if row.done_at else "Open"),
    Column("What to do", lambda row: marked(row.text, row.is_edited)),
    Column("Owner", lambda row: row.owner),
    Column("From", lambda row: row.origin, sort_key=lambda row: row.raised_on),
)


def action_table(rows: Sequence[ActionRow]) -> Table[ActionRow]:
    return Table("actions", "Action items", _COLUMNS, rows)


def action_rows(scope: Scope, **values: object) -> list[ActionRow]:
    """Return the action items of every SIG that have these `values`, oldest first."""
    done, logs = _done_now(scope.as_of), MeetingLogs(scope)
    return [
        _row(entry, logs.of(entry.content), done.get(entry.id), done.get(entry.id))
        for entry in entries.in_force(scope.as_of, ActionItem, **values)
    ]


def actions_on(day: date, log: MeetingLog) -> tuple[ActionRow, ...]:
    """Return a meeting's open items, and then those that were done since the one before it."""
    scope, end = log.scope, log.end(day)
    start = log.end(
        scope.meeting.calendar.before(day) if scope.meeting.calendar else day - timedelta(weeks=1)
    )
    ticks = (x.in_notes(end, scope.as_of) for x in entries.histories(ActionDone))
    then, now = {x.content.action_id: x for x in ticks if x and x.at <= end}, _done_now(scope.as_of)
    listed = filter(None, (history.in_notes(end, scope.as_of) for history in log.actions))
    rows = [
        row
        for row in (_row(entry, log, then.get(entry.id), now.get(entry.id)) for entry in listed)
        if row.day == day or (row.at <= end and (row.day or day) <= day)
        if row.done_at is None or row.done_at > start or row.day == day
    ]
    return tuple(sorted(rows, key=lambda row: row.done_at is not None))


def _done_now(as_of: datetime) -> dict[str, Entry[ActionDone]]:
    return {entry.content.action_id: entry for entry in entries.in_force(as_of, ActionDone)}


def _row(
    entry: Entry[ActionItem],
    log: MeetingLog,
    done: Entry[ActionDone] | None,
    done_now: Entry[ActionDone] | None,
) -> ActionRow:
    said = entry.content
    return ActionRow(
        id=entry.id,
        at=entry.at,
        author=entry.author,
        sig=said.sig,
        release=said.release,
        repo=said.repo,
        day=said.day and log.day_of(said.day, entry.added_at),
        meeting=log.scope.meeting.key,
        topic_id=said.topic_id,
        text=said.text,
        owner=said.owner,
        done_at=done.at if done else None,
        done_id=done.id if done else None,
        done_by=done.author if done else None,
        is_edited=entry.is_edited,
        done_now=done_now,
    )
