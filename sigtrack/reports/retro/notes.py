"""List what people added to a retro."""

from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.entries import RetroNote
from sigtrack.domain.schedule import Phase
from sigtrack.reports.meeting.actions import ActionRow, action_rows
from sigtrack.reports.scope import Scope
from sigtrack.store import entries


@dataclass(frozen=True, slots=True)
class RetroNoteRow:
    id: str
    at: datetime
    author: str
    went_well: bool
    text: str
    is_edited: bool


def note_rows(scope: Scope) -> tuple[RetroNoteRow, ...]:
    notes = entries.in_force(scope.as_of, RetroNote, sig=scope.sig.name, release=scope.release)
    return tuple(
        RetroNoteRow(n.id, n.at, n.author, n.content.went_well, n.content.text, n.is_edited)
        for n in notes
    )


def retro_actions(scope: Scope) -> tuple[ActionRow, ...]:
    """Return this retro's action items, and earlier ones' that were open when the cycle began."""
    if scope.release is None:
        return ()
    began = scope.releases.schedule_of(scope.release).at(Phase.CYCLE_START) or scope.as_of
    return tuple(
        row
        for row in action_rows(scope, sig=scope.sig.name)
        if row.release and row.release <= scope.release
        if row.release == scope.release or row.done_at is None or row.done_at > began
    )
