"""List what the meeting should talk about, most urgent first, and each thing once."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.reviews.api_review import ApiState
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.domain.triage.lanes import Lane, carried
from sigtrack.domain.triage.rot import Closer
from sigtrack.domain.wording import count, counted, percent
from sigtrack.reports.burndown.cycle import Cycle
from sigtrack.reports.burndown.outlook import chance_rows, code_of_issues, outlooks
from sigtrack.reports.coverage import release_gaps
from sigtrack.reports.forecast import deadline_ahead
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.keps.rows import KepRow, kep_status, least_likely_first, riskiest_first
from sigtrack.reports.reviews.api_review import ApiRow, unread_files
from sigtrack.reports.reviews.assigning import uncovered
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Column,
    Link,
    Medium,
    Table,
    command,
    item_name,
)
from sigtrack.reports.triage import queues
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ItemRow, rows_by_urgency, short_name
from sigtrack.reports.triage.urgency import is_blocker, is_snoozed, lane_now
from sigtrack.reports.triage.weekly import WeeklyReport
from sigtrack.store.files.kinds import ENHANCEMENTS
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import items_as_of

THIS_WEEK = timedelta(weeks=1)
_RUN_UP = timedelta(weeks=4)  # to a deadline, in which the meeting hears what may miss it


@dataclass(frozen=True, slots=True)
class AgendaPoint:
    """A point is a pull request, an issue or a KEP. A KEP goes by its tracking issue."""

    repo: str
    number: int
    url: str
    is_kep: bool
    title: str
    who: str | None  # whose turn it is
    reason: str
    command: str | None
    is_new: bool  # it is new to this section since the last meeting
    choices: tuple[str, ...] = ()  # see `ItemRow`
    folder: str | None = None  # see `KepRow`

    @property
    def name(self) -> str:
        return f"KEP-{self.number}" if self.is_kep else short_name(self.repo, self.number)


def _link(point: AgendaPoint) -> Link:
    return Link(point.name if point.is_kep else item_name(point.repo, point.number), point.url)


def _who(point: AgendaPoint) -> str | None:
    return f"Wrangler: {point.who}" if point.is_kep and point.who else point.who


_COLUMNS: tuple[Column[AgendaPoint], ...] = (
    Column("New", lambda point: "New" if point.is_new else None, Medium.PROSE),
    Column("Item", _link),
    Column("Title", lambda point: point.title),
    Column("New", lambda point: "yes" if point.is_new else "no", Medium.SPREADSHEET),
    Column("Why", lambda point: point.reason),
    Column("Who", _who),
    Column("Next step", lambda point: command(point.command), Medium.PAGE),
    Column("Command", lambda point: command(point.command), Medium.SPREADSHEET),
)


@dataclass(frozen=True)
class AgendaSection:
    key: str
    title: str
    points: tuple[AgendaPoint, ...]
    summary: str | None = None
    unknown: bool = False  # the data is missing, so no points does not mean that all is well

    @property
    def table(self) -> Table[AgendaPoint]:
        return Table(self.key, self.title, _COLUMNS, self.points, self.unknown)


def agenda(
    open_items: OpenItems,
    keps: Sequence[KepRow],
    api: Sequence[ApiRow],
    api_unread: int,
    week: WeeklyReport,
    cycle: Cycle | None,
) -> tuple[AgendaSection, ...]:
    scope = open_items.scope
    approval, _ = queues.approval_queues(open_items)
    of_release = partial(known_of_release, open_items=open_items, week=week)

    def section(
        key: str,
        title: str,
        points: Iterable[AgendaPoint],
        summary: str | None = None,
        known: Callable[[int], int | None] = week.coverage.known,
    ) -> AgendaSection:
        found = tuple(points)
        return AgendaSection(key, title, found, summary, unknown=not found and known(0) is None)

    bugs = _bugs_and_tests(open_items, week)
    on_keps = [_keps_not_ready(keps, scope)] if keps or scope.is_of_kubernetes else []
    on_keps += _unlikely(open_items, cycle, keps)
    if scope.is_of_kubernetes:
        reviews, unread = _api_reviews(api, scope), unread_files(api_unread)
        on_keps += (
            section("api-review", "API reviews needed", reviews, unread, known=of_release),
            _proposals(open_items),
        )
    urgent = (
        section("blockers", "Release blockers", _blockers(open_items), known=of_release),
        *on_keps,
        section("needs-approval", "Needs approval", _entered(approval.rows, open_items)),
        section(
            "no-active-assignee",
            "No active assignee",
            _entered(uncovered(open_items).on_our_side, open_items),
        ),
    )
    closed = section("closed", "Closed unmerged", _closed(week.closed, scope.as_of))
    sections = (
        (bugs, *urgent, closed) if scope.meeting.listing.is_on_tests else (*urgent, bugs, closed)
    )
    return tuple(_each_once(sections))


def known_of_release(count: int, open_items: OpenItems, week: WeeklyReport) -> int | None:
    """Return the count, but no zero for Kubernetes' release that rests on subprojects alone."""
    known = week.coverage.known(count)
    return None if known == 0 and open_items.is_release_unread else known


def _each_once(sections: Iterable[AgendaSection]) -> Iterator[AgendaSection]:
    seen: set[Ref] = set()
    for section in sections:
        fresh = [point for point in section.points if Ref(point.repo, point.number) not in seen]
        seen.update(Ref(point.repo, point.number) for point in fresh)
        yield replace(section, points=tuple(fresh))


def _point(row: ItemRow, *, is_new: bool) -> AgendaPoint:
    return AgendaPoint(
        repo=row.repo,
        number=row.number,
        url=row.url,
        is_kep=False,
        title=row.title,
        who=row.turn,
        reason=row.reason or row.state.capitalize(),
        command=row.command,
        is_new=is_new,
        choices=row.choices,
    )


def _blockers(open_items: OpenItems) -> Iterator[AgendaPoint]:
    scope, rows = open_items.scope, open_items.blockers
    then = items_as_of([row.ref for row in rows], scope.since)
    for row in rows:
        was = then.get(row.ref)
        is_old = was and is_blocker(was, scope)
        yield _point(row, is_new=not is_old)


def _unlikely(
    open_items: OpenItems, cycle: Cycle | None, keps: Sequence[KepRow]
) -> Iterator[AgendaSection]:
    """List the important work that is unlikely to make a near deadline. KEPs have their own list.

    All that a subproject has planned is important. In Kubernetes, it must have a high priority.
    """
    scope, labels = open_items.scope, settings.SIGTRACK.labels
    if not ((deadline := _deadline_near(scope)) and scope.release):
        return
    plan = cycle.plan if cycle else None
    important = [
        item
        for item in open_items.matching
        if (
            item.ref in plan.listed
            if plan
            else item.snapshot.milestone == scope.release.milestone
            and item.ref.repo in scope.project.code_repos
            and carried(item.snapshot, labels.high_priority)
        )
        if not is_snoozed(item, scope)
    ]
    of_keps = {Ref(x.repo, x.number) for row in keps if row.is_unlikely for x in row.pull_requests}
    found = outlooks(important, code_of_issues(cycle), deadline, scope.as_of)
    found = {ref: x for ref, x in found.items() if x.is_unlikely and x.weakest not in of_keps}
    points = tuple(
        AgendaPoint(
            repo=row.repo,
            number=row.number,
            url=row.url,
            is_kep=False,
            title=row.title,
            who=row.turn,
            reason=f"{percent(row.chance).capitalize()}. {row.why}",
            command=row.command,
            is_new=open_items.items[Ref(row.repo, row.number)].created_at > scope.since,
            choices=row.choices,
        )
        for row in chance_rows(found, scope)
    )
    if points:
        yield AgendaSection("unlikely", f"Unlikely to merge by {deadline.name.phrase}", points)


def _deadline_near(scope: Scope) -> Deadline | None:
    deadline = deadline_ahead(scope.schedule, scope.as_of)
    return deadline if deadline and deadline.at <= scope.as_of + _RUN_UP else None


def _keps_not_ready(keps: Sequence[KepRow], scope: Scope) -> AgendaSection:
    """A KEP that only waits joins those at risk in a deadline's last week, or if it is unlikely."""
    schedule, as_of = scope.schedule, scope.as_of
    if schedule is None:
        return AgendaSection("keps", "KEPs not ready", (), unknown=True)

    def is_due(row: KepRow) -> bool:
        is_near = schedule.has_passed(row.deadline, as_of + THIS_WEEK)
        is_slipping = row.is_unlikely and _deadline_near(scope) is not None
        is_waiting = row.status is Status.WAITING and is_near
        return row.status is Status.AT_RISK or is_waiting or is_slipping

    rows = sorted(filter(is_due, keps), key=lambda x: (least_likely_first(x), riskiest_first(x)))
    then = scope.but(as_of=scope.since, release=schedule.release)
    earlier = (
        gather_facts(release_work(then, {row.number for row in rows}).attempts, then)
        if rows
        else []
    )
    before = {each.attempt.kep.number: kep_status(each) for each in earlier}
    repo = scope.project.roles.enhancements
    points = tuple(
        AgendaPoint(
            repo=repo,
            number=row.number,
            url=scope.project.kep(row.number).issue.url,
            is_kep=True,
            title=row.title,
            who=row.wrangler,
            reason=row.why_it_is_raised,
            command=None,
            is_new=before.get(row.number) is not row.status,
            folder=row.folder,
        )
        for row in rows
    )
    doubtful = sum(row.status is Status.UNKNOWN for row in keps)
    summary = f"The status of {counted(doubtful, 'KEP')} is unknown." if doubtful else None
    if is_out := schedule.has_passed(Phase.RELEASE, as_of):
        summary = f"{schedule.release} is out."
    is_unsure = bool(
        release_gaps(scope.project, [ENHANCEMENTS.name], as_of) or (doubtful and not is_out)
    )
    return AgendaSection(
        "keps", "KEPs not ready", points, summary, unknown=is_unsure and not points
    )


def _api_reviews(rows: Sequence[ApiRow], scope: Scope) -> Iterator[AgendaPoint]:
    for row in rows:
        if row.state in (ApiState.NOT_REQUESTED, ApiState.UNASSIGNED):
            is_asked = row.state is ApiState.UNASSIGNED
            what = (
                "Asked for, but no API reviewer"
                if is_asked
                else "Changes the API; no review asked for"
            )
            who = "Any API reviewer" if is_asked else row.author
            yield AgendaPoint(
                repo=row.repo,
                number=row.number,
                url=row.url,
                is_kep=False,
                title=row.title,
                who=who,
                reason=f"{what} in {row.days} d",
                command=row.command,
                is_new=row.since > scope.since,
            )


def _closed(rows: Sequence[ItemRow], as_of: datetime) -> Iterator[AgendaPoint]:
    found = sorted(
        queues.closed_unmerged(as_of, rows), key=lambda pair: list(Closer).index(pair[0])
    )
    return (_point(row, is_new=True) for _, row in found)


def _entered(rows: Iterable[ItemRow], open_items: OpenItems) -> Iterator[AgendaPoint]:
    for row in rows:
        since = open_items.items[row.ref].lane_since or row.created_at
        yield _point(row, is_new=since > open_items.scope.since)


def _proposals(open_items: OpenItems) -> AgendaSection:
    """A KEP begins as a tracking issue."""
    scope = open_items.scope
    selection = replace(scope.selection, repos=(scope.project.roles.enhancements,))
    opened = by_sig.opened_between(selection, scope.since, scope.as_of)
    points = tuple(
        replace(
            _point(row, is_new=True), is_kep=True, who=None, reason=reason, command=None, choices=()
        )
        for row in rows_by_urgency([item for item in opened if not item.is_pull], scope)
        for reason in [f"Proposed by {row.author or 'a deleted account'}"]
    )
    is_unread = open_items.fetched.of(selection, scope.since, scope.as_of).is_unread
    return AgendaSection("proposals", "New KEP proposals", points, unknown=is_unread and not points)


@dataclass(frozen=True, slots=True)
class IssueCounts:
    """Only issues that are open and not snoozed are counted."""

    bugs: int
    to_triage: int  # bugs that wait for triage
    high_priority: int  # bugs of high priority
    on_tests: int | None  # None if a zero could not be trusted

    def __str__(self) -> str:
        return (
            f"Open bugs: {self.bugs} ({self.to_triage} to triage, "
            f"{self.high_priority} of high priority). "
            f"Issues on failing tests and flakes: {count(self.on_tests)}."
        )


def issue_counts(open_items: OpenItems, week: WeeklyReport) -> IssueCounts | None:
    labels = settings.SIGTRACK.labels
    bugs, tests = (_by_lane(open_items, kinds) for kinds in ((labels.bug,), labels.test_failures))
    if week.coverage.known(bugs.total() + tests.total()) is None:
        return None
    on_tests = week.coverage.known(tests.total())
    return IssueCounts(bugs.total(), bugs[Lane.TRIAGE], bugs[Lane.HIGH_PRIORITY], on_tests)


def _bugs_and_tests(open_items: OpenItems, week: WeeklyReport) -> AgendaSection:
    """List the new bugs and test failures.

    A meeting on tests also takes all that wait for triage.
    """
    scope, counts = open_items.scope, issue_counts(open_items, week)
    takes_all = scope.meeting.listing.is_on_tests

    def is_due(item: ItemAsOf) -> bool:
        return item.created_at > scope.since or (takes_all and lane_now(item, scope) is Lane.TRIAGE)

    due = open_items.rows_where(lambda item: not item.is_pull and is_due(item))
    awake = [row for row in due if not row.snoozed_until]
    rows = {row.ref: row for row in (*queues.bugs(awake), *queues.failing_tests(awake))}
    points = tuple(_point(row, is_new=row.created_at > scope.since) for row in rows.values())
    return AgendaSection(
        "bugs",
        "Bugs and test failures" if takes_all else "New bugs and test failures",
        points,
        str(counts) if counts else None,
        unknown=not points and week.coverage.known(0) is None,
    )


def _by_lane(open_items: OpenItems, labels: tuple[str, ...]) -> Counter[Lane | None]:
    """Count by lane the issues that carry any of the labels, and are not snoozed."""
    scope, issues = open_items.scope, (item for item in open_items.matching if not item.is_pull)
    labelled = (x for x in issues if not x.snapshot.labels.isdisjoint(labels))
    return Counter(lane_now(item, scope) for item in labelled if not is_snoozed(item, scope))
