"""What people added to a retro."""

from dataclasses import dataclass
from datetime import datetime

from sigtrack.domain.entries import ActionDone, ActionItem, RetroNote
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.reports.scope import Scope
from sigtrack.store import entries


@dataclass(frozen=True, slots=True)
class RetroNoteRow:
    id: str
    at: datetime
    author: str
    went_well: bool
    text: str


@dataclass(frozen=True, slots=True)
class ActionRow:
    id: str
    at: datetime
    author: str
    release: Release  # of the retro that raised it
    text: str
    owner: str
    done_at: datetime | None
    done_id: str | None


def note_rows(scope: Scope) -> tuple[RetroNoteRow, ...]:
    notes = entries.in_force(scope.as_of, RetroNote, sig=scope.sig.name, release=scope.release)
    return tuple(
        RetroNoteRow(n.id, n.at, n.author, n.content.went_well, n.content.text) for n in notes
    )


def action_rows(scope: Scope) -> tuple[ActionRow, ...]:
    """This retro's, and earlier ones' that were still open when this cycle began."""
    if scope.release is None:
        return ()
    as_of, sig = scope.as_of, scope.sig.name
    began = scope.schedule_of(scope.release).at(Phase.CYCLE_START) or as_of
    done = {
        entry.content.action_id: entry for entry in entries.in_force(as_of, ActionDone, sig=sig)
    }
    rows = []
    for entry in entries.in_force(as_of, ActionItem, sig=sig):
        said, end = entry.content, done.get(entry.id)
        is_carried = said.release < scope.release and (end is None or end.at > began)
        if is_carried or said.release == scope.release:
            ending = (end.at, end.id) if end else (None, None)
            rows.append(
                ActionRow(
                    entry.id, entry.at, entry.author, said.release, said.text, said.owner, *ending
                )
            )
    return tuple(rows)
