"""The retro says how a release's KEPs fared, why, and what the SIG made of it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sigtrack.domain.entries import RetroNote
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.findings import FinishedRelease, FinishedWork, Lesson, lessons
from sigtrack.domain.retro.funnel import PASSING, SHIPPING, TRACKING, Figure
from sigtrack.domain.retro.pulls import Course
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.reports.base import Report
from sigtrack.reports.ci.report import DAYS_COLUMNS, JobDays, days_green
from sigtrack.reports.coverage import WITH_THE_WEBSITE, source_gaps
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.meeting.actions import ActionRow, action_rows
from sigtrack.reports.retro.exceptions import (
    EXCEPTION_COLUMNS,
    ExceptionRow,
    exception_rows,
    exceptions_gap,
)
from sigtrack.reports.retro.keps import OutcomeRow, code_histories, outcome_columns, outcome_rows
from sigtrack.reports.retro.outcomes import Histories, source_ends
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Cell, Column, Table, item_link
from sigtrack.store import entries

_STEPS: dict[str, tuple[Figure, Figure | None, Figure | None]] = {
    "proposed": (Figure.PROPOSED, None, None),
    "tracked": TRACKING,
    "code-freeze": PASSING,
    "shipped": SHIPPING,
}
_TITLES = {
    Figure.PROPOSED: "Proposed",
    Figure.CARRIED_OVER: "Carried over",
    Figure.TRACKED: "Tracked at enhancements freeze",
    Figure.TRACKED_UNKNOWN: "Not known to be tracked",
    Figure.TRACKED_AHEAD: "Before enhancements freeze",
    Figure.PASSED: "Passed code freeze",
    Figure.PASSED_UNKNOWN: "Not known to have passed code freeze",
    Figure.PASSED_AHEAD: "Before code freeze",
    Figure.SHIPPED: "Shipped",
    Figure.MISSED: "Missed",
    Figure.IN_PROGRESS: "In progress",
    Figure.UNKNOWN: "Unknown",
}


@dataclass(frozen=True, slots=True)
class CodeRow:
    kep: int
    pull: Course


def _day(heading: str, field: str) -> Column[CodeRow]:
    return Column(heading, lambda row: (at := getattr(row.pull, field)) and at.date())


def _left_wip(row: CodeRow) -> Cell:
    left = row.pull.ready_at.date() if row.pull.ready_at else "never"
    return left if row.pull.was_wip else None


_CODE_COLUMNS: tuple[Column[CodeRow], ...] = (
    Column("KEP", lambda row: row.kep),
    Column("Pull request", lambda row: item_link(row.pull.repo, row.pull.number)),
    _day("Opened", "opened_at"),
    Column("Left WIP", _left_wip),
    _day("First review", "first_review_at"),
    _day("API asked", "api_asked_at"),
    _day("API given", "api_first_look_at"),
    _day("Merged", "merged_at"),
)


@dataclass(frozen=True, slots=True)
class FunnelStep:
    key: str
    label: str
    keps: tuple[int, ...]
    unknown: tuple[int, ...]  # KEPs that may have got this far too
    in_progress: tuple[int, ...]  # KEPs that may yet get this far
    dropped: int  # how many did not get this far


@dataclass(frozen=True, slots=True)
class RetroNoteRow:
    id: str
    at: datetime
    author: str
    went_well: bool
    text: str
    is_edited: bool


@dataclass(frozen=True, kw_only=True)
class RetroReport(Report):
    sig: str
    sig_title: str
    release: Release | None
    released: bool
    source_ends: tuple[str, ...]  # a sentence for each source that ends before the release
    deadlines: tuple[Deadline, ...]
    funnel: tuple[FunnelStep, ...]
    keps: tuple[OutcomeRow, ...]
    exceptions: tuple[ExceptionRow, ...]
    # Requests whose KEP, and so whose SIG, is not known. They may be this SIG's.
    unattributed_exceptions: tuple[ExceptionRow, ...]
    exceptions_gap: str | None  # why requests may be missing
    findings: tuple[Lesson, ...]
    timelines: int  # how many KEPs have code with a complete timeline, on which findings can rest
    days_green: tuple[JobDays, ...]  # empty if TestGrid was not read in the cycle
    notes: tuple[RetroNoteRow, ...]
    action_items: tuple[ActionRow, ...]

    @property
    def edition(self) -> str:
        return str(self.release or "")

    def tables(self) -> list[Table[Any]]:
        unowned = self.unattributed_exceptions
        with_sig = self.sig == ALL_SIGS
        code = [CodeRow(kep.number, pull) for kep in self.keps for pull in kep.pull_requests]
        return [
            *(
                Table(
                    figure.value,
                    title,
                    outcome_columns(figure, with_sig=with_sig),
                    [row for row in self.keps if figure in row.figures],
                    not self.keps,
                )
                for figure, title in _TITLES.items()
            ),
            Table("lanes", "How the code got there", _CODE_COLUMNS, code, not code),
            Table("exceptions", "Exceptions", EXCEPTION_COLUMNS, self.exceptions),
            Table("unattributed", "Exceptions whose SIG is unknown", EXCEPTION_COLUMNS, unowned),
            Table(
                "days-green", "Jobs’ days green", DAYS_COLUMNS, self.days_green, not self.days_green
            ),
        ]


def retro_report(scope: Scope) -> RetroReport:
    work, schedule, as_of = release_work(scope), scope.schedule, scope.as_of
    judged = Histories([schedule.release], scope).at(schedule.release) if schedule else []
    found = gather_facts([each.attempt for each in judged], scope)
    histories = code_histories(found, scope.as_of)
    rows = outcome_rows(judged, found, histories, scope)
    ours, unattributed = exception_rows(work, found, histories, scope)
    unready = {row.kep for row in ours if row.was_ready is False}
    cases = [
        FinishedWork(
            r.number,
            r.outcome,
            tuple(p for p in r.pull_requests if not p.estimated),
            r.number in unready,
            r.missed_before,
            Figure.CARRIED_OVER in r.figures,
        )
        for r in rows
    ]
    freeze = schedule.at(Phase.CODE_FREEZE) if schedule else None
    return RetroReport(
        as_of=as_of,
        git_gaps=source_gaps(WITH_THE_WEBSITE, as_of),
        sig=scope.sig.name,
        sig_title=scope.sig.full_title,
        release=scope.release,
        released=bool(schedule and schedule.has_passed(Phase.RELEASE, as_of)),
        source_ends=tuple(end.text for end in source_ends(scope) if scope.release in end.releases),
        deadlines=schedule.deadlines if schedule else (),
        funnel=_funnel(rows),
        keps=rows,
        exceptions=ours,
        unattributed_exceptions=unattributed,
        exceptions_gap=exceptions_gap(scope, is_recorded=work.exceptions_recorded),
        findings=lessons(FinishedRelease(schedule.release + -1, cases, freeze, as_of))
        if schedule and freeze
        else (),
        timelines=sum(bool(case.pulls) for case in cases),
        days_green=days_green(scope),
        notes=note_rows(scope),
        action_items=retro_actions(scope),
    )


def _funnel(rows: tuple[OutcomeRow, ...]) -> tuple[FunnelStep, ...]:
    def numbers(figure: Figure | None) -> tuple[int, ...]:
        return tuple(row.number for row in rows if figure in row.figures)

    def step(key: str, *figures: Figure | None) -> FunnelStep:
        reached, unknown, ahead = map(numbers, figures)
        dropped = len(rows) - len(reached + unknown + ahead)
        return FunnelStep(key, _TITLES[_STEPS[key][0]], reached, unknown, ahead, dropped)

    return tuple(step(key, *figures) for key, figures in _STEPS.items())


def note_rows(scope: Scope) -> tuple[RetroNoteRow, ...]:
    notes = entries.in_force(scope.as_of, RetroNote, release=scope.release, **_of_the_retro(scope))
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
        for row in action_rows(scope, **_of_the_retro(scope))
        if row.release and row.release <= scope.release
        if row.release == scope.release or row.done_at is None or row.done_at > began
    )


def _of_the_retro(scope: Scope) -> dict[str, str | None]:
    """A subproject has one retro, whichever SIG's page shows it."""
    return {"repo": scope.subproject} if scope.subproject else {"sig": scope.sig.name, "repo": None}
