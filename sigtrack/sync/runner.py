"""Run the steps that are due. `sigtrack up`, `sigtrack sync` and Celery all come here."""

import logging
import time
from datetime import datetime, timedelta

from django.db.models import Case, IntegerField, QuerySet, When

from sigtrack import clock
from sigtrack.store.disk import DISK_IS_FULL, is_disk_full
from sigtrack.store.models import Source
from sigtrack.sync import leases, outcomes
from sigtrack.sync.kinds import SOURCE_KINDS, lease_name
from sigtrack.sync.sources import reclaim

# A source that has waited this long goes first, or one long backfill would stop the others' polls.
_LONGEST_WAIT = timedelta(minutes=1)
_SLICE_SECONDS = 5  # short, so that other tasks get their turn and a worker can soon stop

logger = logging.getLogger(__name__)


def due(kind: str, now: datetime) -> QuerySet[Source]:
    overdue = When(due_at__lte=now - _LONGEST_WAIT, then=-1)
    turn = Case(overdue, default="priority", output_field=IntegerField())
    return Source.objects.filter(kind=kind, due_at__lte=now).order_by(turn, "due_at", "pk")


def first_in_line(now: datetime) -> list[Source]:
    """Return the most urgent due source of each lease. These can all be polled at once."""
    for kind in SOURCE_KINDS:
        reclaim(kind, now)
    return [source for kind in SOURCE_KINDS for source in _by_lease(kind, now).values()]


def poll(source_id: int) -> int | None:
    """Poll the source, and those next in line for its lease. Returns the one to go on with."""
    source = Source.objects.filter(pk=source_id).first()
    deadline = time.monotonic() + _SLICE_SECONDS
    while source and _step(source, clock.now()):
        source = _by_lease(source.kind, clock.now()).get(lease_name(source))
        if source and time.monotonic() >= deadline:
            return source.pk
    return None


def run_step(kind: str, now: datetime) -> Source | None:
    """Run one step of the most urgent due source that no other poller is at work on."""
    return next(filter(None, (_step(each, now) for each in _by_lease(kind, now).values())), None)


def _by_lease(kind: str, now: datetime) -> dict[str, Source]:
    first: dict[str, Source] = {}
    for source in due(kind, now).defer("cursor", "findings"):
        first.setdefault(lease_name(source), source)
    return first


def _step(wanted: Source, now: datetime) -> Source | None:
    """Run one step. Return None if the source is not due, or another poller has its lease."""
    with leases.acquire(lease_name(wanted)) as lease:
        source = due(wanted.kind, now).filter(pk=wanted.pk).first() if lease else None
        if lease is None or source is None:
            return None
        began = time.monotonic()
        try:
            SOURCE_KINDS[source.kind].step(source, lease, now)
        except leases.LeaseLostError:
            return None
        except Exception as error:  # a bug must cost one source, not the poller
            logger.exception("A step of %s failed", source.name)
            source.refresh_from_db()
            unexpected = f"Unexpected {type(error).__name__}; see the log."
            outcomes.stumbled(source, now, DISK_IS_FULL if is_disk_full(error) else unexpected)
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
