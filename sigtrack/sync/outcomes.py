"""Record on a source's row how its step ended. The step saves the row with its data."""

from datetime import datetime, timedelta

from sigtrack.store.models import Source

# After this many failures in a row a source counts as failed. It is still tried again.
PATIENCE = 5
_LONGEST_BACKOFF = timedelta(minutes=5)


def advanced(source: Source, now: datetime, progress: str) -> None:
    """Record progress, and make the source due again at once."""
    source.state, source.progress, source.due_at = Source.State.SYNCING, progress, now
    source.failures = 0


def caught_up(source: Source, now: datetime, next_poll: datetime, progress: str = "") -> None:
    source.state, source.progress, source.due_at = Source.State.CURRENT, progress, next_poll
    source.failures = 0
    source.last_success_at = now


def note_error(source: Source, now: datetime, error: Exception | str) -> None:
    source.last_error, source.last_error_at = str(error), now


def stumbled(source: Source, now: datetime, error: Exception | str) -> None:
    """Record a temporary failure, and schedule a retry."""
    note_error(source, now, error)
    backoff = timedelta(seconds=2 ** min(source.failures, 10))
    source.failures += 1
    source.state = Source.State.RETRYING if source.failures < PATIENCE else Source.State.FAILED
    source.due_at = now + min(backoff, _LONGEST_BACKOFF)


def failed(source: Source, now: datetime, error: Exception | str, retry_in: timedelta) -> None:
    """Record a lasting failure, and schedule a later retry."""
    note_error(source, now, error)
    source.failures += 1
    source.state, source.due_at = Source.State.FAILED, now + retry_in
