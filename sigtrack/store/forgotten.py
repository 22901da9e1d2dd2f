"""Record when each repository was forgotten, so that `dump` can tell a deletion from a loss."""

from datetime import datetime
from itertools import starmap

from sigtrack.domain.stored import Forgotten
from sigtrack.domain.times import format_instant, parse_instant
from sigtrack.store import site
from sigtrack.store.models import Marker

_PREFIX = "forgotten:"


def times() -> dict[str, datetime]:
    rows = Marker.objects.filter(name__startswith=_PREFIX).order_by("name")
    return {row.name.removeprefix(_PREFIX): parse_instant(row.value) for row in rows}


def every() -> list[Forgotten]:
    return list(starmap(Forgotten, times().items()))


def save(record: Forgotten) -> None:
    latest = max(record.at, times().get(record.repo, record.at))
    site.write_marker(_PREFIX + record.repo, format_instant(latest))
