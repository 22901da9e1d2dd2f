"""Report who has room for more reviews, and the pull requests that need someone."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.conf import settings

from sigtrack.domain.items import ItemType
from sigtrack.domain.reviews.bandwidth import RESPONSE_EVENTS, first_responses
from sigtrack.domain.reviews.owners import is_unknown_alias
from sigtrack.domain.reviews.suggestions import owners_of
from sigtrack.domain.sigs import sig_label
from sigtrack.domain.statistics import Duration, Percentile, percentile
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import NEEDED_EVERY_WEEK, Coverage, gaps_for
from sigtrack.reports.reviews.assigning import uncovered
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import (
    Cell,
    Column,
    Medium,
    Table,
    days,
    known,
)
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.store.items import by_ref, by_sig

RESPONSE_WINDOW = timedelta(days=90)
_FEWEST_RESPONSES = 3
_NARROW = 0.25  # of what the widest owner can review


@dataclass(frozen=True, slots=True)
class Reviewer:
    login: str
    role: str | None  # approver, reviewer or emeritus, by OWNERS
    can_review: int | None  # open pull requests of this SIG whose files they own; None if unknown
    availability: str | None  # as they have given it
    is_available: bool  # by that
    assigned: int  # open pull requests of this SIG
    their_turn: int
    open_reviews: int  # across SIGs
    load: float  # the same, weighted by size
    last_active_at: datetime | None  # None if not lately, or if no timeline tells
    inactive: bool
    first_response: Percentile | None  # the median
    times_asked: int


def _last_active(person: Reviewer) -> Cell:
    return "inactive" if person.inactive else known(person.last_active_at)


_COLUMNS: tuple[Column[Reviewer], ...] = (
    Column("Person", lambda person: person.login),
    Column("In OWNERS", lambda person: person.role),
    Column("Can review", lambda person: known(person.can_review), is_number=True),
    Column("Availability", lambda person: person.availability, Medium.EXPORT),
    Column("Assigned here", lambda person: person.assigned, is_number=True),
    Column("Their turn", lambda person: person.their_turn, is_number=True),
    Column("Reviewing, all SIGs", lambda person: person.open_reviews, is_number=True),
    Column("Load, all SIGs", lambda person: person.load, Medium.EXPORT),
    Column("Last active", _last_active, is_number=True),
    Column("First response", lambda x: days(x.first_response), Medium.PAGE, is_number=True),
    Column("Days to first response", lambda person: days(person.first_response), Medium.EXPORT),
    Column("Times asked", lambda person: person.times_asked, Medium.EXPORT),
)


@dataclass(frozen=True, kw_only=True)
class ReviewersReport(Report):
    sig: str
    coverage: Coverage
    reviewers: tuple[Reviewer, ...]  # those with the most room first
    need_a_reviewer: tuple[ItemRow, ...]  # as in the meeting; the queues list them

    def tables(self) -> list[Table[Any]]:
        return [Table("people", "Reviewers", _COLUMNS, self.reviewers, self.coverage.is_unknown)]


def reviewers_report(scope: Scope, *, with_pulls: bool = True) -> ReviewersReport:
    open_items = OpenItems(scope, kind=ItemType.PR)
    people = list(_reviewers(open_items))
    most = max((person.can_review or 0 for person in people), default=0)
    return ReviewersReport(
        as_of=scope.as_of,
        git_gaps=gaps_for(scope, NEEDED_EVERY_WEEK),
        sig=scope.sig.name,
        coverage=open_items.coverage,
        filter_notes=open_items.filter_notes,
        reviewers=tuple(sorted(people, key=partial(_most_room_first, most))),
        need_a_reviewer=uncovered(open_items).on_our_side if with_pulls else (),
    )


def _reviewers(open_items: OpenItems) -> Iterator[Reviewer]:
    scope, pulls = open_items.scope, open_items.rows
    assignees = [login for row in pulls for login in row.assignees if login != row.author]
    waited_for = [x for row in open_items.awake for x in row.waiting_on if x != row.author]
    assigned, turns = Counter(map(str.lower, assignees)), Counter(map(str.lower, waited_for))
    roles, owned = _roles(open_items), _owned(open_items)
    aliased = _aliased(open_items)
    able = [login for login in roles if owned is None or owned[login] or login in aliased]
    spelling = {login.lower(): login for login in (*able, *waited_for, *assignees)}
    emeritus = {
        login for each in open_items.owners.values() for login in each.emeritus
    } - roles.keys()
    active, responses = open_items.scope.triage.last_active(spelling), _responses(scope)
    starting = {login for _, login in open_items.newly_assigned}
    for login, spelt in spelling.items():
        if settings.SIGTRACK.file.activity.is_robot(login):
            continue
        waits, said = responses.get(login, []), scope.triage.availability.get(login)
        yield Reviewer(
            login=spelt,
            role="emeritus" if login in emeritus else roles.get(login),
            can_review=None if owned is None else owned[login],
            availability=said.in_words(scope.as_of.date()) if said else None,
            is_available=login not in scope.triage.unavailable,
            assigned=assigned[login],
            their_turn=turns[login],
            open_reviews=scope.triage.open_reviews[login],
            load=scope.triage.loads.get(login, 0),
            last_active_at=active.get(login),
            inactive=bool(active) and login not in active and login not in starting,
            first_response=percentile(waits, 50) if len(waits) >= _FEWEST_RESPONSES else None,
            times_asked=len(waits),
        )


def _most_room_first(most: int, person: Reviewer) -> tuple[bool, bool, bool, float, int, str]:
    """Work is handed to those in OWNERS who are here, and who can review a fair part of it."""
    is_away = person.inactive or person.role == "emeritus" or not person.is_available
    is_narrow = (person.can_review or 0) < _NARROW * most
    ranks = (is_away, person.role is None, is_narrow)
    return *ranks, person.load, person.their_turn, person.login.lower()


def _owned(open_items: OpenItems) -> Counter[str] | None:
    """Count the open pull requests of which each person owns a file. None if that is unknown."""
    files = by_ref.changed_files([pull.ref for pull in open_items.matching])
    people = (owners_of(each.paths, open_items.owners[ref.repo]) for ref, each in files.items())
    return Counter(login for logins in people for login in logins) or None


def _roles(open_items: OpenItems) -> dict[str, str]:
    """Read roles from the SIG's aliases, and from every OWNERS file of its own repositories."""
    own = [
        x for repo, x in open_items.owners.items() if repo in open_items.scope.selection.own_repos
    ]
    roles = {login: "reviewer" for each in own for login in each.serving}
    roles |= _aliased(open_items)
    roles |= {login: "approver" for each in own for login in each.approvers}
    return {login: role for login, role in roles.items() if not is_unknown_alias(login)}


def _aliased(open_items: OpenItems) -> dict[str, str]:
    alias = sig_label(open_items.scope.sig.name).replace("/", "-")
    return {
        login: role
        for role in ("reviewer", "approver")
        for owners in open_items.owners.values()
        for login in owners.aliases.get(f"{alias}-{role}s", ())
    }


def _responses(scope: Scope) -> dict[str, list[Duration]]:
    since = scope.as_of - RESPONSE_WINDOW
    authors = by_sig.pull_authors(scope.selection, since, scope.as_of)
    waits, activity = defaultdict(list), settings.SIGTRACK.file.activity
    events = by_ref.timelines(authors, RESPONSE_EVENTS, since, scope.as_of, activity.robots)
    for ref, timeline in events.items():
        for login, wait in first_responses(authors[ref], timeline, scope.as_of, activity):
            waits[login].append(wait)
    return waits
