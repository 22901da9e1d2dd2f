"""The meeting's report has its figures, what people bring to it, and what the data brings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import Field

from sigtrack.domain.burndown.series import Series
from sigtrack.domain.keps.checklist.check import Standing, worst
from sigtrack.domain.keps.checklist.readiness import Status
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.meeting.calendar import previous_meeting
from sigtrack.domain.releases import Release
from sigtrack.domain.reviews.api_review import ApiState
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.domain.triage.weekly import Cell
from sigtrack.domain.wording import counted, first_few, spelled
from sigtrack.reports.base import Report
from sigtrack.reports.burndown.cycle import Cycle, cycle_of
from sigtrack.reports.ci.failures import TestStatus, status_of_tests
from sigtrack.reports.coverage import (
    NEEDED_EVERY_WEEK,
    Coverage,
    CoverageIndex,
    gaps_for,
    gaps_in_git,
    is_from_git_alone,
    release_gaps,
)
from sigtrack.reports.keps.attempts import is_ours, release_work
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.keps.rows import KepRow, kep_row, least_ready_first, tally
from sigtrack.reports.meeting.actions import ActionRow, action_table, actions_on
from sigtrack.reports.meeting.agenda import (
    THIS_WEEK,
    AgendaSection,
    IssueCounts,
    agenda,
    issue_counts,
    known_of_release,
)
from sigtrack.reports.meeting.log import MeetingLog
from sigtrack.reports.meeting.notes import TopicRow, topic_rows, topic_table
from sigtrack.reports.reviews.api_review import api_rows
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, RowLimit, Table, kep_link, known
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.urgency import is_snoozed
from sigtrack.reports.triage.weekly import WeeklyReport, weekly_report
from sigtrack.store.files.kinds import ENHANCEMENTS
from sigtrack.store.items import by_sig
from sigtrack.store.keps import documents
from sigtrack.store.subprojects.keps import keeping

TREND_WEEKS = 8
_UNLESS_NONE = Field(exclude_if=lambda value: value is None)


@dataclass(frozen=True, slots=True)
class PaperworkRow:
    """This is what git alone tells of a KEP, for a meeting that has nothing from GitHub."""

    number: int
    title: str
    folder: str | None  # only if another KEP has the same number
    stage: Stage | None
    state: Standing
    tally: str
    remark: str  # what it lacks or, once the release is out, how it fared


_PAPERWORK_COLUMNS: tuple[Column[PaperworkRow], ...] = (
    Column("KEP", lambda row: kep_link(row.number)),
    Column("Title", lambda row: row.title),
    Column("Stage", lambda row: spelled(known(row.stage))),
    Column("Paperwork", lambda row: row.tally),
    Column("Where it stands", lambda row: row.remark),
)


def paperwork_rows(keps: Iterable[KepRow], *, is_out: bool) -> tuple[PaperworkRow, ...]:
    def order(row: KepRow) -> tuple[int, ...]:
        if is_out:
            return row.status is not Status.TRACKED, row.number
        return *least_ready_first(row.paperwork), row.number

    return tuple(
        PaperworkRow(
            number=row.number,
            title=row.title,
            folder=row.folder,
            stage=row.stage,
            state=worst(check.state for check in row.paperwork),
            tally=tally(row.paperwork),
            remark=row.explanation if is_out else row.paperwork_lacks,
        )
        for row in sorted(keps, key=order)
    )


def paperwork_table(rows: Sequence[PaperworkRow], release: Release | None) -> Table[PaperworkRow]:
    return Table("paperwork", f"KEPs in {release}", _PAPERWORK_COLUMNS, rows)


@dataclass(frozen=True, slots=True)
class Total:
    at: datetime
    open: int | None  # None if that time has not been read


@dataclass(frozen=True, slots=True)
class PlanLeft:
    """This is what a subproject's burndown has left. A count is None if it is not known."""

    has_plan: bool
    prs: int | None
    issues: int | None

    @property
    def total(self) -> int | None:
        return None if self.prs is None or self.issues is None else self.prs + self.issues

    def __str__(self) -> str:
        if self.prs is None or self.issues is None:
            return "unknown" if self.has_plan else "unknown, since no plan was found"
        return f"{counted(self.prs, 'PR')} and {counted(self.issues, 'issue')}"


@dataclass(frozen=True, kw_only=True)
class MeetingReport(Report):
    sig: str
    sig_title: str
    release: Release | None
    is_of_kubernetes: Annotated[bool, Field(exclude=True)]
    # Only a subproject has these three.
    repo: Annotated[str | None, _UNLESS_NONE]
    plan_left: Annotated[PlanLeft | None, _UNLESS_NONE]
    release_is_estimated: Annotated[bool, Field(exclude_if=lambda is_so: not is_so)]
    coverage: Coverage
    meeting: str | None  # the meeting's key, unless it is the main one
    meeting_title: str
    call_url: str | None
    notes_url: str | None
    is_on_tests: bool
    weeks_known: bool  # or else it may not be held at `meeting_at`
    day: date
    # The start of the meeting that this prepares; None if its time is not known.
    meeting_at: datetime | None
    next_deadline: Deadline | None
    deadlines_this_week: tuple[Deadline, ...]
    made_up_at: datetime | None = None  # if it was stored only after its meeting
    snoozed: int  # items that the agenda leaves out
    # Each is None if it is not known.
    keps: int | None  # KEPs that are still in the release
    keps_unknown: int | None  # how many of `keps` have no known status
    keps_at_risk: int | None
    need_api_review: int | None
    release_blockers: int | None
    issues: IssueCounts | None
    tests: TestStatus | None  # TestGrid is read for SIGs, and not for their subprojects
    week: WeeklyReport
    trend: tuple[Total, ...]  # open pull requests at recent meetings, and now
    topics: tuple[TopicRow, ...]
    later_topics: tuple[TopicRow, ...]
    action_items: tuple[ActionRow, ...]
    agenda: tuple[AgendaSection, ...]
    # A row for every KEP, while there is nothing from GitHub.
    paperwork: tuple[PaperworkRow, ...] = ()

    def tables(self) -> list[Table[Any]]:
        """Return the tables in the meeting's order: decisions before housekeeping."""
        brought: list[Table[Any]] = [topic_table(self.topics), action_table(self.action_items)]
        first, *rest, closed = (section.table for section in self.agenda)
        if self.paperwork:
            brought.append(paperwork_table(self.paperwork, self.release))
        tests = [self.tests.table] if self.tests else []
        if self.is_on_tests:
            return [*tests, first, *brought, *rest, closed]
        return [*brought, first, *rest, *tests, closed]

    def doubt_on(self, deadline: Deadline) -> str:
        """Return the words to put after a deadline's day, if that is a guess."""
        is_guess = self.release_is_estimated and deadline.name is Phase.RELEASE
        return ", estimated" if is_guess else ""

    def summary_of(self, key: str) -> str | None:
        """Return what is said above one of the tables."""
        if key == "paperwork":
            return "Paperwork is what enhancements freeze asks of a KEP’s files."
        if self.tests and key == self.tests.table.key:
            return self.tests.summary
        return next((section.summary for section in self.agenda if section.key == key), None)


def meeting_report(scope: Scope, most_rows: int | None = None) -> MeetingReport:
    """`most_rows` limits the week's lists, but for the one that the agenda goes through."""
    open_items, as_of = OpenItems(scope), scope.as_of
    week, (api, api_unread) = (
        weekly_report(scope, RowLimit(most_rows, Cell.CLOSED), open_items),
        api_rows(open_items),
    )
    owned = [each for each in release_work(scope).attempts if is_ours(each, scope)]
    has_paperwork = not scope.subproject
    is_git_alone = has_paperwork and is_from_git_alone(scope.project) and week.coverage.is_unknown
    rows = (kep_row(x, None) for x in gather_facts(owned, scope, looking_back=is_git_alone))
    keps = [row for row in rows if row.status is not Status.MOVED]
    at_risk = sum(row.status is Status.AT_RISK for row in keps)
    doubtful = sum(row.status is Status.UNKNOWN for row in keps)
    are_read = scope.subproject in keeping() if scope.subproject else documents.has_been_read()
    is_doubtful = bool(
        scope.schedule is None
        or doubtful
        or release_gaps(scope.project, [ENHANCEMENTS.name], as_of)
    )
    ahead = [d for d in scope.schedule.deadlines if d.at >= as_of] if scope.schedule else []
    needing = sum(row.state in (ApiState.NOT_REQUESTED, ApiState.UNASSIGNED) for row in api)
    day, log = scope.meeting.day, MeetingLog(scope)
    cycle = cycle_of(scope) if scope.subproject else None
    return MeetingReport(
        as_of=as_of,
        git_gaps=(
            *gaps_for(scope, NEEDED_EVERY_WEEK),
            *(gaps_in_git(scope.subproject, as_of) if scope.subproject else ()),
        ),
        sig=scope.sig.name,
        sig_title=scope.sig.full_title,
        release=scope.release,
        is_of_kubernetes=scope.is_of_kubernetes,
        repo=scope.subproject,
        plan_left=_plan_left(cycle) if cycle else None,
        release_is_estimated=bool(scope.release and scope.releases.is_estimated(scope.release)),
        coverage=meeting_coverage(scope),
        filter_notes=(*open_items.filter_notes, *_on_folders(scope)),
        meeting=scope.meeting.key,
        meeting_title=scope.meeting.listing.description,
        call_url=scope.meeting.listing.url,
        notes_url=scope.meeting.listing.notes_url,
        is_on_tests=scope.meeting.listing.is_on_tests,
        weeks_known=scope.meeting.calendar is None or scope.meeting.calendar.knows_weeks,
        day=day,
        meeting_at=scope.meeting.calendar.coming(as_of) if scope.meeting.calendar else None,
        next_deadline=next(iter(ahead), None),
        deadlines_this_week=tuple(d for d in ahead if d.at <= as_of + THIS_WEEK),
        keps=len(keps) if are_read and scope.schedule else None,
        keps_unknown=doubtful if are_read and scope.schedule else None,
        snoozed=sum(is_snoozed(item, scope) for item in open_items.matching),
        keps_at_risk=None if not are_read or (is_doubtful and not at_risk) else at_risk,
        need_api_review=known_of_release(needing, open_items, week)
        if scope.is_of_kubernetes
        else None,
        release_blockers=known_of_release(len(open_items.blockers), open_items, week),
        issues=issue_counts(open_items, week),
        tests=status_of_tests(scope) if scope.is_of_kubernetes else None,
        week=week,
        trend=() if week.coverage.is_unknown else _trend(open_items),
        topics=topic_rows(log.topics_on(day), day, log),
        later_topics=_later_topics(log),
        action_items=actions_on(day, log),
        agenda=agenda(open_items, keps, api, api_unread, week, cycle),
        paperwork=paperwork_rows(keps, is_out=not ahead) if is_git_alone else (),
    )


def meeting_coverage(scope: Scope) -> Coverage:
    return CoverageIndex().of_every_source(scope)


def _plan_left(cycle: Cycle) -> PlanLeft:
    # While its issues are unread, one of them may be the plan.
    has_plan = bool(cycle.plan and cycle.plan.source) or cycle.coverage.is_unknown
    return PlanLeft(has_plan, cycle.left(Series.PRS), cycle.left(Series.ISSUES))


def _on_folders(scope: Scope) -> list[str]:
    """Say how a subproject's folders in other repositories are treated. An issue has no folder."""
    own = scope.meeting.subproject
    folders = [f"{repo}/{x}" for repo, x in own.owners if repo not in own.repos] if own else []
    if not (own and folders):
        return []
    if own.repos:
        return [f"{own.name} also has folders, which are left out: {first_few(folders, 2)}."]
    return [
        f"{own.name} owns only {first_few(folders, 2)}, so this has all of the SIG’s items there."
    ]


def _later_topics(log: MeetingLog) -> tuple[TopicRow, ...]:
    """Give each the day that will take it, since its own may no longer have a meeting."""
    later = sorted(log.later_topics(), key=lambda pair: pair[0])
    rows = topic_rows([entry for _, entry in later], log.scope.meeting.day, log)
    return tuple(replace(row, day=day) for row, (day, _) in zip(rows, later, strict=True))


def _trend(open_items: OpenItems) -> tuple[Total, ...]:
    scope = open_items.scope
    moments = [scope.as_of]
    for _ in range(TREND_WEEKS):
        moments.insert(0, previous_meeting(scope.meeting.calendar, moments[0]))
    counts = by_sig.open_pull_counts(scope.selection, moments)
    return tuple(
        Total(at, open_items.fetched.comparable(scope.selection, at, count))
        for at, count in zip(moments, counts, strict=True)
    )
