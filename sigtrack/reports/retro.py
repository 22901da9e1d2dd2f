"""How a release's KEPs fared, and the exceptions that were asked for."""

from dataclasses import dataclass
from datetime import date

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.exception_requests import ExceptionRequest, Freeze, Verdict
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.outcomes import Judgement, Outcome, judge
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import format_day
from sigtrack.reports.attempts import release_work
from sigtrack.reports.base import Report
from sigtrack.reports.dossiers import dossiers
from sigtrack.reports.scope import Scope
from sigtrack.store import releases


@dataclass(frozen=True)
class OutcomeRow:
    number: int
    title: str
    sig: str | None
    release: Release
    stage: Stage | None
    outcome: Outcome
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class ExceptionRow:
    name: str
    kep: int | None
    freeze: Freeze | None
    status: Verdict
    requested_on: date | None
    reviewed_on: date | None
    url: str | None
    until: date | None
    entered_by: str | None
    pull_requests: tuple[Ref, ...]


@dataclass(frozen=True, kw_only=True)
class RetroReport(Report):
    sig: str
    release: Release | None
    released: bool
    keps: tuple[OutcomeRow, ...]
    exceptions: tuple[ExceptionRow, ...]
    # Requests whose KEP, and so whose SIG, is not known. They may be this SIG's.
    unattributed_exceptions: tuple[ExceptionRow, ...]
    exceptions_gap: str | None  # why requests may be missing


def retro_report(scope: Scope) -> RetroReport:
    work = release_work(scope)
    owned = [attempt for attempt in work.attempts if scope.covers(attempt.owners(scope.as_of))]
    rows = [outcome_row(each.attempt, judge(each), scope) for each in dossiers(owned, scope)]
    ours, unattributed = [], []
    for request in work.exceptions:
        owners = [
            sig
            for attempt in work.attempts
            if attempt.kep.number == request.kep
            for sig in attempt.owners(scope.as_of)
        ]
        if scope.covers(owners):
            ours.append(exception_row(request))
        elif not owners:
            unattributed.append(exception_row(request))
    return RetroReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        release=scope.release,
        released=bool(scope.schedule and scope.schedule.has_passed(Phase.RELEASE, scope.as_of)),
        keps=tuple(rows),
        exceptions=tuple(ours),
        unattributed_exceptions=tuple(unattributed),
        exceptions_gap=_exceptions_gap(scope, is_recorded=work.exceptions_recorded),
    )


def outcome_row(attempt: Attempt, judgement: Judgement, scope: Scope) -> OutcomeRow:
    return OutcomeRow(
        number=attempt.kep.number,
        title=attempt.kep.title,
        sig=next(iter(attempt.owners(scope.as_of)), None),
        release=attempt.release,
        stage=attempt.stage,
        outcome=judgement.outcome,
        evidence=judgement.evidence,
    )


def exception_row(request: ExceptionRequest) -> ExceptionRow:
    return ExceptionRow(
        name=request.name,
        kep=request.kep,
        freeze=request.freeze,
        status=request.status,
        requested_on=request.requested_on,
        reviewed_on=request.reviewed_on,
        url=request.thread,
        until=request.until,
        entered_by=request.entered_by,
        pull_requests=request.pull_requests,
    )


def _exceptions_gap(scope: Scope, *, is_recorded: bool) -> str | None:
    if scope.schedule is None or not is_recorded:
        return "The release team's repository has no record of this release's exceptions."
    edited = releases.exceptions_last_edited(scope.schedule.release)
    freeze = scope.schedule.at(Phase.CODE_FREEZE)
    if edited and freeze and edited < freeze <= scope.as_of:
        return (
            f"The record was last edited on {format_day(edited)}, before code freeze, "
            "so later requests are not recorded."
        )
    return None
