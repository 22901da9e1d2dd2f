"""Follow a KEP's progress through a release, as the burndown counts it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sigtrack.domain.burndown.series import Progress, ProgressChange
from sigtrack.domain.entries import StatusOverride, of_kind
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Role, State
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.links import Basis, Claim
from sigtrack.domain.keps.tracking import opt_in
from sigtrack.domain.schedule import Phase
from sigtrack.domain.times import FOREVER


class _Code(NamedTuple):
    """A pull request counts through [since, dropped_at)."""

    since: datetime
    merged_at: datetime = FOREVER
    dropped_at: datetime = FOREVER


def kep_steps(
    facts: KepFacts,
    unlisted: Iterable[tuple[Claim, ItemAsOf | None]],
    is_ours: Callable[[list[str]], bool],
) -> list[ProgressChange]:
    """Return the KEP's progress, going by the owning SIG and the code listed at each moment."""
    kep, membership = facts.attempt.kep, dict(_membership(facts))
    code = [*_code(facts), *(_while_listed(claim, item) for claim, item in unlisted)]
    moved = {x.at: x.content.status == "moved" for x in of_kind(facts.entries, StatusOverride)}
    moments = {
        *membership,
        *moved,
        *(x.at for x in kep.revisions),
        *(at for pull in code for at in pull),
    }
    steps, is_in, is_moved = [], False, False
    for at in sorted(moments - {FOREVER}):
        is_in, is_moved = membership.get(at, is_in), moved.get(at, is_moved)
        merged = [pull.merged_at <= at for pull in code if pull.since <= at < pull.dropped_at]
        inside = Progress.FINISHED if merged and all(merged) else Progress.REMAINING
        counts = is_in and not is_moved and is_ours(facts.attempt.owners(at))
        steps.append(ProgressChange(at, inside if counts else Progress.OUT))
    return steps


def _while_listed(claim: Claim, pull: ItemAsOf | None) -> _Code:
    if pull is None:
        return _Code(claim.since, dropped_at=claim.until)
    since, closed_at = max(claim.since, pull.created_at), pull.snapshot.closed_at or FOREVER
    if pull.snapshot.state is State.CLOSED:
        return _Code(since, dropped_at=min(closed_at, claim.until))
    return _Code(since, closed_at, claim.until)


def _membership(facts: KepFacts) -> Iterator[tuple[datetime, bool]]:
    attempt = facts.attempt
    if (issue := attempt.kep.issue) is None:
        return
    schedule, label = attempt.schedule, facts.labels.opt_in_for(attempt.release)
    is_in = False
    for count, span in enumerate(issue.spans, start=1):
        # Neither the end-of-cycle wipe nor a label tidied away in the freeze is a removal.
        if span.start >= (schedule.release_day_starts or FOREVER):
            return
        is_tidying = is_in and schedule.has_passed(Phase.CODE_FREEZE, span.start)
        now = span.snapshot
        is_in = now.milestone == attempt.release.milestone and (label in now.labels or is_tidying)
        if is_in and facts.labels.not_tracked in now.labels:
            # It may be tracked again later, so only the timeline up to here can tell.
            so_far = opt_in(replace(issue, spans=issue.spans[:count]), schedule, facts.labels)
            is_in = not (so_far and so_far.removed_at)
        yield span.start, is_in


def _code(facts: KepFacts) -> Iterator[_Code]:
    for link in facts.links:
        if link.role is not Role.CODE or not link.implements:
            continue
        claimed = min(claim.since for claim in link.claims if claim.basis is not Basis.BODY)
        if link.item is None:
            # One that we do not hold may be open, unless the release notes say that it merged.
            if link.state is None:
                yield _Code(claimed)
            continue
        since = max(link.item.created_at, claimed)
        closed_at = link.item.snapshot.closed_at or FOREVER
        if link.state is State.CLOSED:
            yield _Code(since, dropped_at=closed_at)
        elif link.merged_too_late(facts.attempt.schedule):
            yield _Code(since)
        else:
            yield _Code(since, merged_at=closed_at)
