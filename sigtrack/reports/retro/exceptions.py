"""List a release's exception requests, with how ready the work was when each was made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from django.conf import settings

from sigtrack.domain.history.replay import ItemHistory
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.exception_requests import ExceptionRequest, Freeze, Verdict
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.retro.pulls import standing_at
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import end_of_day, format_day
from sigtrack.reports.keps.attempts import ReleaseWork
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Column,
    Link,
    Medium,
    known,
)
from sigtrack.store.files import releases
from sigtrack.store.keps import keps, projects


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
    # Of the code, on the day of a request for code freeze. None if that is not known.
    was_ready: bool | None
    readiness: str | None


EXCEPTION_COLUMNS: tuple[Column[ExceptionRow], ...] = (
    Column("KEP", lambda row: row.kep),
    Column("Request", lambda row: Link(row.name, row.url)),
    Column("Freeze", lambda row: known(row.freeze)),
    Column("Asked", lambda row: row.requested_on),
    Column("Verdict", lambda row: row.status),
    Column(
        "Code when asked", lambda row: known(row.readiness) if row.freeze is Freeze.CODE else None
    ),
    Column("Entered by", lambda row: row.entered_by, Medium.EXPORT),
)


def exception_rows(
    work: ReleaseWork, found: Sequence[KepFacts], past: Mapping[Ref, ItemHistory], scope: Scope
) -> tuple[tuple[ExceptionRow, ...], tuple[ExceptionRow, ...]]:
    """Return the SIG's own requests, and those whose SIG is not known."""
    # A finished KEP that was refused more work has no attempt.
    asking = keps.keps({request.kep for request in work.exceptions if request.kep}, scope.as_of)
    owners = {kep.number: kep.owners_at(scope.as_of) for kep in asking}
    owners |= {each.kep.number: each.owners(scope.as_of) for each in work.attempts}
    code = {d.attempt.kep.number: [x.ref for x in d.links if x.ref in past] for d in found}
    ours, unattributed = [], []
    for request in work.exceptions:
        sigs = owners.get(request.kep or 0, [])
        refs = request.pull_requests or code.get(request.kep or 0, [])
        row = _row(request, [past.get(ref) for ref in refs], scope.as_of)
        if scope.covers(sigs):
            ours.append(row)
        elif not sigs:
            unattributed.append(row)
    return tuple(ours), tuple(unattributed)


def exceptions_gap(scope: Scope, *, is_recorded: bool) -> str | None:
    if scope.schedule is None or not is_recorded:
        return "The release team's repository has no record of this release's exceptions."
    edited = releases.exceptions_last_edited(scope.schedule.release)
    freeze = scope.schedule.at(Phase.CODE_FREEZE)
    is_on_a_board = projects.exceptions(scope.schedule, scope.as_of)
    if not is_on_a_board and edited and freeze and edited < freeze <= scope.as_of:
        return (
            f"The record was last edited on {format_day(edited)}, before code freeze, "
            "so later requests are not recorded."
        )
    return None


def _row(
    request: ExceptionRequest, pulls: list[ItemHistory | None], as_of: datetime
) -> ExceptionRow:
    stood = {}
    if request.freeze is Freeze.CODE and request.requested_on:
        asked = min(end_of_day(request.requested_on), as_of)
        stood = {t.item.ref: standing_at(t, asked, settings.SIGTRACK.labels) for t in pulls if t}
    ready = [is_ready for is_ready, _ in stood.values()]
    is_known = bool(ready) and None not in ready and all(pulls)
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
        was_ready=False if False in ready else True if is_known else None,
        readiness="; ".join(f"#{ref.number} {words}" for ref, (_, words) in stood.items()) or None,
    )
