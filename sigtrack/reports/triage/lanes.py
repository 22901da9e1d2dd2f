"""Everything that is open, in lanes."""

from dataclasses import dataclass

from sigtrack.reports.base import WITHOUT_KEPS, Report
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.desk import Desk
from sigtrack.reports.triage.listing import Listing


@dataclass(frozen=True, kw_only=True)
class TriageReport(Report):
    reads = WITHOUT_KEPS

    sig: str
    coverage: Coverage
    pull_requests: Listing
    issues: Listing


def triage_report(scope: Scope, desk: Desk | None = None) -> TriageReport:
    desk = desk or Desk(scope)
    return TriageReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        coverage=desk.coverage,
        filter_notes=desk.filter_notes,
        pull_requests=Listing((item for item in desk.matching if item.is_pull), scope),
        issues=Listing((item for item in desk.matching if not item.is_pull), scope),
    )
