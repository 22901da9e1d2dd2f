"""Running the steps that are due. `sigtrack up`, `sigtrack sync` and Celery all come here."""

import logging
import time
from collections.abc import Callable
from datetime import datetime, timedelta

from django.db.models import Case, IntegerField, QuerySet, When

from sigtrack import clock
from sigtrack.store.models import Source
from sigtrack.sync import leases, outcomes
from sigtrack.sync.git import step as git
from sigtrack.sync.github import step as github
from sigtrack.sync.sources import reclaim

_STEPS: dict[str, Callable[[Source, leases.Lease, datetime], None]] = {
    Source.Kind.GIT: git.step,
    Source.Kind.GITHUB: github.step,
}

# A source that has waited this long goes first, or one long backfill would stop the others' polls.
_LONGEST_WAIT = timedelta(minutes=1)

logger = logging.getLogger(__name__)


def due(kind: Source.Kind, now: datetime) -> QuerySet[Source]:
    overdue = When(due_at__lte=now - _LONGEST_WAIT, then=-1)
    turn = Case(overdue, default="priority", output_field=IntegerField())
    return Source.objects.filter(kind=kind, due_at__lte=now).order_by(turn, "due_at", "pk")


def run_step(kind: Source.Kind, now: datetime) -> Source | None:
    """Run one step of the most urgent due source, and return the source.

    None means that nothing is due, or that another poller is at work.
    """
    if not due(kind, now).exists():
        return None
    with leases.acquire(kind) as lease:
        source = due(kind, now).first() if lease else None
        if lease is None or source is None:
            return None
        began = time.monotonic()
        try:
            _STEPS[kind](source, lease, now)
        except leases.LeaseLostError:
            return None
        except Exception as error:  # a bug must cost one source, not the poller
            logger.exception("A step of %s failed", source.name)
            source.refresh_from_db()
            outcomes.stumbled(source, now, f"Unexpected {type(error).__name__}; see the log.")
            with lease.commit():
                source.save()
        _log(source, now, time.monotonic() - began)
        return source


def _log(source: Source, now: datetime, seconds: float) -> None:
    facts = {
        "source": source.name,
        "state": source.state,
        "progress": source.progress,
        "error": source.last_error if source.last_error_at == now else None,
        "seconds": round(seconds, 3),
        "quota": source.quota_remaining,
    }
    logger.info("A step of %s ended", source.name, extra=facts)


def run_for(kind: Source.Kind, seconds: float) -> bool:
    """Run steps until none is due or the time is up, and say whether there may be more."""
    reclaim(kind, clock.now())
    deadline = time.monotonic() + seconds
    while run_step(kind, clock.now()):
        if time.monotonic() >= deadline:
            return True
    return False
