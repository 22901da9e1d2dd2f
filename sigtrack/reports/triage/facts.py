"""Triage looks these up beside the items themselves. Each lookup runs once for a moment."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.entries import Availability, Entry, Move, Snooze, of_kind
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Event, EventType, Ref
from sigtrack.domain.prow import PUSHES, SPEECH
from sigtrack.domain.reviews.bandwidth import weight
from sigtrack.domain.reviews.owners import Owners
from sigtrack.domain.reviews.suggestions import LATELY, Experience
from sigtrack.domain.sigs import groups_of
from sigtrack.domain.triage.lanes import Lane
from sigtrack.reports.forecast import USUAL_DAYS, Forecast, forecast_of
from sigtrack.store import entries, repos, sources
from sigtrack.store.files.owners import owners
from sigtrack.store.items import by_ref, by_sig, people, sql


@dataclass(frozen=True)
class Repository:
    name: str
    as_of: datetime

    @cached_property
    def owners(self) -> Owners:
        return owners(self.name)

    @cached_property
    def uses_triage_labels(self) -> bool:
        return repos.uses_triage_labels(self.name)

    def answered_by_an_owner(self, number: int) -> datetime | None:
        """Return when an owner first answered the issue, if one had by then."""
        at = self._first_answers.get(number)
        return at if at and at <= self.as_of else None

    @cached_property
    def _first_answers(self) -> Mapping[int, datetime]:
        """An emeritus may have been an owner when they answered."""
        return people.first_answers(self.name, self.owners.serving | self.owners.emeritus)

    @cached_property
    def forecast(self) -> Forecast:
        return forecast_of(self.name, self.as_of, USUAL_DAYS)

    @cached_property
    def experience(self) -> Experience:
        return Experience(people.reviews(self.name, self.as_of - LATELY, self.as_of), self.as_of)


@dataclass(frozen=True)
class TriageFacts:
    as_of: datetime
    # Each item's lane, and when its wait began. Sorting, counting and its row all ask.
    lanes: dict[Ref, tuple[Lane | None, datetime | None]] = field(default_factory=dict)
    _repositories: dict[str, Repository] = field(default_factory=dict)
    _last_active: dict[str, datetime | None] = field(default_factory=dict)

    def repository(self, name: str) -> Repository:
        if name not in self._repositories:
            self._repositories[name] = Repository(name, self.as_of)
        return self._repositories[name]

    @cached_property
    def owning_sigs(self) -> Mapping[str, tuple[str, ...]]:
        return repos.owning_sigs()

    def sigs_of(self, item: ItemAsOf) -> tuple[str, ...]:
        """Return the SIGs that own the item's repository, and then those that its labels name."""
        labelled = sorted(groups_of(item.snapshot.labels))
        return tuple(dict.fromkeys((*self.owning_sigs.get(item.ref.repo, ()), *labelled)))

    @cached_property
    def moves(self) -> dict[Ref, Entry[Move]]:
        return {entry.content.ref: entry for entry in entries.holding(self.as_of, Move)}

    @cached_property
    def snoozes(self) -> dict[Ref, Entry[Snooze]]:
        """Return each item's latest snooze, unless a later move has asked for another look."""
        entered: list[Entry[Move | Snooze]] = entries.in_force(self.as_of, Move, Snooze)
        last = {entry.content.ref: entry for entry in entered}
        return {entry.content.ref: entry for entry in of_kind(last.values(), Snooze)}

    @cached_property
    def events_since_moves(self) -> dict[Ref, list[Event]]:
        """Return what people did on each item after it was moved by hand."""
        moved = {ref: entry.at for ref, entry in self.moves.items()}
        return self._events_since(moved, (*SPEECH, *PUSHES))

    @cached_property
    def events_since_snoozes(self) -> dict[Ref, list[Event]]:
        """Return all that has happened to each item whose snooze is not yet due."""
        today = self.as_of.date()
        snoozed = {ref: x.at for ref, x in self.snoozes.items() if today < x.content.until}
        return self._events_since(snoozed, list(EventType))

    def _events_since(
        self, moments: dict[Ref, datetime], types: Collection[EventType]
    ) -> dict[Ref, list[Event]]:
        since = min(moments.values(), default=self.as_of)
        found = by_ref.timelines(moments, types, since, self.as_of)
        return {ref: [x for x in found.get(ref, ()) if x.at > at] for ref, at in moments.items()}

    @cached_property
    def _reviews(self) -> list[tuple[str, float]]:
        found = by_sig.open_reviews(self.as_of)
        return [(login.lower(), weight(labels)) for labels, logins in found for login in logins]

    @cached_property
    def open_reviews(self) -> Counter[str]:
        """Count each lower-case login's open reviews, across SIGs."""
        return Counter(login for login, _ in self._reviews)

    @cached_property
    def loads(self) -> dict[str, float]:
        """Return the same, weighted by size."""
        loads: dict[str, float] = {}
        for login, size in self._reviews:
            loads[login] = loads.get(login, 0) + size
        return loads

    @cached_property
    def availability(self) -> dict[str, Availability]:
        return {x.content.login: x.content for x in entries.in_force(self.as_of, Availability)}

    @cached_property
    def away(self) -> dict[str, date]:
        """Return the day on which each who has said that they are away is back."""
        days = {login: said.back_on for login, said in self.availability.items()}
        return {login: day for login, day in days.items() if day and day > self.as_of.date()}

    @cached_property
    def unavailable(self) -> frozenset[str]:
        """Return those who are away, or have as many reviews as they will take."""
        limits = {login: said.most_reviews for login, said in self.availability.items()}
        full = (
            x for x, most in limits.items() if most is not None and self.open_reviews[x] >= most
        )
        return frozenset({*self.away, *full})

    def last_active(self, logins: Collection[str]) -> dict[str, datetime]:
        """Return when each last acted, by lower-case login, for those who count as active."""
        wanted, known = {login.lower() for login in logins}, self._last_active
        if new := wanted - known.keys():
            # Time that has not been read is nobody's silence.
            read = max((row.through for row in sources.covered()), default=self.as_of)
            since = min(read, self.as_of) - timedelta(settings.SIGTRACK.file.activity.inactive_days)
            known.update(dict.fromkeys(new) | sql.last_active(new, since, self.as_of))
        return {login: at for login in wanted if (at := known[login])}
