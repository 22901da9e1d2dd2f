"""How a release's KEPs fared, why, and what the SIG made of it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.findings import FinishedKep, FinishedRelease, Lesson, lessons
from sigtrack.domain.schedule import Deadline, Phase, Schedule
from sigtrack.reports.base import WITH_THE_WEBSITE, Report
from sigtrack.reports.ci.report import DAYS_COLUMNS, JobDays, days_green
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.meeting.actions import ActionRow
from sigtrack.reports.retro.exceptions import (
    EXCEPTION_COLUMNS,
    ExceptionRow,
    exception_rows,
    exceptions_gap,
)
from sigtrack.reports.retro.keps import OutcomeRow, code_histories, outcome_rows
from sigtrack.reports.retro.notes import RetroNoteRow, note_rows, retro_actions
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Table,
)

_STEP_ENDS = {
    "proposed": Phase.CYCLE_START,
    "tracked": Phase.ENHANCEMENTS_FREEZE,
    "code-freeze": Phase.CODE_FREEZE,
    "shipped": Phase.RELEASE,
}


@dataclass(frozen=True, slots=True)
class FunnelStep:
    key: str
    label: str
    keps: tuple[int, ...]
    unknown: tuple[int, ...]  # may have got this far too
    in_progress: tuple[int, ...]  # may yet


@dataclass(frozen=True, kw_only=True)
class RetroReport(Report):
    reads = WITH_THE_WEBSITE

    sig: str
    sig_title: str
    release: Release | None
    released: bool
    deadlines: tuple[Deadline, ...]
    funnel: tuple[FunnelStep, ...]
    keps: tuple[OutcomeRow, ...]
    exceptions: tuple[ExceptionRow, ...]
    # Requests whose KEP, and so whose SIG, is not known. They may be this SIG's.
    unattributed_exceptions: tuple[ExceptionRow, ...]
    exceptions_gap: str | None  # why requests may be missing
    findings: tuple[Lesson, ...]
    timelines: int  # how many of the KEPs have code with a complete timeline to find them in
    days_green: tuple[JobDays, ...]  # empty if TestGrid was not read in the cycle
    notes: tuple[RetroNoteRow, ...]
    action_items: tuple[ActionRow, ...]

    def tables(self) -> list[Table[Any]]:
        unowned = self.unattributed_exceptions
        return [
            Table("exceptions", "Exceptions", EXCEPTION_COLUMNS, self.exceptions),
            Table("unattributed", "Exceptions whose SIG is unknown", EXCEPTION_COLUMNS, unowned),
            Table(
                "days-green", "Jobs’ days green", DAYS_COLUMNS, self.days_green, not self.days_green
            ),
        ]


def retro_report(scope: Scope) -> RetroReport:
    work, schedule, as_of = release_work(scope), scope.schedule, scope.as_of
    found = gather_facts([a for a in work.attempts if scope.covers(a.owners(as_of))], scope)
    histories = code_histories(found, scope)
    rows = outcome_rows(found, histories, scope)
    ours, unattributed = exception_rows(work, found, histories, scope)
    unready = {row.kep for row in ours if row.was_ready is False}
    cases = [
        FinishedKep(
            r.number,
            r.outcome,
            tuple(p for p in r.pull_requests if not p.estimated),
            r.number in unready,
            r.missed_before,
        )
        for r in rows
    ]
    freeze = schedule.at(Phase.CODE_FREEZE) if schedule else None
    return RetroReport(
        as_of=as_of,
        sig=scope.sig.name,
        sig_title=scope.sig.full_title,
        release=scope.release,
        released=bool(schedule and schedule.has_passed(Phase.RELEASE, as_of)),
        deadlines=schedule.deadlines if schedule else (),
        funnel=_funnel(rows, schedule, as_of),
        keps=rows,
        exceptions=ours,
        unattributed_exceptions=unattributed,
        exceptions_gap=exceptions_gap(scope, is_recorded=work.exceptions_recorded),
        findings=lessons(FinishedRelease(schedule.release, cases, freeze, as_of))
        if schedule and freeze
        else (),
        timelines=sum(bool(case.pulls) for case in cases),
        days_green=days_green(scope),
        notes=note_rows(scope),
        action_items=retro_actions(scope),
    )


def _funnel(
    rows: tuple[OutcomeRow, ...], schedule: Schedule | None, as_of: datetime
) -> tuple[FunnelStep, ...]:
    shipped = {Outcome.SHIPPED: True, Outcome.MISSED: False}
    steps: dict[tuple[str, str], list[bool | None]] = {
        ("proposed", "Proposed"): [True for _ in rows],
        ("tracked", "Tracked at enhancements freeze"): [row.tracked for row in rows],
        ("code-freeze", "Passed code freeze"): [row.at_code_freeze for row in rows],
        ("shipped", "Shipped"): [shipped.get(row.outcome) for row in rows],
    }

    def step(key: str, label: str, reached: list[bool | None]) -> FunnelStep:
        pairs = list(zip(rows, reached, strict=True))
        open_ = [row for row, got in pairs if got is None]
        # Before its freeze, or the release, a step is not unknown. It is still to come.
        is_ahead = not (schedule and schedule.has_passed(_STEP_ENDS[key], as_of))
        going = [row for row in open_ if is_ahead and row.outcome is Outcome.IN_PROGRESS]
        return FunnelStep(
            key,
            label,
            keps=tuple(row.number for row, got in pairs if got),
            unknown=tuple(row.number for row in open_ if row not in going),
            in_progress=tuple(row.number for row in going),
        )

    return tuple(step(key, label, reached) for (key, label), reached in steps.items())
