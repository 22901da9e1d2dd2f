"""One pull request or issue as a row of a report."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import CheckState, ItemType, State
from sigtrack.domain.lanes import Lane, is_release_blocker, place
from sigtrack.reports.scope import Scope


@dataclass(frozen=True, slots=True)
class ItemRow:
    repo: str
    number: int
    url: str
    type: ItemType
    title: str
    author: str | None
    state: State
    created_at: datetime
    closed_at: datetime | None
    last_activity: datetime
    labels: tuple[str, ...]
    milestone: str | None
    assignees: tuple[str, ...]
    lane: Lane | None  # None once closed
    reason: str | None
    command: str | None
    release_blocker: bool
    checks: CheckState | None  # today's, whatever the date
    estimated: bool  # its timeline is incomplete


def item_row(item: ItemAsOf, scope: Scope) -> ItemRow:
    now, labels = item.snapshot, settings.SIGTRACK.labels
    frozen_for = None if item.ref.repo in settings.SIGTRACK.side_repos else scope.frozen_for
    placement = place(item, labels, frozen_for) if item.is_open else None
    return ItemRow(
        repo=item.ref.repo,
        number=item.ref.number,
        url=item.ref.url,
        type=item.type,
        title=now.title,
        author=item.author,
        state=now.state,
        created_at=item.created_at,
        closed_at=now.closed_at,
        last_activity=item.last_activity,
        labels=tuple(sorted(now.labels)),
        milestone=now.milestone,
        assignees=tuple(sorted(now.assignees)),
        lane=placement.lane if placement else None,
        reason=placement.reason if placement else None,
        command=placement.command if placement else None,
        release_blocker=item.is_open and is_release_blocker(now, labels, scope.release),
        checks=item.checks,
        estimated=item.estimated,
    )


def rows_by_urgency(items: Iterable[ItemAsOf], scope: Scope) -> tuple[ItemRow, ...]:
    """Release blockers, then the release's milestone, then priority, then the longest quiet."""
    milestone = scope.release.milestone if scope.release else None
    priorities = settings.SIGTRACK.labels.high_priority

    def urgency(row: ItemRow) -> tuple[object, ...]:
        return (
            not row.release_blocker,
            milestone is None or row.milestone != milestone,
            [label not in row.labels for label in priorities],
            row.last_activity,
        )

    return tuple(sorted((item_row(item, scope) for item in items), key=urgency))
