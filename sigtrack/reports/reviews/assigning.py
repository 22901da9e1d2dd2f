"""List the pull requests with no active assignee, each with someone who could take it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

from django.conf import settings
from django.template.defaultfilters import pluralize

from sigtrack.domain.history.activity import assignees
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref
from sigtrack.domain.prow import people_command
from sigtrack.domain.reviews.bandwidth import weight
from sigtrack.domain.reviews.owners import is_unknown_alias
from sigtrack.domain.reviews.suggestions import Sharing, owners_of
from sigtrack.domain.triage.lanes import Lane, Side
from sigtrack.reports.triage.facts import Repository
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.reports.triage.urgency import is_snoozed, lane_now
from sigtrack.store.items.by_ref import changed_files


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
    scope, away, lanes = open_items.scope, {}, {}
    for item in open_items.items.values():
        if item.is_pull and not is_snoozed(item, scope):
            lane, absences = lane_now(item, scope), _absences(item, open_items)
            is_wanted = lane and lane.side is not Side.MERGE and (absences or lane.side is Side.SIG)
            if lane and is_wanted and all(absences.values()):
                away[item.ref], lanes[item.ref] = absences, lane
    # One that has lgtm needs an approver instead, whom its row names already.
    to_review = [
        open_items.items[ref]
        for ref, lane in lanes.items()
        if lane.side is Side.SIG and lane is not Lane.WAITING_ON_APPROVER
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
        if_unknown = () if name in open_items.scope.project.repos else ("OWNERS",)
        paths = {pull.ref: files[pull.ref].paths or if_unknown for pull in of_repo}
        fits = {ref: repo.experience.fits(paths[ref], repo.owners) for ref in paths}
        named = set[str]().union(*fits.values(), *(pull.snapshot.reviewers for pull in of_repo))
        active = open_items.scope.triage.last_active(named).keys()
        available = {x for x in active - repo.owners.emeritus if _is_a_person(x)}
        # OWNERS are today's, so an emeritus who reviews regularly had not yet stepped down.
        present = {x for x in active if x in available or repo.experience.is_regular(x)}
        sharing, fresh = Sharing(len(of_repo), open_items.scope.triage.loads), []
        for pull in of_repo:
            if people := _reviewing(pull, fits[pull.ref], present):
                sharing.give(people[0].lower(), 0)  # their load has it already
                yield pull.ref, _Advice(f"{people[0]} is already reviewing it", people[0])
            else:
                fresh.append(pull)
        for pull in fresh:
            wanted = available - {x.lower() for x in (pull.author or "", *pull.snapshot.withdrawn)}
            if ranked := sharing.rank(fits[pull.ref], wanted):
                sharing.give(ranked[0], weight(pull.snapshot.labels))
                yield (
                    pull.ref,
                    _suggestion(ranked, paths[pull.ref], repo, open_items.scope.triage.loads),
                )
            elif files[pull.ref].paths:
                yield pull.ref, _Advice("No active owner of its files is known")
            else:
                yield pull.ref, _Advice("Its files are not known")


def _is_a_person(login: str) -> bool:
    return not (is_unknown_alias(login) or settings.SIGTRACK.file.activity.is_robot(login))


def _reviewing(pull: ItemAsOf, fit: Mapping[str, float], active: Collection[str]) -> list[str]:
    """Put first the reviewers whom the author answered last, then those who know the files."""
    now = pull.snapshot
    people = [login for login in now.reviewers - now.withdrawn if login.lower() in active]
    return sorted(people, key=lambda x: (x not in now.answered, -fit.get(x.lower(), 0), x))


def _suggestion(
    ranked: Sequence[str], paths: Sequence[str], repo: Repository, loads: Mapping[str, float]
) -> _Advice:
    first, reviews = ranked[0], repo.experience.reviews_by(ranked[0], paths)
    facts = (
        reviews and f"{reviews:,} review{pluralize(reviews)} here lately",
        first in owners_of(paths, repo.owners) and "in OWNERS",
        f"review load {loads.get(first, 0):g}",
    )
    other = f", or {ranked[1]}" if ranked[1:] else ""
    because = ", ".join(fact for fact in facts if fact)
    return _Advice(f"Try {first} ({because}){other}", first)
