"""Work out whom open items wait for.

An item's own row and a KEP's checks both take it from here.
"""

from collections.abc import Collection, Iterable

from django.conf import settings

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref
from sigtrack.domain.triage.lanes import Lane
from sigtrack.domain.triage.turns import Circumstances, Turn, whose_turn
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.approvals import approvals
from sigtrack.reports.triage.urgency import lane_now, standing_move


def turns_of(items: Collection[ItemAsOf], scope: Scope) -> dict[Ref, tuple[Lane, Turn]]:
    """Return the lane and the turn of each item that is open."""
    config = settings.SIGTRACK
    lanes = [(item, lane) for item in items if (lane := lane_now(item, scope))]
    lacking = approvals([x for x, lane in lanes if lane is Lane.WAITING_ON_APPROVER], scope)
    inactive = _inactive([x for x, lane in lanes if lane is Lane.WAITING_ON_REVIEWER], scope)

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


def _inactive(pulls: Iterable[ItemAsOf], scope: Scope) -> frozenset[str]:
    # One who is in `answered` but has never reviewed it was assigned, perhaps only yesterday.
    people = {x for pull in pulls for x in pull.snapshot.answered & pull.snapshot.reviewers}
    active = scope.triage.last_active(people)
    return frozenset(login for login in people if login.lower() not in active)
