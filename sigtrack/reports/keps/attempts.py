"""Gather KEPs' attempts at releases, for the reports that list them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from django.conf import settings

from sigtrack.domain.entries import Entry, ExceptionEntry
from sigtrack.domain.keps.attempts import Attempt, attempt, without_namesakes
from sigtrack.domain.keps.exception_requests import ExceptionRequest, Verdict
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.on_record import OnRecord, on_record
from sigtrack.domain.keps.outcomes import Outcome, judge
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.scope import Scope
from sigtrack.reports.subprojects.keps import own_attempts
from sigtrack.store import entries
from sigtrack.store.files import releases
from sigtrack.store.keps import keps, projects, tracking
from sigtrack.store.subprojects import keps as own_keps

_ON_THE_BOARD_FROM = Release(1, 36)


@dataclass(frozen=True)
class ReleaseWork:
    attempts: list[Attempt]  # those that may involve the scope's SIG, or have an exception
    exceptions: list[ExceptionRequest]
    exceptions_recorded: bool  # the release team has a record of the exceptions


def release_work(scope: Scope, only: Collection[int] | None = None) -> ReleaseWork:
    schedule = scope.schedule
    if schedule is None:
        return ReleaseWork([], [], exceptions_recorded=False)
    release, as_of = schedule.release, scope.as_of
    if scope.subproject:
        own = own_attempts(own_keps.keps(scope.project, as_of, only), scope, [release])
        return ReleaseWork(own, [], exceptions_recorded=False)
    recorded = _recorded(scope, [release]).get(release)
    entered = entries.in_force(as_of, ExceptionEntry, release=release)
    exceptions = _with_entered(recorded or [], entered)
    asked = {request.kep for request in exceptions if request.kep}
    if only is None:
        only = asked | keps.numbers_naming(
            [release], scope.sig.name, as_of, scope.releases.public_record
        )
    found = _attempts_at(release, _on_record(keps.keps(only, as_of), scope), exceptions, scope)
    return ReleaseWork(found, exceptions, recorded is not None)


def is_ours(attempt: Attempt, scope: Scope) -> bool:
    """Tell whether the scope's SIG owns the KEP. Whoever follows a subproject has all of its."""
    return bool(scope.subproject) or scope.covers(attempt.owners(scope.as_of))


def numbers_in(wanted: Collection[Release], scope: Scope) -> set[int]:
    """Return the KEPs that may be in one of the releases, and may involve the scope's SIG."""
    recorded = _recorded(scope, wanted)
    entered = (x.content for x in entries.in_force(scope.as_of, ExceptionEntry))
    asked = {request.kep for requests in recorded.values() for request in requests if request.kep}
    asked |= {each.kep for each in entered if each.release in wanted}
    if scope.sig.name != ALL_SIGS:
        asked = tracking.as_folders(asked) & keps.numbers_of(scope.sig.name)
    return asked | keps.numbers_naming(
        wanted, scope.sig.name, scope.as_of, scope.releases.public_record
    )


def attempts_of(
    found: Collection[Kep], scope: Scope, only: Collection[Release] | None = None
) -> list[Attempt]:
    """Return the KEPs' attempts at some releases, or else at every one, oldest first."""
    if scope.subproject:
        return own_attempts(found, scope, only)
    recorded, entered = _recorded(scope, only), entries.in_force(scope.as_of, ExceptionEntry)
    requests = {
        release: _with_entered(
            recorded.get(release, []), (x for x in entered if x.content.release == release)
        )
        for release in {*recorded, *(entry.content.release for entry in entered)}
    }
    asked_in = defaultdict(set)
    for release, made in requests.items():
        for request in made:
            asked_in[request.kep].add(release)
    trying = defaultdict(list)
    for kep, record in _on_record(found, scope):
        for release in _releases_named(kep, record).union(*(asked_in[n] for n in kep.numbers)):
            trying[release].append((kep, record))
    return [
        each
        for release in sorted(trying.keys() if only is None else trying.keys() & only)
        for each in _attempts_at(release, trying[release], requests.get(release, []), scope)
    ]


def _on_record(found: Iterable[Kep], scope: Scope) -> list[tuple[Kep, OnRecord]]:
    public = scope.releases.public_record
    return [(kep, on_record(kep, public)) for kep in found]


def _recorded(
    scope: Scope, wanted: Collection[Release] | None
) -> dict[Release, list[ExceptionRequest]]:
    """Return the exceptions that the release team recorded, in its file or else on its board."""
    recorded = releases.exceptions(scope.as_of, wanted)
    for release in projects.release_boards() if wanted is None else wanted:
        if (
            on_board := projects.exceptions(scope.releases.schedule_of(release), scope.as_of)
        ) is not None:
            filed = {(each.kep, each.freeze) for each in recorded.get(release, ()) if each.kep}
            others = [each for each in on_board if (each.kep, each.freeze) not in filed]
            if others or release >= _ON_THE_BOARD_FROM:
                recorded[release] = [*recorded.get(release, ()), *others]
    return recorded


def _attempts_at(
    release: Release,
    found: Iterable[tuple[Kep, OnRecord]],
    requests: list[ExceptionRequest],
    scope: Scope,
) -> list[Attempt]:
    """Give each attempt its own SIG's soft freeze, whoever looks at it."""
    labels, known = settings.SIGTRACK.labels, scope.releases
    at = min(scope.as_of, known.days.get(release, scope.as_of))
    shared = None if known.soft_freezes else known.schedule_of(release)
    attempts = [
        made
        for kep, record in found
        for schedule in [shared or known.schedule_of(release, kep.owners_at(at) or [ALL_SIGS])]
        if (made := attempt(kep, record, schedule, requests, labels))
    ]
    return without_namesakes(
        [x for each in attempts if (x := each.after_stable(_shipped_stable(each, scope)))]
    )


def _shipped_stable(later: Attempt, scope: Scope) -> Release | None:
    """Return the earlier release that kep.yaml gives for stable, if it shipped so then.

    The public record may lack one that its issue, its authors or an editor vouch for.
    """
    written = later.kep.metadata.milestones.get(Stage.STABLE) if later.kep.metadata else None
    if not written or written >= later.release or later.stable_since:
        return None
    tried = attempts_of([later.kep], scope, [written])
    found = outcome_facts([each for each in tried if each.stage is Stage.STABLE], scope)
    return written if any(judge(each).outcome is Outcome.SHIPPED for each in found) else None


def _releases_named(kep: Kep, record: OnRecord) -> set[Release]:
    drafted = kep.draft.content.releases_named if kep.draft else []
    milestones = map(Release.match_kubernetes, kep.issue.milestones) if kep.issue else ()
    named = {*kep.releases_named, *drafted, *filter(None, milestones)}
    return {*named, *record.reached.values(), *record.announced}


def _with_entered(
    recorded: list[ExceptionRequest], entered: Iterable[Entry[ExceptionEntry]]
) -> list[ExceptionRequest]:
    """An entry updates the last request for the same KEP and freeze, if there is one."""
    requests = list(recorded)
    for entry in entered:
        said, day = entry.content, entry.at.date()
        alike = [r for r in requests if (r.kep, r.freeze) == (said.kep, said.freeze)]
        request = ExceptionRequest(
            name=f"KEP {said.kep}",
            kep=said.kep,
            freeze=said.freeze,
            status=said.status,
            requested_on=entry.added_at.date(),
            reviewed_on=None,
            thread=None,
            pull_requests=(),
        )
        if alike:
            requests.remove(request := alike[-1])
        # Approving a request grants the day that it asked for, unless an edit took that out.
        keeps_day = not request.entered_by or (
            request.status is Verdict.PENDING is not said.status and not entry.is_edited
        )
        decided = None if said.status is Verdict.PENDING else request.reviewed_on or day
        requests.append(
            replace(
                request,
                status=said.status,
                reviewed_on=decided,
                requested_on=said.requested_on or request.requested_on,
                thread=said.url or request.thread,
                until=said.until or (request.until if keeps_day else None),
                entered_by=entry.author,
            )
        )
    return requests
