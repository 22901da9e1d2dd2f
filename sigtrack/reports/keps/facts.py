"""Join attempts with their pull requests, files and entries, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache

from django.conf import settings

from sigtrack.domain.entries import AboutKep, Content, Entry, LinkCorrection, of_kind
from sigtrack.domain.items import Ref, Role
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.attempts import attempt as attempt_at
from sigtrack.domain.keps.checklist.readiness import due_at
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.links import Basis, Claim, KepPull, Window, is_for, link
from sigtrack.domain.keps.on_record import OnRecord
from sigtrack.domain.keps.public_record import PublicRecord
from sigtrack.domain.keps.release_notes import ReleaseNotes
from sigtrack.domain.keps.tracking_body import Remark
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import BEGINNING, FOREVER
from sigtrack.reports.coverage import repos_read
from sigtrack.reports.reviews.api_review import api_reviews
from sigtrack.reports.scope import Scope
from sigtrack.reports.subprojects.keps import own_facts
from sigtrack.reports.triage.turns import turns_of
from sigtrack.store import entries
from sigtrack.store.files import releases
from sigtrack.store.files.feature_gates import code_gates
from sigtrack.store.items import visibility
from sigtrack.store.items.by_ref import changed_files, held, items_as_of
from sigtrack.store.keps import documents, keps, links, projects, tracking

_ROLES = list(Role)


def gather_facts(
    attempts: Sequence[Attempt], scope: Scope, *, looking_back: bool = False
) -> list[KepFacts]:
    """Return all that the attempts' checklists need.

    The status of a finished release's KEP rests on no checklist, so only a report that shows
    those asks for `looking_back`.
    """
    if scope.subproject:
        return own_facts(attempts, scope)
    found = _present_facts(attempts, scope)
    wanted: dict[datetime, list[tuple[int, Phase]]] = defaultdict(list)
    for index, facts in enumerate(found):
        is_rewritten = looking_back if facts.is_over else _has_moved_on(facts.attempt)
        for freeze in (Phase.PRR_FREEZE, Phase.ENHANCEMENTS_FREEZE) if is_rewritten else ():
            if (due := due_at(facts, freeze)) and due < scope.as_of:
                wanted[due].append((index, freeze))
    for due, places in wanted.items():
        past = _facts_then([attempts[index] for index, _ in places], scope.but(as_of=due))
        for (index, freeze), then in zip(places, past, strict=True):
            found[index] = replace(
                found[index], at_freezes={**found[index].at_freezes, freeze: then}
            )
    return found


def _has_moved_on(attempt: Attempt) -> bool:
    file = attempt.kep.metadata
    return bool(file and file.latest_milestone and file.latest_milestone > attempt.release)


def _facts_then(attempts: Sequence[Attempt], then: Scope) -> list[KepFacts]:
    """Return the facts of an earlier moment, when a KEP may not have been written yet."""
    by_number = defaultdict(list)
    for kep in keps.keps({each.kep.number for each in attempts}, then.as_of):
        by_number[kep.number].append(kep)

    def as_it_was(later: Attempt) -> Attempt:
        found = by_number[later.kep.number] or [Kep(later.kep.id)]
        kep = next((each for each in found if each.folder == later.kep.folder), found[0])
        labels, on_record = settings.SIGTRACK.labels, OnRecord(kep, PublicRecord())
        unplanned = Attempt(kep, later.schedule, later.stage, None, None, None, (), on_record)
        return attempt_at(kep, on_record, later.schedule, (), labels) or unplanned

    return _present_facts(list(map(as_it_was, attempts)), then)


def _present_facts(attempts: Sequence[Attempt], scope: Scope) -> list[KepFacts]:
    if not attempts:
        return []
    found, as_of = outcome_facts(attempts, scope, with_edits=True), scope.as_of
    held_links = [link for each in found for link in each.links if link.item]
    files = changed_files({link.ref for link in held_links})
    code = {link.ref: link.item for link in held_links if link.item and link.role is Role.CODE}
    reviews = api_reviews([pull for pull in code.values() if pull.is_open], files, as_of)
    turns = turns_of({x.ref: x.item for x in held_links if x.item}.values(), scope)
    no_docs = tracking.without_docs(as_of)
    boards, has_files, gates = cache(projects.board), documents.has_been_read(), code_gates(as_of)
    of_releases = {
        release: boards(name, as_of)
        for release, name in projects.release_boards().items()
        if any(x.release == release for x in attempts)
    }
    return [
        replace(
            each,
            merged=documents.merged(each.attempt.kep, each.attempt.last_at(as_of))
            if has_files
            else None,
            release_board=of_releases.get(each.attempt.release),
            sig_board=boards(*_sig_board(each.attempt, as_of)),
            code_gates=gates,
            needs_no_docs=_needs_no_docs(each.attempt, no_docs),
            files={x.ref: files[x.ref] for x in each.links if x.ref in files},
            api_reviews={x.ref: reviews[x.ref] for x in each.links if x.ref in reviews},
            turns={x.ref: turns[x.ref] for x in each.links if x.ref in turns},
        )
        for each in found
    ]


def outcome_facts(
    attempts: Sequence[Attempt], scope: Scope, *, with_edits: bool = False
) -> list[KepFacts]:
    """Return enough to judge whether each attempt shipped, but not for its checklists.

    No outcome rests on the pull requests that git shows to have edited a KEP, and they are many.
    """
    if scope.subproject:
        return own_facts(attempts, scope)
    config, as_of = settings.SIGTRACK, scope.as_of
    by_number = {n: each.kep.number for each in attempts for n in each.kep.numbers}
    entered: dict[int, list[Entry[Content]]] = defaultdict(list)
    for entry in entries.about_keps(by_number, as_of):
        entered[by_number[entry.content.kep]].append(entry)
    notes = releases.all_release_notes(as_of, {each.release for each in attempts})
    linked = _links(attempts, entered, notes, scope, with_edits=with_edits)
    polled = frozenset(
        scope.project.roles.role_of(x) for x in repos_read() if x in scope.project.repos
    )
    return [
        KepFacts(
            attempt=attempt,
            as_of=as_of,
            labels=config.labels,
            merged=None,
            notes=notes.get(attempt.release),
            links=its_links,
            polled=polled,
            entries=tuple(
                entry
                for entry in entered[attempt.kep.number]
                if isinstance(entry.content, AboutKep) and entry.content.release == attempt.release
            ),
        )
        for attempt, its_links in zip(attempts, linked, strict=True)
    ]


def _sig_board(attempt: Attempt, as_of: datetime) -> tuple[str | None, datetime]:
    """A SIG keeps one board through all releases, so a past release goes by its last day."""
    named = (settings.SIGTRACK.of_sig(sig).board for sig in attempt.owners(as_of))
    return next(named, None), attempt.last_at(as_of)


def _needs_no_docs(attempt: Attempt, said: dict[int, list[Remark]]) -> bool:
    return any(
        remark.release == attempt.release if remark.release else remark.stage is attempt.stage
        for number in attempt.kep.numbers
        for remark in said.get(number, ())
    )


def _links(
    attempts: Sequence[Attempt],
    entered: dict[int, list[Entry[Content]]],
    notes: dict[Release, ReleaseNotes],
    scope: Scope,
    *,
    with_edits: bool,
) -> list[tuple[KepPull, ...]]:
    claims = links.claims_about_keps(
        {n for each in attempts for n in each.kep.numbers}, scope.as_of
    )
    for attempt in attempts:
        claims += _edits(attempt) if with_edits else ()
        claims += _code_on_record(attempt, notes.get(attempt.release))
    by_kep: dict[int, dict[Ref, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for claim in dict.fromkeys(claims):
        by_kep[claim.kep][claim.ref].append(claim)
    corrections = {
        entry.content.question: entry
        for of_kep in entered.values()
        for entry in of_kind(of_kep, LinkCorrection)
    }.values()
    for entry in corrections:
        if entry.content.linked:
            by_kep[entry.content.kep][entry.content.ref].append(_claim_by_hand(entry))
    unlinked = {(x.kep, x.release, x.ref) for e in corrections if not (x := e.content).linked}

    refs = {ref for of_kep in by_kep.values() for ref in of_kep}
    items = items_as_of(refs, scope.as_of)
    # A description is today's, so it can list pull requests that did not exist yet.
    unborn = held(refs - items.keys())
    # What has become of one that was open when polling stopped is unknown.
    dropped = visibility.dropped(scope.as_of)
    items = {ref: x for ref, x in items.items() if not (x.is_open and ref.repo in dropped)}
    roles = scope.project.roles
    joined = {
        number: [
            found
            for ref in sorted(of_kep.keys() - unborn)
            if (found := link(of_kep[ref], items.get(ref), roles))
        ]
        for number, of_kep in by_kep.items()
    }
    windows = {release: _window(release, scope) for release in {a.release for a in attempts}}

    def of_attempt(attempt: Attempt) -> Iterator[KepPull]:
        number, release = attempt.kep.number, attempt.release
        for each in joined.get(number, ()):
            is_unlinked = (number, release, each.ref) in unlinked
            if not is_unlinked and is_for(each, windows[release], attempt.stage):
                yield each

    return [tuple(sorted(of_attempt(a), key=lambda x: _ROLES.index(x.role))) for a in attempts]


def _edits(attempt: Attempt) -> Iterator[Claim]:
    number, release = attempt.kep.number, attempt.release
    for revision in attempt.kep.revisions:
        if revision.pull_request:
            ref = Ref(revision.repo, revision.pull_request)
            is_its_plan = revision is attempt.proposal
            placed = release if is_its_plan else None
            yield Claim(number, ref, Basis.FILES, revision.at, release=placed, url=revision.url)


def _code_on_record(attempt: Attempt, notes: ReleaseNotes | None) -> Iterator[Claim]:
    number, release = attempt.kep.number, attempt.release
    for note in notes.about(attempt.kep.numbers, (), ()) if notes else ():
        yield Claim(number, note.pull_request, Basis.RELEASE_NOTE, BEGINNING, release=release)
    for request in attempt.exceptions:
        for ref in request.pull_requests:
            yield Claim(number, ref, Basis.EXCEPTION, BEGINNING, None, release, request.thread)


def _claim_by_hand(entry: Entry[LinkCorrection]) -> Claim:
    said = entry.content
    return Claim(said.kep, said.ref, Basis.BY_HAND, entry.at, None, said.release, by=entry.author)


def _window(release: Release, scope: Scope) -> Window:
    schedule = scope.releases.schedule_of(release)
    previous = scope.releases.schedule_of(release + -1).at(Phase.RELEASE)
    if not schedule.deadlines and any(release < known for known in scope.releases.published):
        return Window(release, BEGINNING, BEGINNING)  # too old for its dates to be known
    after = previous or schedule.starts or (scope.as_of if scope.releases.published else BEGINNING)
    return Window(release, after, schedule.at(Phase.RELEASE) or FOREVER)
