"""Everything that is open, in lanes."""

from dataclasses import dataclass

from sigtrack.domain.items import ItemType
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.desk import Desk
from sigtrack.reports.triage.rows import ItemRow


@dataclass(frozen=True, kw_only=True)
class TriageReport(Report):
    sig: str
    coverage: Coverage
    pull_requests: tuple[ItemRow, ...]
    issues: tuple[ItemRow, ...]


def triage_report(scope: Scope, desk: Desk | None = None) -> TriageReport:
    desk = desk or Desk(scope)
    rows = desk.rows
    return TriageReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        coverage=desk.coverage,
        pull_requests=tuple(row for row in rows if row.type is ItemType.PR),
        issues=tuple(row for row in rows if row.type is ItemType.ISSUE),
    )
