"""Reports leave out the repositories that are private, and those that are no longer polled.

Every report reads items through the derived tables, so a hidden repository has no rows there. Its
raw facts stay, and it comes back whole once it may be shown.
"""

from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db.models import Q

from sigtrack.domain.stored import RepoStatus
from sigtrack.domain.times import FOREVER
from sigtrack.store import models
from sigtrack.store.cache import Version, cached, writing


def hidden() -> set[str]:
    return {row.repo for row in _rows() if row.hidden}


def dropped(as_of: datetime) -> tuple[str, ...]:
    return tuple(row.repo for row in _rows() if row.dropped_at and row.dropped_at <= as_of)


def not_hidden() -> Q:
    """Filter out the hidden repositories, for the few queries that read a raw table."""
    return ~Q(repo__in=hidden())


def misplaced() -> list[str]:
    """Return the repositories that these settings would hide and that are shown, or the reverse."""
    is_open = not settings.SIGTRACK.private
    return [row.repo for row in _rows() if row.hidden != (row.private and is_open)]


def statuses() -> list[RepoStatus]:
    return [RepoStatus(row.repo, row.private, row.dropped_at) for row in _rows()]


def found() -> set[str]:
    return {row.repo for row in _rows()}


@writing(Version.DATA)
def set_found(repo: str) -> None:
    """Record that GitHub has had the repository, which one from an archive may never have been."""
    models.RepoStatus.objects.get_or_create(repo=repo)


def set_dropped(repo: str, at: datetime | None) -> None:
    if at or repo in dropped(FOREVER):
        with writing(Version.DATA):
            models.RepoStatus.objects.update_or_create(repo=repo, defaults={"dropped_at": at})


class _Row(NamedTuple):
    repo: str
    private: bool
    hidden: bool
    dropped_at: datetime | None


@cached(Version.DATA)
def _rows() -> tuple[_Row, ...]:
    rows = models.RepoStatus.objects.order_by("repo").values_list(*_Row._fields)
    return tuple(map(_Row._make, rows))
