"""Poll until every source has caught up or failed."""

import time
from collections.abc import Iterator
from datetime import datetime

from django.db.models import Q

from sigtrack import clock
from sigtrack.domain.backfill import LEFT_BY_BACKFILL
from sigtrack.domain.times import BEGINNING, FOREVER
from sigtrack.store.models import Source
from sigtrack.store.sources import quota_left
from sigtrack.sync.runner import due, run_step
from sigtrack.sync.sources import make_due, reclaim, register

UNFINISHED = (Source.State.SYNCING, Source.State.RETRYING, Source.State.RATE_LIMITED)
_WAIT_SECONDS = 0.2


def catch_up(
    kind: str, *, with_reconcile: bool = False, until: datetime = FOREVER
) -> Iterator[Source]:
    """Yield the source whose turn it is before each step, to show progress with.

    No step begins after `until`, and nothing is waited for that would come later.
    """
    began = clock.now()
    register(kind, began, with_reconcile=with_reconcile)
    # Another poller's step may end just now, with what it read before we were asked.
    is_behind = Q(state=Source.State.CURRENT, last_success_at__lt=began)
    unfinished = Source.objects.filter(Q(state__in=UNFINISHED) | is_behind, kind=kind)
    while source := unfinished.order_by("due_at", "priority", "pk").first():
        if source.state == Source.State.CURRENT:
            make_due(source, clock.now(), with_reconcile=with_reconcile)
        yield due(kind, clock.now()).first() or source
        if clock.now() >= until:
            return
        if not run_step(kind, clock.now()):
            if all(_resumes_at(each) >= until for each in unfinished.all()):
                return
            time.sleep(_WAIT_SECONDS)
        if kind == Source.Kind.GIT:  # sigs.yaml, once read, can name more repositories
            reclaim(kind, clock.now())


def _resumes_at(source: Source) -> datetime:
    """A backfill that is out of quota is due sooner, but only to poll."""
    quota = quota_left(clock.now()) if source.state == Source.State.RATE_LIMITED else None
    if quota and quota.spare(LEFT_BY_BACKFILL) <= 0:
        return quota.resets_at
    return source.due_at or BEGINNING
