"""Read how far polling and loading have got."""

from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db.models import Max

from sigtrack.domain.backfill import Quota
from sigtrack.domain.items import Ref
from sigtrack.store.cache import Version, cached, writing
from sigtrack.store.files.kinds import PARSERS_VERSION
from sigtrack.store.items import visibility
from sigtrack.store.models import Coverage, Source, WantedItem


class SourceState(NamedTuple):
    """This is a read-only copy of a `models.Source`, without its cursor and findings."""

    kind: str
    name: str
    state: str
    progress: str
    due_at: datetime | None
    last_success_at: datetime | None
    failures: int
    last_error: str
    last_error_at: datetime | None


class Covered(NamedTuple):
    """This is a read-only copy of a `models.Coverage`."""

    repo: str
    sig: str
    since: datetime | None
    through: datetime


@cached()
def every_source() -> tuple[SourceState, ...]:
    rows = Source.objects.order_by("priority", "pk").values_list(*SourceState._fields)
    return tuple(map(SourceState._make, rows))


@cached()
def read_by_other_parsers() -> frozenset[str]:
    """Return the git sources whose files have not been read again since an upgrade."""
    rows = Source.objects.filter(kind=Source.Kind.GIT).values_list("name", "cursor__parsers")
    return frozenset(name for name, parsers in rows if parsers not in (None, PARSERS_VERSION))


def quota_left(now: datetime) -> Quota | None:
    """Return the least quota that any repository has seen, since that is the latest."""
    seen = Source.objects.filter(quota_resets_at__gt=now, quota_limit__gt=0)
    least = seen.order_by("quota_remaining")[:1]
    rows = least.values_list("quota_remaining", "quota_limit", "quota_resets_at")
    return next((Quota(*row) for row in rows), None)  # type: ignore[arg-type]


def polled_repos() -> list[str]:
    return [each.name for each in every_source() if each.kind == Source.Kind.GITHUB and each.due_at]


def repos_served() -> set[str]:
    """Return the polled repositories that GitHub has answered for, and does not refuse now."""
    working = (x for x in every_source() if x.last_success_at and x.state != Source.State.FAILED)
    return {each.name for each in working}.intersection(polled_repos())


def repos_to_be_read() -> list[str]:
    """Return the repositories that are polled, or were and now lack only a token."""
    named = settings.SIGTRACK.polled_repos
    return [
        each.name
        for each in every_source()
        if each.kind == Source.Kind.GITHUB
        if each.due_at or (each.state == Source.State.NO_TOKEN and each.last_success_at)
        # sigs.yaml can name a repository that is no more, and nothing should wait for that.
        if each.state != Source.State.FAILED or each.name in named
    ]


@cached()
def covered() -> tuple[Covered, ...]:
    rows = Coverage.objects.filter(visibility.not_hidden()).values(*Covered._fields)
    return tuple(Covered(**row) for row in rows)


@writing(Version.STATUS)
def ask_for(ref: Ref) -> bool:
    """Have the next poll fetch an item.

    Return False if no poll will, or if GitHub has said that it lacks the item.
    """
    polled = Source.objects.filter(kind=Source.Kind.GITHUB, name=ref.repo).exclude(due_at=None)
    if not (source := polled.first()):
        return False
    wanted, _ = source.wanted.get_or_create(number=ref.number, defaults={"urgent": True})
    return wanted.state == WantedItem.State.PENDING


def read_through() -> dict[str, datetime]:
    """Return the last moment that any source has read of each repository."""
    latest = Coverage.objects.values_list("repo").annotate(Max("through")).order_by("repo")
    return dict(latest)


@cached()
def repos_of_items_set_aside() -> tuple[str, ...]:
    """Return the repository of each item that was set aside, once for each item."""
    rows = WantedItem.objects.filter(state=WantedItem.State.SET_ASIDE)
    return tuple(rows.values_list("source__name", flat=True))
