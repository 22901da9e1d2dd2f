"""A queue is a list that cuts across the lanes.

To add one, write its function and put it in `_QUEUES`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings

from sigtrack.domain.items import EventType, ItemType, State
from sigtrack.domain.prow import people_command
from sigtrack.domain.times import BEGINNING, format_day
from sigtrack.domain.triage.lanes import LANES, Lane, Side
from sigtrack.domain.triage.rot import Closer, closed_by, next_decay
from sigtrack.domain.triage.turns import approval_reason
from sigtrack.domain.wording import sentence
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import WITHOUT_KEPS, Coverage, gaps_for, gaps_in_git
from sigtrack.reports.reviews.assigning import uncovered
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Table,
)
from sigtrack.reports.triage.backports import Backport, backport_tables, backports_of
from sigtrack.reports.triage.branches import LiveBranch, branch_tables, branches_of
from sigtrack.reports.triage.cherry_picks import CherryPicks, cherry_picks
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ITEM_COLUMNS, ItemRow, filtered, rows_by_urgency
from sigtrack.reports.triage.turns import lacking_approvals
from sigtrack.reports.triage.urgency import is_snoozed
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import changed_files, timelines
from sigtrack.store.subprojects import git

_ROT_WARNING = timedelta(days=14)
_RECENTLY = timedelta(days=30)


@dataclass(frozen=True)
class Queue:
    key: str
    title: str
    rows: tuple[ItemRow, ...]


@dataclass(frozen=True, kw_only=True)
class QueuesReport(Report):
    sig: str
    coverage: Coverage
    is_unread: bool  # if so, an empty list is unknown
    queues: tuple[Queue, ...]
    cherry_picks: CherryPicks
    backports_owed: tuple[Backport, ...]
    misdirected_backports: tuple[Backport, ...]  # asked for on a branch that does not exist
    live_branches: tuple[LiveBranch, ...]

    def tables(self) -> list[Table[Any]]:
        unknown = self.is_unread or self.coverage.is_unknown
        return [
            *(Table(x.key, x.title, ITEM_COLUMNS, x.rows, unknown) for x in self.queues),
            self.cherry_picks.table(unknown=unknown),
            *backport_tables(self.backports_owed, self.misdirected_backports, unknown=unknown),
            *branch_tables(self.live_branches),
        ]


def queues_report(scope: Scope) -> QueuesReport:
    open_items = OpenItems(scope)
    saved, lacking = settings.SIGTRACK.queues_of(scope.sig.name), uncovered(open_items)
    owed, misdirected = backports_of(scope)
    branches = branches_of(open_items)
    in_git = sorted({branch.repo for branch in branches} & git.held())
    return QueuesReport(
        as_of=scope.as_of,
        git_gaps=(
            *gaps_for(scope, WITHOUT_KEPS),
            *(gap for repo in in_git for gap in gaps_in_git(repo, scope.as_of)),
        ),
        sig=scope.sig.name,
        coverage=open_items.coverage,
        is_unread=open_items.is_unread(scope.selection),
        filter_notes=open_items.filter_notes,
        queues=(
            *approval_queues(open_items),
            Queue("unassigned", "No assignee", lacking.unassigned),
            Queue("unattended", "Every assignee is away", lacking.unattended),
            *(Queue(key, title, tuple(find(open_items))) for key, title, find in _QUEUES),
            *(
                Queue(
                    f"saved-{index}",
                    title,
                    tuple(filtered(open_items.awake, q, scope.as_of)),
                )
                for index, (title, q) in enumerate(saved.items(), start=1)
            ),
        ),
        cherry_picks=cherry_picks(open_items),
        backports_owed=owed,
        misdirected_backports=misdirected,
        live_branches=branches,
    )


def approval_queues(open_items: OpenItems) -> tuple[Queue, Queue]:
    """These queues are wider than the lane, since they take untriaged pull requests too."""
    labels, scope = settings.SIGTRACK.labels, open_items.scope
    with_lgtm = open_items.awake_pulls(
        lambda pull: (
            labels.lgtm in pull.snapshot.labels and labels.approved not in pull.snapshot.labels
        )
    )
    rows = [row for row in with_lgtm if row.side is not Side.AUTHOR]
    files = changed_files([row.ref for row in rows])
    lacking = lacking_approvals([open_items.items[row.ref] for row in rows], files, scope)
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


def reviewed_unassigned(open_items: OpenItems) -> Iterator[ItemRow]:
    for row in open_items.awake_pulls(lambda pull: pull.ref in open_items.reviewing):
        people = [login for login in open_items.reviewing[row.ref] if login not in row.assignees]
        if people and row.side is not Side.MERGE:
            reason = f"Reviewed by {', '.join(people)}, not assigned"
            yield row.because(reason, people_command("/assign", people))


def rotting(open_items: OpenItems) -> Iterator[ItemRow]:
    as_of, config = open_items.scope.as_of, settings.SIGTRACK
    decays = {
        ref: decay
        for ref, item in open_items.items.items()
        if config.of_repo(ref.repo).rot and (decay := next_decay(item, config.labels))
        if decay.at <= as_of + _ROT_WARNING
    }
    rows = open_items.awake_where(lambda item: item.ref in decays)
    for row in sorted(rows, key=lambda row: decays[row.ref].at):
        decay = decays[row.ref]
        when = f"on {format_day(decay.at)}" if decay.at > as_of else "any day now"
        yield replace(
            row,
            reason=sentence([f"{decay.what} {when}"]),
            command=decay.command,
            choices=(),
            next_step="Comment if it is still wanted",
        )


def closed_unmerged(as_of: datetime, rows: Iterable[ItemRow]) -> Iterator[tuple[Closer, ItemRow]]:
    """Yield each row with who closed it, which also becomes its reason."""
    config, by_ref = settings.SIGTRACK, {row.ref: row for row in rows}
    past = timelines(by_ref, (EventType.CLOSED, EventType.COMMENTED), BEGINNING, as_of)
    for ref, row in by_ref.items():
        was_rotten = config.labels.rotten in row.labels
        closer, login = closed_by(row.author, was_rotten, past.get(ref, ()), config.file.activity)
        reason = {
            Closer.ROTTED: "Closed by the robot, for inactivity",
            Closer.AUTHOR: "Closed by its author",
            Closer.MAINTAINER: f"Closed by {login}",
            Closer.UNKNOWN: "Closed",
        }[closer]
        yield closer, row.because(reason, "/reopen" if closer is Closer.ROTTED else None)


def _rotted(open_items: OpenItems) -> Iterator[ItemRow]:
    scope, rotten = open_items.scope, settings.SIGTRACK.labels.rotten
    closed = by_sig.closed_between(scope.selection, scope.as_of - _RECENTLY, scope.as_of, rotten)
    items = [item for item in closed if item.snapshot.state is State.CLOSED]
    found = closed_unmerged(scope.as_of, rows_by_urgency(items, scope))
    return (row for closer, row in found if closer is Closer.ROTTED)


def failing_tests(rows: Iterable[ItemRow]) -> Iterator[ItemRow]:
    kinds = set(settings.SIGTRACK.labels.test_failures)
    return (row for row in rows if not kinds.isdisjoint(row.labels))


def bugs(rows: Iterable[ItemRow]) -> Iterator[ItemRow]:
    label = settings.SIGTRACK.labels.bug
    found = [row for row in rows if row.type is ItemType.ISSUE and label in row.labels]
    for lane in LANES[ItemType.ISSUE]:
        yield from (row.because(f"{lane.label}. {row.reason}") for row in found if row.lane is lane)


def _labelled(open_items: OpenItems, labels: Collection[str]) -> list[ItemRow]:
    return open_items.awake_where(lambda item: not item.snapshot.labels.isdisjoint(labels))


def _new_to_us(open_items: OpenItems) -> list[ItemRow]:
    return open_items.awake_where(lambda item: open_items.scope.sig.name in item.snapshot.new_to)


def _snoozed(open_items: OpenItems) -> Iterator[ItemRow]:
    for row in open_items.rows_where(lambda item: is_snoozed(item, open_items.scope)):
        if row.snoozed_until:
            yield row.because(f"Snoozed until {format_day(row.snoozed_until)}, or until it changes")


_QUEUES: tuple[tuple[str, str, Callable[[OpenItems], Iterable[ItemRow]]], ...] = (
    ("reviewed-unassigned", "Reviewed, but not assigned", reviewed_unassigned),
    ("new-to-us", "Passed on by another SIG", _new_to_us),
    ("rotting", "About to rot", rotting),
    ("rotted", "Closed by the robot", _rotted),
    (
        "failing-tests",
        "Failing tests and flakes",
        lambda items: failing_tests(_labelled(items, settings.SIGTRACK.labels.test_failures)),
    ),
    ("bugs", "Bugs", lambda items: bugs(_labelled(items, [settings.SIGTRACK.labels.bug]))),
    ("snoozed", "Snoozed", _snoozed),
)
