"""Action items, from meetings and from retros."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from sigtrack.domain.entries import ActionDone, ActionItem
from sigtrack.domain.releases import Release
from sigtrack.domain.times import format_day
from sigtrack.reports.tables import Column, Table
from sigtrack.store import entries


@dataclass(frozen=True, slots=True)
class ActionRow:
    id: str
    at: datetime
    author: str
    sig: str
    release: Release | None  # of the retro that raised it
    day: date | None  # of the meeting that raised it
    meeting: str | None
    topic_id: str | None
    text: str
    owner: str
    done_at: datetime | None
    done_id: str | None
    done_by: str | None

    @property
    def raised_on(self) -> date:
        return self.day or self.at.date()

    @property
    def origin(self) -> str:
        return f"Meeting of {format_day(self.day)}" if self.day else f"Retro of {self.release}"


_COLUMNS: tuple[Column[ActionRow], ...] = (
    Column("State", lambda row: "Done" if row.done_at else "Open"),
    Column("What to do", lambda row: row.text),
    Column("Owner", lambda row: row.owner),
    Column("From", lambda row: row.origin, sort_key=lambda row: row.raised_on),
)


def action_table(rows: Sequence[ActionRow]) -> Table[ActionRow]:
    return Table("actions", "Action items", _COLUMNS, rows)


def action_rows(as_of: datetime, **values: object) -> list[ActionRow]:
    """Oldest first, of those that have these `values`."""
    done = {entry.content.action_id: entry for entry in entries.in_force(as_of, ActionDone)}
    return [
        ActionRow(
            id=entry.id,
            at=entry.at,
            author=entry.author,
            sig=said.sig,
            release=said.release,
            day=said.day,
            meeting=said.meeting,
            topic_id=said.topic_id,
            text=said.text,
            owner=said.owner,
            done_at=end.at if end else None,
            done_id=end.id if end else None,
            done_by=end.author if end else None,
        )
        for entry in entries.in_force(as_of, ActionItem, **values)
        for said, end in [(entry.content, done.get(entry.id))]
    ]
