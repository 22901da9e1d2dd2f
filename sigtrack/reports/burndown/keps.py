"""Follow each KEP's progress through a release, judging every day by what was known on it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, timedelta

from sigtrack.domain.burndown.keps import kep_steps
from sigtrack.domain.burndown.series import ProgressChange, spliced
from sigtrack.domain.entries import LinkCorrection, StatusOverride
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Role
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.kep import folder_sig
from sigtrack.domain.keps.links import Basis, Claim
from sigtrack.domain.sigs import ALL_SIGS, sigs_of
from sigtrack.domain.times import BEGINNING, FOREVER, end_of_day
from sigtrack.reports.coverage import is_read_through
from sigtrack.reports.keps.attempts import release_work
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.scope import Scope
from sigtrack.store import entries
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.files.versions import file_index, proposed_index
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.keps import keps, tracking
from sigtrack.store.keps.links import withdrawn_claims

_DAY = timedelta(days=1)


def are_tracking_issues_read(scope: Scope) -> bool:
    """Tell whether finding no KEP means that there was none, as on a cycle's first days."""
    if scope.release is None or scope.project.is_subproject:
        return False
    sig, repo = scope.sig.name, scope.project.roles.enhancements
    held = tracking.as_folders(tracking.ever_in_milestone([scope.release.milestone], FOREVER))
    ours = held if sig == ALL_SIGS else held & keps.numbers_of(sig)
    return bool(ours) or is_read_through(repo, sig, scope.as_of)


def opted_in(scope: Scope, only: Collection[int] | None = None) -> list[KepFacts]:
    if scope.subproject:  # it has no opt-in
        return []
    attempts = [each for each in release_work(scope, only).attempts if each.opt_in]
    return outcome_facts(attempts, scope) if attempts else []


def kep_history(
    found: Sequence[KepFacts], scope: Scope, first_day: date
) -> dict[int, list[ProgressChange]]:
    """Return each KEP's steps. Its days before a piece of news are read again without it."""
    history, due = _steps(found, scope), defaultdict(set)
    for facts in found:
        for day in {*_news_of_owner(facts, scope), *_news_of_code(facts)}:
            if first_day <= day <= scope.as_of.date():
                due[end_of_day(day - _DAY)].add(facts.attempt.kep.number)
    for eve in sorted(due, reverse=True):
        then = scope.but(as_of=eve, release=scope.release)
        earlier = _steps(opted_in(then, due[eve]), then)
        for number in due[eve]:
            history[number] = spliced(earlier.get(number, []), history[number], eve)
    return history


def _steps(found: Sequence[KepFacts], scope: Scope) -> dict[int, list[ProgressChange]]:
    ended = withdrawn_claims({n for each in found for n in each.attempt.kep.numbers}, scope.as_of)
    pulls = items_as_of({claim.ref for claim in ended}, scope.as_of)
    code = [x for x in ended if scope.project.roles.role_of(x.ref.repo) is Role.CODE]

    def unlisted(attempt: Attempt) -> Iterator[tuple[Claim, ItemAsOf | None]]:
        for x in code:
            is_for_it = x.release == attempt.release if x.release else x.stage is attempt.stage
            if x.kep == attempt.kep.number and is_for_it:
                yield x, pulls.get(x.ref)

    return {x.attempt.kep.number: kep_steps(x, unlisted(x.attempt), scope.covers) for x in found}


def _news_of_owner(facts: KepFacts, scope: Scope) -> set[date]:
    """Until kep.yaml merges, a draft or the issue names the owner, and they can disagree."""
    kep = facts.attempt.kep
    merged_at = kep.revisions[0].at if kep.revisions else FOREVER
    proposed = proposed_index(FileKind.KEP).of_keps([kep.number])
    drafts = [x.revision for x in proposed if x.json and x.start < merged_at]
    spans = [x for x in (kep.issue.spans if kep.issue else ()) if x.start < merged_at]
    named = [
        *(
            [x.content.owning_sig or folder_sig(x.path) or ""]
            for x in (*drafts, *kep.revisions[:1])
        ),
        *(sorted(sigs_of(x.snapshot.labels)) for x in spans if x.snapshot.milestone),
    ]
    if len(set(map(scope.covers, named))) < 2:
        return set()
    pulls = [link.item for link in facts.links if link.item and link.role is Role.KEP]
    closed = filter(None, (pull.snapshot.closed_at for pull in pulls))
    return {at.date() for at in (merged_at, *(x.at for x in drafts), *closed)}


def _news_of_code(facts: KepFacts) -> Iterator[date]:
    """Release notes, exceptions and entries change what counts without dating the change."""
    attempt = facts.attempt
    for history in entries.histories(LinkCorrection, StatusOverride, kep=attempt.kep.number):
        yield from (change.at.date() for change in history.changes)
    asked = [x.requested_on for x in attempt.exceptions if x.requested_on]
    notes = file_index(FileKind.RELEASE_NOTES).about([attempt.release])
    days = {
        Basis.EXCEPTION: [*asked, *(day + _DAY for day in asked)],
        Basis.RELEASE_NOTE: [version.start.date() for version in notes],
    }
    for link in (x for x in facts.links if x.role is Role.CODE):
        dated = [x.since for x in link.claims if x.since > BEGINNING and x.basis is not Basis.BODY]
        known_from: datetime = min(dated, default=FOREVER) if link.item else FOREVER
        for basis in filter(link.rests_on, days):
            yield from (day for day in days[basis] if day <= known_from.date())
