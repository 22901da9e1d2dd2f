"""Sum up the sync in a few words, for the header and the empty states of every page."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sigtrack.store.models import Source
from sigtrack.store.sources import SourceState, every_source
from sigtrack.store.subprojects.git import repo_of
from sigtrack.store.subprojects.sources import is_lost

State = Source.State
_NOTHING_TO_READ = (State.NO_SCOPE, State.ABSENT)

# A source this long past its due time has no poller.
_OVERDUE_AFTER = timedelta(minutes=10)


@dataclass(frozen=True)
class SourceHealth:
    """This is the health of one kind of source, or of all."""

    is_polled: bool
    is_stalled: bool
    is_complete: bool  # each source has caught up at least once
    lacks_token: bool
    progress: str | None  # set while a source is at work
    error: str | None  # set while a source is in trouble
    synced_at: datetime | None  # the oldest last success


@dataclass(frozen=True)
class SyncHealth:
    overall: SourceHealth
    git: SourceHealth
    github: SourceHealth
    testgrid: SourceHealth


def sync_health(now: datetime) -> SyncHealth:
    # A quiet subproject's git is read only hourly, and its own pages say how that fares.
    sources = [x for x in every_source() if not (repo_of(x.name) or is_lost(x))]
    return SyncHealth(
        # TestGrid is read only every half hour, and the pages that rest on it say how it fares.
        overall=_health([s for s in sources if s.kind != Source.Kind.TESTGRID], now),
        testgrid=_health([s for s in sources if s.kind == Source.Kind.TESTGRID], now),
        git=_health([s for s in sources if s.kind == Source.Kind.GIT], now),
        github=_health([s for s in sources if s.kind == Source.Kind.GITHUB], now),
    )


def _health(sources: list[SourceState], now: datetime) -> SourceHealth:
    polled = [
        source for source in sources if source.due_at and source.state not in _NOTHING_TO_READ
    ]
    due_times = [source.due_at for source in polled if source.due_at]
    is_stalled = bool(due_times) and max(due_times) + _OVERDUE_AFTER < now
    busy = [s for s in polled if s.state in (State.SYNCING, State.RATE_LIMITED) and not is_stalled]
    troubled = [source for source in polled if source.state in (State.RETRYING, State.FAILED)]
    successes = [source.last_success_at for source in polled if source.last_success_at]
    return SourceHealth(
        is_polled=bool(polled),
        is_stalled=is_stalled,
        is_complete=bool(polled) and len(successes) == len(polled),
        lacks_token=any(source.state == State.NO_TOKEN for source in sources),
        progress=f"{busy[0].name}: {activity(busy[0])}" if busy else None,
        error=f"{troubled[0].name}: {troubled[0].last_error}" if troubled else None,
        synced_at=min(successes, default=None),
    )


def activity(source: Source | SourceState) -> str:
    if source.state in (State.RATE_LIMITED, State.RETRYING) and source.due_at:
        return f"{source.last_error} Waiting until {source.due_at:%H:%M:%S} UTC."
    return source.progress or "Starting"
