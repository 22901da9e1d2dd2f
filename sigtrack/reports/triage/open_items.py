"""`OpenItems` holds a SIG's open items, with what several reports look up about them.

Each lookup runs once.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.history.replay import SILENT_AFTER, ItemAsOf
from sigtrack.domain.items import EventType, ItemType, Ref
from sigtrack.domain.prow import SPEECH
from sigtrack.domain.reviews.owners import Owners
from sigtrack.domain.times import format_day
from sigtrack.reports.coverage import Coverage, CoverageIndex
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.rows import ItemRow, filtered, keps_of, rows_of
from sigtrack.reports.triage.urgency import by_urgency, is_blocker
from sigtrack.store.items import by_ref, by_sig
from sigtrack.store.items.by_ref import descriptions
from sigtrack.store.items.selection import Selection

_TIME_TO_START = timedelta(weeks=2)


@dataclass(frozen=True)
class OpenItems:
    scope: Scope
    involving: str | None = None  # a login, to take their items in every SIG instead
    kind: ItemType | None = None  # for a report that needs no other
    _rows: dict[Ref, ItemRow] = field(default_factory=dict)

    @cached_property
    def items(self) -> dict[Ref, ItemAsOf]:
        if self.involving:
            items = by_sig.open_items_involving(self.involving, self.scope.as_of)
            items = [x for x in items if self.scope.subproject in (None, x.ref.repo)]
        else:
            items = by_sig.open_items(self.scope.selection, self.scope.as_of, self.kind)
        return {item.ref: item for item in items}

    @cached_property
    def rows(self) -> tuple[ItemRow, ...]:
        return self.rows_where(lambda _: True)

    @cached_property
    def matching(self) -> list[ItemAsOf]:
        if not self.scope.query.filter:
            return list(self.items.values())
        rows = filtered(
            self.unfiltered(self.items.values()), self.scope.query.filter, self.scope.as_of
        )
        return [self.items[row.ref] for row in rows]

    @cached_property
    def filter_notes(self) -> tuple[str, ...]:
        if not self.scope.query.filter:
            return ()
        rows = () if self.coverage.is_unknown else self.unfiltered(self.items.values())
        found = descriptions([x.ref for x in rows]) if self.scope.query.filter.reads_bodies else {}
        return self.scope.query.filter.notes(
            rows, self.scope.as_of, [found.get(x.ref, "") for x in rows]
        )

    @cached_property
    def awake(self) -> list[ItemRow]:
        return [row for row in self.rows if not row.snoozed_until]

    def awake_where(self, holds: Callable[[ItemAsOf], object]) -> list[ItemRow]:
        return [row for row in self.rows_where(holds) if not row.snoozed_until]

    def awake_pulls(self, holds: Callable[[ItemAsOf], object]) -> list[ItemRow]:
        return self.awake_where(lambda item: item.is_pull and holds(item))

    def rows_where(self, holds: Callable[[ItemAsOf], object]) -> tuple[ItemRow, ...]:
        """Most items are issues, and few reports need a row for each."""
        return self.unfiltered(by_urgency(list(filter(holds, self.matching)), self.scope))

    def unfiltered(self, wanted: Collection[ItemAsOf]) -> tuple[ItemRow, ...]:
        new = [item for item in wanted if item.ref not in self._rows]
        if new:
            are_open = all(item.ref in self.items for item in new)
            rows = rows_of(new, self.scope, self._keps if are_open else None)
            self._rows.update((row.ref, row) for row in rows)
        return tuple([self._rows[item.ref] for item in wanted])

    @cached_property
    def _keps(self) -> dict[Ref, int]:
        return keps_of(self.items.values(), self.scope)

    @cached_property
    def blockers(self) -> tuple[ItemRow, ...]:
        return self.rows_where(lambda item: is_blocker(item, self.scope))

    @cached_property
    def fetched(self) -> CoverageIndex:
        return CoverageIndex()

    @cached_property
    def coverage(self) -> Coverage:
        return self.fetched.of(self.scope.selection, self.scope.as_of, self.scope.as_of)

    def is_unread(self, selection: Selection) -> bool:
        """Tell whether finding nothing would prove nothing. Each page asks about the same week."""
        return self.fetched.of(selection, self.scope.since, self.scope.as_of).known(0) is None

    @cached_property
    def is_release_unread(self) -> bool:
        return self.is_unread(self.scope.release_selection)

    @cached_property
    def owners(self) -> dict[str, Owners]:
        repos = {*self.fetched.repos(self.scope.selection), *(ref.repo for ref in self.items)}
        return {repo: self.scope.triage.repository(repo).owners for repo in sorted(repos)}

    @cached_property
    def has_timelines(self) -> bool:
        """Where none was fetched, nobody seems to have done anything."""
        return any(item.others_active_at and not item.estimated for item in self.items.values())

    @cached_property
    def newly_assigned(self) -> set[tuple[Ref, str]]:
        """Return the assignees who have had too little time to start, in lower case."""
        refs = [x.ref for x in self.items.values() if x.is_pull and x.snapshot.assignees]
        as_of = self.scope.as_of
        found = by_ref.timelines(refs, (EventType.ASSIGNED,), as_of - _TIME_TO_START, as_of)
        return {(ref, event.subject.lower()) for ref, events in found.items() for event in events}

    @cached_property
    def reviewing(self) -> dict[Ref, list[str]]:
        """Return each pull request's reviewers who have spoken on it within a month."""
        as_of, away = self.scope.as_of, self.scope.triage.away
        people = {
            item.ref: item.snapshot.reviewers - item.snapshot.withdrawn
            for item in self.items.values()
            if item.snapshot.reviewers and not item.is_silent(as_of)
        }
        said = by_ref.timelines(people, SPEECH, as_of - SILENT_AFTER, as_of)
        spoke = {ref: people[ref] & {x.actor for x in events} for ref, events in said.items()}
        present = {
            ref: sorted(x for x in its if x.lower() not in away) for ref, its in spoke.items()
        }
        return {ref: logins for ref, logins in present.items() if logins}

    def absence(self, login: str, pull: ItemAsOf) -> str | None:
        """Say why an assignee of the pull request cannot be counted on, if they cannot."""
        key, is_active = login.lower(), login.lower() in self._active_assignees
        if back_on := self.scope.triage.away.get(key):
            return f"is away until {format_day(back_on)}"
        is_on_it = is_active and login in pull.snapshot.reviewers
        if key in self.owners[pull.ref.repo].emeritus and not is_on_it:
            return "is emeritus"
        if is_active or not self.has_timelines or (pull.ref, key) in self.newly_assigned:
            return None
        return f"has been inactive for {settings.SIGTRACK.file.activity.inactive_days} d"

    @cached_property
    def _active_assignees(self) -> dict[str, datetime]:
        pulls = [item for item in self.items.values() if item.is_pull]
        return self.scope.triage.last_active(
            {login for item in pulls for login in item.snapshot.assignees}
        )
