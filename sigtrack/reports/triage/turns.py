"""Work out whom open items wait for.

An item's own row and a KEP's checks both take it from here.
"""

from collections.abc import Collection, Iterable, Mapping

from django.conf import settings

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Files, Ref
from sigtrack.domain.mentions import Asking
from sigtrack.domain.prow import SPEECH
from sigtrack.domain.reviews.approvals import Lacking, lacking_approval
from sigtrack.domain.reviews.suggestions import best_first
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import BEGINNING
from sigtrack.domain.triage.lanes import Lane
from sigtrack.domain.triage.turns import Circumstances, Turn, able_to_approve, whose_turn
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.facts import TriageFacts
from sigtrack.reports.triage.urgency import lane_now, standing_move
from sigtrack.store.items.by_ref import changed_files, timelines


def turns_of(items: Collection[ItemAsOf], scope: Scope) -> dict[Ref, tuple[Lane, Turn]]:
    """Return the lane and the turn of each item that is open."""
    config = settings.SIGTRACK
    lanes = [(item, lane) for item in items if (lane := lane_now(item, scope))]
    lacking = _approvals([x for x, lane in lanes if lane is Lane.WAITING_ON_APPROVER], scope)
    inactive = _inactive([x for x, lane in lanes if lane is Lane.WAITING_ON_REVIEWER], scope.triage)

    def circumstances(item: ItemAsOf) -> Circumstances:
        repo, move = item.ref.repo, standing_move(item, scope)
        is_held = scope.project.has_release_managers and repo in scope.project.code_repos
        missing, approver = lacking.get(item.ref) or (None, None)
        return Circumstances(
            labels=config.labels,
            activity=config.file.activity,
            sig=scope.sig.name,
            uses_triage_labels=item.is_pull or scope.triage.repository(repo).uses_triage_labels,
            frozen_for=scope.releases.frozen if is_held else None,
            lacking=missing,
            approver=approver,
            moved_by=move.author if move else None,
            inactive=inactive,
        )

    return {x.ref: (lane, whose_turn(x, lane, circumstances(x))) for x, lane in lanes}


def _inactive(pulls: Iterable[ItemAsOf], triage: TriageFacts) -> frozenset[str]:
    # One who is in `answered` but has never reviewed it was assigned, perhaps only yesterday.
    people = {x for pull in pulls for x in pull.snapshot.answered & pull.snapshot.reviewers}
    active = triage.last_active(people)
    return frozenset(login for login in people if login.lower() not in active)


def lacking_approvals(
    pulls: Collection[ItemAsOf], files: Mapping[Ref, Files], scope: Scope
) -> dict[Ref, Lacking]:
    said = timelines([pull.ref for pull in pulls], SPEECH, BEGINNING, scope.as_of)
    return {
        pull.ref: lacking_approval(
            pull.author,
            said.get(pull.ref, ()),
            files[pull.ref],
            scope.triage.repository(pull.ref.repo).owners,
            ALL_SIGS if pull.ref.repo in scope.selection.own_repos else scope.sig.name,
        )
        for pull in pulls
    }


def _approvals(pulls: Collection[ItemAsOf], scope: Scope) -> dict[Ref, tuple[Lacking, str | None]]:
    """Return what each lacks, with someone to ask if nobody who is on it can approve."""
    activity = settings.SIGTRACK.file.activity
    files = changed_files([pull.ref for pull in pulls])
    lacking = lacking_approvals(pulls, files, scope)
    stuck = [pull for pull in pulls if not able_to_approve(pull, lacking[pull.ref], activity)]
    active = scope.triage.last_active({x for pull in stuck for x in lacking[pull.ref].approvers})

    def approver(pull: ItemAsOf) -> str | None:
        if not (people := lacking[pull.ref].approvers):
            return None
        reviewed = {login.lower() for login in pull.snapshot.reviewers}
        asked = {ask.login for ask in pull.snapshot.asks if ask.how is not Asking.REPLY}
        if not (free := people - scope.triage.unavailable):
            return None
        present = {login for login in free if login in active} or set(free)
        if len(able := present & asked or present & reviewed or present) == 1:
            return able.pop()
        repo = scope.triage.repository(pull.ref.repo)
        fits = repo.experience.fits(files[pull.ref].paths or ["OWNERS"], repo.owners)
        return next(iter(best_first(fits, scope.triage.loads, able)), min(able))

    asked = {pull.ref: approver(pull) for pull in stuck}
    return {ref: (each, asked.get(ref)) for ref, each in lacking.items()}
