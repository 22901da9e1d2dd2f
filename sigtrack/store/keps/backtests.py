"""Keep the counts of the last backtest over all SIGs, because no page can wait for one."""

from datetime import datetime

from pydantic import TypeAdapter, ValidationError

from sigtrack.domain.keps.backtest import Checkpoint, Replay
from sigtrack.store import site

_NAME = "backtest"
_REPLAYS = TypeAdapter(tuple[Replay, ...])


def save_replays(replays: tuple[Replay, ...]) -> None:
    value = _REPLAYS.dump_json(replays).decode()
    site.write_marker(_NAME, value)


def replays(checkpoint: Checkpoint, as_of: datetime) -> list[Replay]:
    """Return the stored replays of the releases that had ended by `as_of`."""
    stored = site.read_marker(_NAME)
    try:
        found = _REPLAYS.validate_json(stored or "[]")
    except ValidationError:
        return []  # another version wrote it, and the next refresh replaces it
    return [each for each in found if each.checkpoint is checkpoint and each.ended_at <= as_of]
