"""The KEPs of a release."""

from dataclasses import dataclass
from typing import Literal

from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.metadata import KepStatus, Stage
from sigtrack.domain.keps.outcomes import Judgement, Outcome
from sigtrack.domain.releases import Release
from sigtrack.reports.attempts import release_work
from sigtrack.reports.base import Report
from sigtrack.reports.scope import Scope


@dataclass(frozen=True)
class KepRow:
    number: int
    title: str
    sig: str | None
    stage: Stage | None  # the one it aimed at in this release
    latest_milestone: Release | None
    status: Literal["moved", "unknown"]
    kep_status: KepStatus | None
    opted_in: bool | None
    authors: tuple[str, ...]
    note: str | None


@dataclass(frozen=True, kw_only=True)
class KepsReport(Report):
    sig: str
    release: Release | None
    keps: tuple[KepRow, ...]


def keps_report(scope: Scope) -> KepsReport:
    rows = [
        _row(attempt, judgement, scope)
        for attempt, judgement in release_work(scope).attempts
        if scope.covers(attempt.owners(scope.as_of))
    ]
    rows.sort(key=lambda row: row.status == "moved")
    return KepsReport(
        as_of=scope.as_of, sig=scope.sig.name, release=scope.release, keps=tuple(rows)
    )


def _row(attempt: Attempt, judgement: Judgement, scope: Scope) -> KepRow:
    kep, metadata = attempt.kep, attempt.kep.metadata
    has_moved = judgement.outcome is Outcome.MISSED
    return KepRow(
        number=kep.number,
        title=kep.title,
        sig=next(iter(attempt.owners(scope.as_of)), None),
        stage=attempt.stage,
        latest_milestone=metadata.latest_milestone if metadata else None,
        status="moved" if has_moved else "unknown",
        kep_status=metadata.status if metadata else None,
        opted_in=attempt.opt_in is not None if kep.issue else None,
        authors=metadata.authors if metadata else (),
        note=judgement.evidence[0].text if has_moved else None,
    )
