"""Lists that cut across the lanes. To add one, write its function and put it in `_QUEUES`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from django.conf import settings

from sigtrack.domain.items import EventType, ItemType, State
from sigtrack.domain.lanes import LANES, Lane, Side
from sigtrack.domain.prow import people_command
from sigtrack.domain.rot import Closer, closed_by, next_decay
from sigtrack.domain.times import BEGINNING, format_day
from sigtrack.domain.turns import approval_reason
from sigtrack.domain.wording import sentence
from sigtrack.reports.base import WITHOUT_KEPS, Report
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.reviews.assigning import uncovered
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Table,
)
from sigtrack.reports.triage.approvals import lacking_approvals
from sigtrack.reports.triage.cherry_picks import CherryPicks, cherry_picks
from sigtrack.reports.triage.desk import Desk
from sigtrack.reports.triage.rows import ItemRow, filtered, item_table, rows_by_urgency
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import changed_files, timelines

_ROT_WARNING = timedelta(days=14)
_RECENTLY = timedelta(days=30)


@dataclass(frozen=True)
class Queue:
    key: str
    title: str
    rows: tuple[ItemRow, ...]


@dataclass(frozen=True, kw_only=True)
class QueuesReport(Report):
    reads = WITHOUT_KEPS

    sig: str
    coverage: Coverage
    queues: tuple[Queue, ...]
    cherry_picks: CherryPicks

    def tables(self) -> list[Table[ItemRow]]:
        return [item_table(x.key, x.title, x.rows, self.coverage) for x in self.queues]


def queues_report(scope: Scope) -> QueuesReport:
    desk = Desk(scope)
    awake = desk.awake  # first, since rows are made faster all at once
    saved, lacking = settings.SIGTRACK.queues_of(scope.sig.name), uncovered(desk)
    return QueuesReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        coverage=desk.coverage,
        filter_notes=desk.filter_notes,
        queues=(
            *approval_queues(desk),
            Queue("unassigned", "No assignee", lacking.unassigned),
            Queue("unattended", "Every assignee is away", lacking.unattended),
            *(Queue(key, title, tuple(find(desk))) for key, title, find in _QUEUES),
            *(
                Queue(
                    f"saved-{index}",
                    title,
                    tuple(filtered(awake, q, scope.as_of)),
                )
                for index, (title, q) in enumerate(saved.items(), start=1)
            ),
        ),
        cherry_picks=cherry_picks(desk),
    )


def approval_queues(desk: Desk) -> tuple[Queue, Queue]:
    """Wider than the lane: it takes pull requests that have not been triaged, too."""
    labels, scope = settings.SIGTRACK.labels, desk.scope
    with_lgtm = desk.awake_pulls(
        lambda pull: (
            labels.lgtm in pull.snapshot.labels and labels.approved not in pull.snapshot.labels
        )
    )
    rows = [row for row in with_lgtm if row.side is not Side.AUTHOR]
    files = changed_files([row.ref for row in rows])
    lacking = lacking_approvals([desk.items[row.ref] for row in rows], files, scope)
    ours: list[ItemRow] = []
    theirs: list[ItemRow] = []
    for row in rows:
        reason = approval_reason(lacking[row.ref])
        if row.lane is not Lane.WAITING_ON_APPROVER:
            row = row.because(f"{reason}. {row.reason}")
        (theirs if lacking[row.ref].others else ours).append(row)
    return (
        Queue("needs-approval", "Needs approval", tuple(ours)),
        Queue("other-sig", "Waits on others’ approval", tuple(theirs)),
    )


def reviewed_unassigned(desk: Desk) -> Iterator[ItemRow]:
    reviewed = desk.awake_pulls(lambda pull: pull.snapshot.reviewers)
    active = desk.scope.last_active({login for row in reviewed for login in row.reviewers})
    for row in reviewed:
        now = desk.items[row.ref].snapshot
        people = sorted(
            x for x in now.reviewers - now.assignees - now.withdrawn if x.lower() in active
        )
        if people and row.side is not Side.MERGE:
            reason = f"Reviewed by {', '.join(people)}, not assigned"
            yield row.because(reason, people_command("/assign", people))


def rotting(desk: Desk) -> Iterator[ItemRow]:
    as_of, config = desk.scope.as_of, settings.SIGTRACK
    decays = [
        (decay, row)
        for row in desk.awake
        if config.of_repo(row.repo).rot
        if (decay := next_decay(desk.items[row.ref], config.labels))
    ]
    for decay, row in sorted(decays, key=lambda pair: pair[0].at):
        if decay.at <= as_of + _ROT_WARNING:
            when = f"on {format_day(decay.at)}" if decay.at > as_of else "any day now"
            yield replace(
                row,
                reason=sentence([f"{decay.what} {when}"]),
                command=decay.command,
                choices=(),
                next_step="Comment if it is still wanted",
            )


def closed_unmerged(scope: Scope, rows: Iterable[ItemRow]) -> Iterator[tuple[Closer, ItemRow]]:
    """Each with who closed it as its reason."""
    config, by_ref = settings.SIGTRACK, {row.ref: row for row in rows}
    past = timelines(by_ref, (EventType.CLOSED, EventType.COMMENTED), BEGINNING, scope.as_of)
    for ref, row in by_ref.items():
        was_rotten = config.labels.rotten in row.labels
        closer, login = closed_by(row.author, was_rotten, past.get(ref, ()), config.file.activity)
        reason = {
            Closer.ROTTED: "Rotted away",
            Closer.AUTHOR: "Closed by its author",
            Closer.MAINTAINER: f"Closed by {login}",
            Closer.UNKNOWN: "Closed; by whom is unknown",
        }[closer]
        yield closer, row.because(reason, "/reopen" if closer is Closer.ROTTED else None)


def _rotted(desk: Desk) -> Iterator[ItemRow]:
    scope, rotten = desk.scope, settings.SIGTRACK.labels.rotten
    closed = by_sig.closed_between(scope.selection, scope.as_of - _RECENTLY, scope.as_of)
    items = [i for i in closed if i.snapshot.state is State.CLOSED and rotten in i.snapshot.labels]
    found = closed_unmerged(scope, rows_by_urgency(items, scope))
    return (row for closer, row in found if closer is Closer.ROTTED)


def failing_tests(rows: Iterable[ItemRow]) -> Iterator[ItemRow]:
    kinds = set(settings.SIGTRACK.labels.test_failures)
    return (row for row in rows if not kinds.isdisjoint(row.labels))


def bugs(rows: Iterable[ItemRow]) -> Iterator[ItemRow]:
    label = settings.SIGTRACK.labels.bug
    found = [row for row in rows if row.type is ItemType.ISSUE and label in row.labels]
    for lane in LANES[ItemType.ISSUE]:
        yield from (row.because(f"{lane.label}. {row.reason}") for row in found if row.lane is lane)


def _snoozed(desk: Desk) -> Iterator[ItemRow]:
    for row in desk.rows:
        if row.snoozed_until:
            yield row.because(f"Snoozed until {format_day(row.snoozed_until)}, or until it changes")


_QUEUES: tuple[tuple[str, str, Callable[[Desk], Iterable[ItemRow]]], ...] = (
    ("reviewed-unassigned", "Reviewed, but not assigned", reviewed_unassigned),
    ("new-to-us", "New to this SIG", lambda desk: (x for x in desk.awake if x.new_to_sig)),
    ("rotting", "About to rot", rotting),
    ("rotted", "Closed by the robot", _rotted),
    ("failing-tests", "Failing tests and flakes", lambda desk: failing_tests(desk.awake)),
    ("bugs", "Bugs", lambda desk: bugs(desk.awake)),
    ("snoozed", "Snoozed", _snoozed),
)
