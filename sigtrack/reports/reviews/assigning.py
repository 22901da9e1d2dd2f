"""List the pull requests with no active assignee, each with someone who could take it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

from django.conf import settings

from sigtrack.domain.history.activity import assignees
from sigtrack.domain.history.replay import SILENT_AFTER, ItemAsOf
from sigtrack.domain.items import ItemType, Ref
from sigtrack.domain.mentions import Ask, Asking
from sigtrack.domain.prow import people_command
from sigtrack.domain.reviews.bandwidth import weight
from sigtrack.domain.reviews.owners import is_unknown_alias
from sigtrack.domain.reviews.suggestions import Sharing, owners_of
from sigtrack.domain.triage.lanes import Lane, Side
from sigtrack.domain.wording import counted
from sigtrack.reports.query import Query
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.facts import Repository, TriageFacts
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.reports.triage.urgency import is_snoozed, lane_now
from sigtrack.store.cache import memoized
from sigtrack.store.items.by_ref import changed_files

_KNOWS_THE_FILES = 0.5  # as does a close owner of half of them, or who reviewed them a month ago


@dataclass(frozen=True)
class Uncovered:
    unattended: tuple[ItemRow, ...]  # these look covered, and are not
    unassigned: tuple[ItemRow, ...]

    @property
    def on_our_side(self) -> tuple[ItemRow, ...]:
        return tuple(x for x in (*self.unattended, *self.unassigned) if x.side is Side.SIG)


@dataclass(frozen=True, slots=True)
class _Advice:
    text: str
    login: str | None = None


def uncovered(open_items: OpenItems) -> Uncovered:
    """Advice is for the whole list, so that a filter or a split does not change it."""
    away = _without_anyone(open_items)
    lanes = {ref: lane_now(open_items.items[ref], open_items.scope) for ref in away}
    # One that has lgtm needs an approver instead, whom its row names already.
    to_review = [
        open_items.items[ref]
        for ref, lane in lanes.items()
        if lane and lane.side is Side.SIG and lane is not Lane.WAITING_ON_APPROVER
    ]
    advice = dict(_advise(to_review, open_items))
    rows = [
        _explained(row, away[row.ref], advice.get(row.ref))
        for row in open_items.rows_where(lambda item: item.ref in away)
    ]
    return Uncovered(
        unattended=tuple(row for row in rows if away[row.ref]),
        unassigned=tuple(row for row in rows if not away[row.ref]),
    )


def fitting(login: str, scope: Scope) -> list[ItemAsOf]:
    """Return the live pull requests that nobody has, and whose files the person knows best."""
    return _fitting_each(scope.but(person=None).query).get(login, [])


@memoized  # for everyone's page, when they are published one after another
def _fitting_each(query: Query) -> dict[str, list[ItemAsOf]]:
    open_items = OpenItems(scope := Scope.of(query), kind=ItemType.PR)
    away = _without_anyone(open_items)
    pulls = [
        pull
        for pull in open_items.matching
        if pull.ref in away and lane_now(pull, scope) in (Lane.TRIAGE, Lane.WAITING_ON_REVIEWER)
        if not (pull.is_silent(scope.as_of) or pull.snapshot.asks)
    ]
    files, ranked = changed_files([pull.ref for pull in pulls]), []
    for pull in pulls:
        repo = scope.triage.repository(pull.ref.repo)
        barred = {x.lower() for x in (pull.author or "", *pull.snapshot.withdrawn)}
        for login, fit in repo.experience.fits(files[pull.ref].paths, repo.owners).items():
            if (
                fit >= _KNOWS_THE_FILES
                and login not in barred
                and login not in repo.owners.emeritus
            ):
                ranked.append((fit, login, pull))
    found = defaultdict(list)
    for _, login, pull in sorted(ranked, key=lambda x: (x[0], x[2].created_at), reverse=True):
        found[login].append(pull)
    return found


def _without_anyone(open_items: OpenItems) -> dict[Ref, dict[str, str | None]]:
    """Return the pull requests that nobody present has or is reviewing, with who is away."""
    scope, found = open_items.scope, {}
    for item in open_items.items.values():
        if item.is_pull and not is_snoozed(item, scope):
            lane, absences = lane_now(item, scope), _absences(item, open_items)
            is_wanted = lane and lane.side is not Side.MERGE and (absences or lane.side is Side.SIG)
            # A reviewer who cannot approve has done their part.
            is_attended = item.ref in open_items.reviewing and lane is not Lane.WAITING_ON_APPROVER
            if is_wanted and all(absences.values()) and not is_attended:
                found[item.ref] = absences
    return found


def _absences(pull: ItemAsOf, open_items: OpenItems) -> dict[str, str | None]:
    people = assignees(pull.snapshot, pull.type, pull.author, settings.SIGTRACK.file.activity)
    return {login: open_items.absence(login, pull) for login in people}


def _explained(row: ItemRow, away: dict[str, str | None], advice: _Advice | None) -> ItemRow:
    reason = ", ".join(f"{login} {why}" for login, why in away.items()) or "Nobody is assigned"
    commands = [people_command("/unassign", away)] if away else []
    if advice:
        reason += f". {advice.text}"
        commands += [people_command("/assign", [advice.login])] if advice.login else []
    elif row.lane is Lane.WAITING_ON_APPROVER:
        reason += f". {row.reason}"
        able = [login for login in row.waiting_on if login not in away]
        if able or not row.waiting_on:
            commands += [people_command("/assign", able) if able else row.command or ""]
    command = "\n".join(filter(None, commands)) or None
    return replace(row, reason=reason, command=command, choices=(), next_step="Find a reviewer")


def _advise(pulls: Sequence[ItemAsOf], open_items: OpenItems) -> Iterator[tuple[Ref, _Advice]]:
    files = changed_files([pull.ref for pull in pulls])
    # The newest choose first, since they are the likeliest to be reviewed at all.
    newest_first = sorted(pulls, key=attrgetter("ref"), reverse=True)
    for name, group in groupby(newest_first, key=lambda pull: pull.ref.repo):
        repo, of_repo = open_items.scope.triage.repository(name), list(group)
        # A subproject is small enough for its root's owners to know all of it.
        if_unknown = ("OWNERS",) if settings.SIGTRACK.project_of(name).is_subproject else ()
        paths = {pull.ref: files[pull.ref].paths or if_unknown for pull in of_repo}
        fits = {ref: repo.experience.fits(paths[ref], repo.owners) for ref in paths}
        triage = open_items.scope.triage
        active = triage.last_active(set[str]().union(*fits.values())).keys() - triage.unavailable
        available = {x for x in active - repo.owners.emeritus if _is_a_person(x)}
        sharing, fresh = Sharing(len(of_repo), triage.loads), []
        for pull in of_repo:
            if ask := _first_asked(pull, fits[pull.ref], triage):
                sharing.give(ask.login, weight(pull.snapshot.labels))
                yield pull.ref, _Advice(f"{ask.by} asked {ask.login}", ask.login)
            else:
                fresh.append(pull)
        for pull in fresh:
            wanted = available - {x.lower() for x in (pull.author or "", *pull.snapshot.withdrawn)}
            if ranked := sharing.rank(fits[pull.ref], wanted):
                sharing.give(ranked[0], weight(pull.snapshot.labels))
                yield (
                    pull.ref,
                    _suggestion(ranked, paths[pull.ref], repo, triage.open_reviews),
                )
            elif files[pull.ref].paths:
                yield pull.ref, _Advice("No active owner of its files is known")
            else:
                yield pull.ref, _Advice("Its files are not known")


def _is_a_person(login: str) -> bool:
    return not (is_unknown_alias(login) or settings.SIGTRACK.file.activity.is_robot(login))


def _first_asked(pull: ItemAsOf, fit: Mapping[str, float], triage: TriageFacts) -> Ask | None:
    """Of those asked in the last month, put first the author's choice, then who knows the files."""
    asks = (
        ask
        for ask in pull.snapshot.asks
        if ask.how is not Asking.REPLY and triage.as_of - ask.at <= SILENT_AFTER
        if ask.login not in {*triage.unavailable, (pull.author or "").lower()}
    )
    return max(asks, key=lambda x: (x.by == pull.author, fit.get(x.login, 0), x.at), default=None)


def _suggestion(
    ranked: Sequence[str], paths: Sequence[str], repo: Repository, counts: Mapping[str, int]
) -> _Advice:
    first, reviews = ranked[0], repo.experience.reviews_by(ranked[0], paths)
    facts = (
        reviews and f"{counted(reviews, 'review')} here lately",
        first in owners_of(paths, repo.owners) and "in OWNERS",
        counted(counts.get(first, 0), "open review"),
    )
    other = f", or {ranked[1]}" if ranked[1:] else ""
    because = ", ".join(fact for fact in facts if fact)
    return _Advice(f"Try {first} ({because}){other}", first)
