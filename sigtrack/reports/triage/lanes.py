"""Report everything that is open, in lanes."""

from dataclasses import dataclass, replace

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import ItemType
from sigtrack.domain.triage.lanes import LANES, Lane
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import WITHOUT_KEPS, Coverage, gaps_for
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    NO_LIMIT,
    RowLimit,
    Table,
)
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ItemRow, item_table
from sigtrack.reports.triage.urgency import by_urgency, is_snoozed, lane_now

SNOOZED = "snoozed"


@dataclass(frozen=True, kw_only=True)
class TriageReport(Report):
    sig: str
    coverage: Coverage
    pull_requests: tuple[ItemRow, ...]
    issues: tuple[ItemRow, ...]
    totals: dict[str, int]  # the size of each lane and of the snoozed, whatever the row limit

    def tables(self) -> list[Table[ItemRow]]:
        return [*self.lanes(ItemType.PR), *self.lanes(ItemType.ISSUE)]

    def lanes(self, kind: ItemType) -> list[Table[ItemRow]]:
        of_kind, tables = self.pull_requests if kind is ItemType.PR else self.issues, []
        for lane in LANES[kind]:
            rows = [row for row in of_kind if row.lane is lane and not row.snoozed_until]
            table = item_table(_key(kind, lane), lane.label, rows, self.coverage)
            tables.append(replace(table, left_out=self.totals[table.key] - len(rows)))
        return tables


def triage_report(
    scope: Scope, limit: RowLimit = NO_LIMIT, open_items: OpenItems | None = None
) -> TriageReport:
    open_items = open_items or OpenItems(scope)
    keys = [*(_key(kind, lane) for kind in ItemType for lane in LANES[kind]), SNOOZED]
    lanes: dict[str, list[ItemAsOf]] = {key: [] for key in keys}
    for item in open_items.matching:
        key = SNOOZED if is_snoozed(item, scope) else _key(item.type, lane_now(item, scope))
        lanes.setdefault(key, []).append(item)
    kept = {x.ref for key, items in lanes.items() for x in by_urgency(items, scope, limit.of(key))}
    rows = open_items.rows_where(lambda item: item.ref in kept)
    return TriageReport(
        as_of=scope.as_of,
        git_gaps=gaps_for(scope, WITHOUT_KEPS),
        sig=scope.sig.name,
        coverage=open_items.coverage,
        filter_notes=open_items.filter_notes,
        pull_requests=tuple(row for row in rows if row.type is ItemType.PR),
        issues=tuple(row for row in rows if row.type is ItemType.ISSUE),
        totals={key: len(items) for key, items in lanes.items()},
    )


def _key(kind: ItemType, lane: Lane | None) -> str:
    return f"{kind}-{lane}"
