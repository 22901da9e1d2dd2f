"""Lists that cut across the lanes. To add one, write its function and put it in `_QUEUES`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from django.conf import settings

from sigtrack.domain.approvals import Lacking, lacking_approval
from sigtrack.domain.items import EventType, ItemType, State
from sigtrack.domain.lanes import LANES, Side
from sigtrack.domain.rot import Closer, closed_by, next_decay
from sigtrack.domain.times import BEGINNING, format_day
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.cherry_picks import CherryPicks, cherry_picks
from sigtrack.reports.triage.desk import Desk
from sigtrack.reports.triage.rows import ItemRow, rows_by_urgency
from sigtrack.store import history
from sigtrack.store.named import changed_files
from sigtrack.store.trails import timelines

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
    queues: tuple[Queue, ...]
    cherry_picks: CherryPicks


def queues_report(scope: Scope, desk: Desk | None = None) -> QueuesReport:
    desk = desk or Desk(scope)
    saved = settings.SIGTRACK.queues_of(scope.sig.name)
    return QueuesReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        coverage=desk.coverage,
        queues=(
            *approval_queues(desk),
            *(Queue(key, title, tuple(find(desk))) for key, title, find in _QUEUES),
            *(
                Queue(
                    f"saved-{index}",
                    title,
                    tuple(r for r in desk.awake if q.matches(r, scope.as_of)),
                )
                for index, (title, q) in enumerate(saved.items(), start=1)
            ),
        ),
        cherry_picks=cherry_picks(desk),
    )


def approval_queues(desk: Desk) -> tuple[Queue, Queue]:
    """Wider than the lane: it takes pull requests that have not been triaged, too."""
    labels, scope = settings.SIGTRACK.labels, desk.scope
    rows = [
        row
        for row in desk.pulls
        if labels.lgtm in row.labels and labels.approved not in row.labels
        if row.side is not Side.AUTHOR
    ]
    refs = [row.ref for row in rows]
    said = timelines(refs, (EventType.COMMENTED, EventType.REVIEWED), BEGINNING, scope.as_of)
    files = changed_files(refs)
    ours, theirs = [], []
    for row in rows:
        paths, owners = files[row.ref].paths, desk.owners[row.repo]
        lacking = lacking_approval(said.get(row.ref, ()), paths, owners, scope.sig.name)
        where = (
            f" for {', '.join(f or 'the root' for f in lacking.folders[:2])}"
            if lacking.folders
            else ""
        )
        if lacking.others:
            who = ", ".join(lacking.others)
            reason = f"Needs approval from {who}{where}"
            theirs.append(
                replace(
                    row, turn=who, waiting_on=(), reason=reason, command=None, next_step="Ask them"
                )
            )
        else:
            ours.append(_for_approvers(row, lacking).because(f"Has lgtm, needs approval{where}"))
    return (
        Queue("needs-approval", "Needs approval", tuple(ours)),
        Queue("other-sig", "Waits on others’ approval", tuple(theirs)),
    )


def _for_approvers(row: ItemRow, lacking: Lacking) -> ItemRow:
    """An assignee who can only review has done their part."""
    if not lacking.approvers:
        return replace(row, command="/approve")
    able = tuple(login for login in _assigned(row) if login.lower() in lacking.approvers)
    return replace(row, turn=", ".join(able) or "Any approver", waiting_on=able, command="/approve")


def unassigned(desk: Desk) -> Iterator[ItemRow]:
    for row in desk.pulls:
        if row.side is Side.SIG and not _assigned(row):
            yield row.because("Nobody is assigned", "/assign")


def unattended(desk: Desk) -> Iterator[ItemRow]:
    """These look covered, and are not."""
    for row in desk.pulls:
        assigned = _assigned(row)
        if (
            row.side is not Side.MERGE
            and assigned
            and all(x.lower() in desk.absent for x in assigned)
        ):
            reason = ", ".join(f"{login} is {desk.absent[login.lower()]}" for login in assigned)
            yield row.because(reason, f"/unassign {_mentions(assigned)}")


def reviewed_unassigned(desk: Desk) -> Iterator[ItemRow]:
    activity = settings.SIGTRACK.file.activity
    for row in desk.pulls:
        reviewers = desk.items[row.ref].snapshot.reviewers - set(row.assignees)
        people = sorted(login for login in reviewers if not activity.is_robot(login))
        if people and row.side is not Side.MERGE:
            reason = f"Reviewed by {', '.join(people)}, not assigned"
            yield row.because(reason, f"/assign {_mentions(people)}")


def rotting(desk: Desk) -> Iterator[ItemRow]:
    as_of, labels = desk.scope.as_of, settings.SIGTRACK.labels
    decays = [
        (decay, row) for row in desk.awake if (decay := next_decay(desk.items[row.ref], labels))
    ]
    for decay, row in sorted(decays, key=lambda pair: pair[0].at):
        if decay.at <= as_of + _ROT_WARNING:
            when = f"on {format_day(decay.at)}" if decay.at > as_of else "any day now"
            yield replace(
                row,
                reason=f"{decay.what.capitalize()} {when}",
                command=decay.command or None,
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
    closed = history.closed_between(scope.selection, scope.as_of - _RECENTLY, scope.as_of)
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


def _assigned(row: ItemRow) -> list[str]:
    return [login for login in row.assignees if login != row.author]


def _mentions(logins: Iterable[str]) -> str:
    return " ".join(f"@{login}" for login in logins)


_QUEUES: tuple[tuple[str, str, Callable[[Desk], Iterable[ItemRow]]], ...] = (
    ("unassigned", "No assignee", unassigned),
    ("unattended", "Every assignee is away", unattended),
    ("reviewed-unassigned", "Reviewed, but not assigned", reviewed_unassigned),
    ("rotting", "About to rot", rotting),
    ("rotted", "Closed by the robot", _rotted),
    ("failing-tests", "Failing tests and flakes", lambda desk: failing_tests(desk.awake)),
    ("bugs", "Bugs", lambda desk: bugs(desk.awake)),
    ("snoozed", "Snoozed", _snoozed),
)
