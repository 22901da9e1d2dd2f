"""Keep the counts of the last backtest over all SIGs, because no page can wait for one."""

from datetime import datetime

from pydantic import TypeAdapter, ValidationError

from sigtrack.domain.keps.backtest import Checkpoint, Replay
from sigtrack.store import site
from sigtrack.store.cache import cached

_NAME = "backtest"
_REPLAYS = TypeAdapter(tuple[Replay, ...])


def save_replays(replays: tuple[Replay, ...]) -> None:
    value = _REPLAYS.dump_json(replays).decode()
    site.write_marker(_NAME, value)


def replays(checkpoint: Checkpoint, as_of: datetime) -> list[Replay]:
    """Return the stored replays of the releases that had ended by `as_of`."""
    return [each for each in _stored() if each.checkpoint is checkpoint and each.ended_at <= as_of]


@cached()
def _stored() -> tuple[Replay, ...]:
    try:
        return _REPLAYS.validate_json(site.read_marker(_NAME) or "[]")
    except ValidationError:
        return ()  # another version wrote it, and the next refresh replaces it
