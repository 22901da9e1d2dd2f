"""Everything that is open, in lanes."""

from dataclasses import dataclass

from sigtrack.domain.items import ItemType
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage, coverage
from sigtrack.reports.rows import ItemRow, rows_by_urgency
from sigtrack.reports.scope import Scope
from sigtrack.store import history


@dataclass(frozen=True, kw_only=True)
class TriageReport(Report):
    sig: str
    coverage: Coverage
    pull_requests: tuple[ItemRow, ...]
    issues: tuple[ItemRow, ...]


def triage_report(scope: Scope) -> TriageReport:
    rows = rows_by_urgency(history.open_items(scope.selection, scope.as_of), scope)
    return TriageReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        coverage=coverage(scope.selection, scope.as_of, scope.as_of),
        pull_requests=tuple(row for row in rows if row.type is ItemType.PR),
        issues=tuple(row for row in rows if row.type is ItemType.ISSUE),
    )
