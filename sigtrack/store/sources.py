"""How far polling and loading have got."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Max

from sigtrack.store.fields import instant
from sigtrack.store.models import Coverage, Source, WantedItem
from sigtrack.store.prepared import Query, prepared
from sigtrack.store.reading import once_per_reading


class Covered(NamedTuple):
    """See `models.Coverage`."""

    repo: str
    sig: str
    since: datetime | None
    through: datetime


@once_per_reading
def every_source() -> tuple[Source, ...]:
    return tuple(Source.objects.defer("cursor", "findings").order_by("priority", "pk"))


def polled_repos() -> list[str]:
    return [each.name for each in every_source() if each.kind == Source.Kind.GITHUB and each.due_at]


@once_per_reading
def covered() -> tuple[Covered, ...]:
    return tuple(
        Covered(repo, sig, since and instant(since), instant(through))
        for repo, sig, since, through in _covered()
    )


def read_through() -> dict[str, datetime]:
    """The last moment that any source has read of each repository."""
    latest = Coverage.objects.values_list("repo").annotate(Max("through")).order_by("repo")
    return dict(latest)


@prepared
def _covered() -> Query:
    return Coverage.objects.values_list(*Covered._fields)


@once_per_reading
def repos_of_items_set_aside() -> tuple[str, ...]:
    """One for each item."""
    return tuple(repo for (repo,) in _set_aside())


@prepared
def _set_aside() -> Query:
    return WantedItem.objects.filter(state=WantedItem.State.SET_ASIDE).values_list("source__name")
