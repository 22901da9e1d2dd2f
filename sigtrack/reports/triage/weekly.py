"""Count the week's pull requests as the meeting's notes count them."""

from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import urlencode

from django.conf import settings

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import GITHUB_URL
from sigtrack.domain.sigs import ALL_SIGS, sig_label
from sigtrack.domain.times import format_instant
from sigtrack.domain.triage.weekly import Cell, tabulate
from sigtrack.reports.base import Report
from sigtrack.reports.ci.failures import TestStatus, status_of_tests
from sigtrack.reports.coverage import WITHOUT_KEPS, Coverage, gaps_for
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    NO_LIMIT,
    RowLimit,
    Table,
)
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ITEM_COLUMNS, ItemRow, matching
from sigtrack.reports.triage.urgency import by_urgency
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import items_as_of


@dataclass(frozen=True, kw_only=True)
class WeeklyReport(Report):
    sig: str
    since: datetime  # exclusive
    coverage: Coverage
    searches: dict[Cell, str]  # the nearest search on GitHub, which knows only today
    open_before: int | None
    change: int | None
    totals: dict[Cell, int]  # the length of each list, whatever the row limit
    open: tuple[ItemRow, ...]
    created: tuple[ItemRow, ...]
    updated: tuple[ItemRow, ...]
    closed: tuple[ItemRow, ...]
    merged: tuple[ItemRow, ...]
    reopened: tuple[ItemRow, ...]
    labeled: tuple[ItemRow, ...]
    unlabeled: tuple[ItemRow, ...]
    tests: TestStatus | None = None  # only where the week is a report by itself

    def cell(self, cell: Cell) -> tuple[ItemRow, ...]:
        rows: tuple[ItemRow, ...] = getattr(self, cell)
        return rows

    def tables(self) -> list[Table[ItemRow]]:
        return [
            Table(
                key=cell.value,
                title=cell.label,
                columns=ITEM_COLUMNS,
                rows=self.cell(cell),
                unknown=self.counts[cell] is None,
                left_out=self.totals[cell] - len(self.cell(cell)),
            )
            for cell in Cell
        ]

    @property
    def is_unknown(self) -> bool:
        return self.coverage.is_unread

    @property
    def counts(self) -> dict[Cell, int | None]:
        """A count is None if it is unknown. What was last seen open still counts as open."""
        counts = {cell: None if self.is_unknown else self.totals[cell] for cell in Cell}
        return counts | {Cell.OPEN: self.coverage.known(self.totals[Cell.OPEN])}


def weekly_report(
    scope: Scope, limit: RowLimit = NO_LIMIT, open_items: OpenItems | None = None
) -> WeeklyReport:
    open_items, sig, since = open_items or OpenItems(scope), scope.sig.name, scope.since
    before = by_sig.pulls_open_at(scope.selection, since, scope.as_of)
    gone = {
        item.ref: item for item in by_sig.closed_but_active(scope.selection, since, scope.as_of)
    }
    counted = {ref for ref, was_ours in before.items() if was_ours}
    pulls = {ref: item for ref, item in open_items.items.items() if item.is_pull}
    gone |= items_as_of(counted - gone.keys() - pulls.keys(), scope.as_of)
    table = tabulate(scope.selection.is_ours, since, before, (pulls | gone).values())
    open_before = len(counted)
    known = open_items.fetched.of(scope.selection, since, scope.as_of)
    items: dict[Cell, list[ItemAsOf]] = {cell: [] for cell in Cell}
    for item in (*open_items.matching, *matching(gone.values(), scope)):
        for cell in table.get(item.ref, ()):
            items[cell].append(item)
    rows = {
        cell: open_items.unfiltered(by_urgency(items[cell], scope, limit.of(cell))) for cell in Cell
    }
    # The filter judges items as they are now, so it cannot say how many matched before.
    is_comparable = not known.is_unread and not scope.query.filter
    return WeeklyReport(
        as_of=scope.as_of,
        git_gaps=gaps_for(scope, WITHOUT_KEPS),
        sig=sig,
        since=since,
        coverage=known,
        filter_notes=open_items.filter_notes,
        searches=_searches(scope, known.repos),
        open_before=open_before if is_comparable else None,
        change=len(items[Cell.OPEN]) - open_before if is_comparable else None,
        totals={cell: len(items[cell]) for cell in Cell},
        open=rows[Cell.OPEN],
        created=rows[Cell.CREATED],
        updated=rows[Cell.UPDATED],
        closed=rows[Cell.CLOSED],
        merged=rows[Cell.MERGED],
        reopened=rows[Cell.REOPENED],
        labeled=rows[Cell.LABELED],
        unlabeled=rows[Cell.UNLABELED],
    )


def weekly_with_tests(scope: Scope) -> WeeklyReport:
    tests = status_of_tests(scope) if scope.is_of_kubernetes else None
    return replace(weekly_report(scope), tests=tests)


def _searches(scope: Scope, held: tuple[str, ...]) -> dict[Cell, str]:
    """Return a GitHub search for each cell that has one.

    There are none if some repositories count whole and others by label, since no one search says
    that.
    """
    since = format_instant(scope.since)
    window = f"{since}..{format_instant(scope.as_of)}"
    repos = scope.selection.repos or held or settings.SIGTRACK.repos
    whole = [scope.sig.name == ALL_SIGS or repo in scope.selection.own_repos for repo in repos]
    if any(whole) and not all(whole):
        return {}
    label = [] if all(whole) else [f"label:{sig_label(scope.sig.name)}"]
    common = " ".join([*(f"repo:{repo}" for repo in repos), "type:pr", *label])
    terms = {
        Cell.OPEN: "is:open",
        Cell.CREATED: f"created:{window}",
        Cell.UPDATED: f"updated:{window} created:<{since}",
        Cell.CLOSED: f"is:unmerged closed:{window}",
        Cell.MERGED: f"merged:{window}",
    }
    return {
        cell: f"{GITHUB_URL}/search?{urlencode({'q': f'{common} {term}', 'type': 'pullrequests'})}"
        for cell, term in terms.items()
    }
