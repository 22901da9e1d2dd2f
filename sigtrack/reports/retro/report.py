"""How a release's KEPs fared, why, and what the SIG made of it."""

from dataclasses import dataclass

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.findings import FinishedKep, FinishedRelease, Lesson, lessons
from sigtrack.domain.schedule import Deadline, Phase
from sigtrack.reports.base import Report
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.facts import gather_facts
from sigtrack.reports.retro.exceptions import (
    EXCEPTION_COLUMNS,
    ExceptionRow,
    exception_rows,
    exceptions_gap,
)
from sigtrack.reports.retro.keps import OutcomeRow, code_histories, outcome_rows
from sigtrack.reports.retro.notes import ActionRow, RetroNoteRow, action_rows, note_rows
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Table,
)


@dataclass(frozen=True, slots=True)
class FunnelStep:
    key: str
    label: str
    keps: tuple[int, ...]
    unknown: tuple[int, ...]  # may have got this far too


@dataclass(frozen=True, kw_only=True)
class RetroReport(Report):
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
    notes: tuple[RetroNoteRow, ...]
    action_items: tuple[ActionRow, ...]

    def tables(self) -> list[Table[ExceptionRow]]:
        unowned = self.unattributed_exceptions
        return [
            Table("exceptions", "Exceptions", EXCEPTION_COLUMNS, self.exceptions),
            Table("unattributed", "Exceptions whose SIG is unknown", EXCEPTION_COLUMNS, unowned),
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
        funnel=_funnel(rows),
        keps=rows,
        exceptions=ours,
        unattributed_exceptions=unattributed,
        exceptions_gap=exceptions_gap(scope, is_recorded=work.exceptions_recorded),
        findings=lessons(FinishedRelease(cases, freeze, as_of)) if freeze else (),
        timelines=sum(bool(case.pulls) for case in cases),
        notes=note_rows(scope),
        action_items=action_rows(scope),
    )


def _funnel(rows: tuple[OutcomeRow, ...]) -> tuple[FunnelStep, ...]:
    shipped = {Outcome.SHIPPED: True, Outcome.MISSED: False}
    steps: dict[tuple[str, str], list[bool | None]] = {
        ("proposed", "Proposed"): [True for _ in rows],
        ("tracked", "Tracked at enhancements freeze"): [row.tracked for row in rows],
        ("code-freeze", "Still in at code freeze"): [row.at_code_freeze for row in rows],
        ("shipped", "Shipped"): [shipped.get(row.outcome) for row in rows],
    }
    return tuple(
        FunnelStep(
            key,
            label,
            keps=tuple(row.number for row, got in zip(rows, reached, strict=True) if got),
            unknown=tuple(
                row.number for row, got in zip(rows, reached, strict=True) if got is None
            ),
        )
        for (key, label), reached in steps.items()
    )
