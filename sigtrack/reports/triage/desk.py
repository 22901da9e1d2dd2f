"""A SIG's open items, with what several reports look up about them. Each lookup runs once."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from operator import attrgetter

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.lanes import is_release_blocker
from sigtrack.domain.owners import Owners
from sigtrack.reports.coverage import Coverage, Fetched
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.listing import Listing
from sigtrack.reports.triage.rows import ItemRow, matching, rows_of
from sigtrack.reports.triage.urgency import by_urgency
from sigtrack.store import history, trails
from sigtrack.store.owners import owners


@dataclass(frozen=True)
class Desk:
    scope: Scope
    involving: str | None = None  # a login, to take their items in every repository instead
    kind: ItemType | None = None  # for a report that needs no other
    _rows: dict[Ref, ItemRow] = field(default_factory=dict)
    _last_active: dict[str, datetime | None] = field(default_factory=dict)

    @cached_property
    def items(self) -> dict[Ref, ItemAsOf]:
        if self.involving:
            items = history.open_items_involving(self.involving, self.scope.as_of)
        else:
            items = history.open_items(self.scope.selection, self.scope.as_of, self.kind)
        return {item.ref: item for item in items}

    @cached_property
    def rows(self) -> tuple[ItemRow, ...]:
        return self.rows_where(lambda _: True)

    @cached_property
    def matching(self) -> list[ItemAsOf]:
        return matching(self.items.values(), self.scope)

    @cached_property
    def awake(self) -> list[ItemRow]:
        return [row for row in self.rows if not row.snoozed_until]

    @cached_property
    def pull_rows(self) -> tuple[ItemRow, ...]:
        return self.rows_where(attrgetter("is_pull"))

    @cached_property
    def pulls(self) -> list[ItemRow]:
        """Those that are not snoozed."""
        return [row for row in self.pull_rows if not row.snoozed_until]

    def rows_where(self, holds: Callable[[ItemAsOf], bool]) -> tuple[ItemRow, ...]:
        """Most items are issues, and few reports need a row for each."""
        wanted = by_urgency(list(filter(holds, self.matching)), self.scope)
        new = [item for item in wanted if item.ref not in self._rows]
        self._rows.update(zip([item.ref for item in new], rows_of(new, self.scope), strict=True))
        return tuple([self._rows[item.ref] for item in wanted])

    def lanes_where(self, holds: Callable[[ItemAsOf], bool]) -> dict[str, Listing]:
        return Listing(filter(holds, self.matching), self.scope).by_lane()

    @cached_property
    def blockers(self) -> tuple[ItemRow, ...]:
        labels, release = settings.SIGTRACK.labels, self.scope.release
        return self.rows_where(lambda item: is_release_blocker(item.snapshot, labels, release))

    @cached_property
    def fetched(self) -> Fetched:
        return Fetched()

    @cached_property
    def coverage(self) -> Coverage:
        return self.fetched.of(self.scope.selection, self.scope.as_of, self.scope.as_of)

    @cached_property
    def owners(self) -> dict[str, Owners]:
        repos = {*self.fetched.repos(self.scope.selection), *(ref.repo for ref in self.items)}
        return {repo: owners(repo) for repo in sorted(repos)}

    @cached_property
    def absent(self) -> dict[str, str]:
        """Why each assignee or reviewer who cannot be counted on cannot, by login in lower case."""
        pulls = [item for item in self.items.values() if item.is_pull]
        logins = {login.lower() for item in pulls for login in item.snapshot.assignees}
        days = settings.SIGTRACK.file.activity.inactive_days
        # Where no timeline was fetched, nobody seems to have done anything.
        has_timelines = any(item.others_active_at and not item.estimated for item in pulls)
        idle = logins - self.last_active(logins).keys() if has_timelines else set()
        emeritus = {login for each in self.owners.values() for login in each.emeritus & logins}
        return dict.fromkeys(idle, f"inactive for {days} d") | dict.fromkeys(emeritus, "emeritus")

    def last_active(self, logins: Collection[str]) -> dict[str, datetime]:
        """Only those who count as active are in it."""
        wanted, known, as_of = {x.lower() for x in logins}, self._last_active, self.scope.as_of
        if new := wanted - known.keys():
            window = timedelta(days=settings.SIGTRACK.file.activity.inactive_days)
            known.update(dict.fromkeys(new) | trails.last_active(new, as_of - window, as_of))
        return {login: at for login in wanted if (at := known[login])}
