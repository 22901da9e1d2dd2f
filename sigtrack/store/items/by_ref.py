"""Read particular items by their references."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import fields
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from sigtrack.domain.history.replay import ItemAsOf, ItemHistory
from sigtrack.domain.items import Event, EventType, Files, ItemType, Ref
from sigtrack.domain.retro.pace import Marks
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import BEGINNING
from sigtrack.store import models
from sigtrack.store.cache import Version, cached, cached_each
from sigtrack.store.items import spans, sql, visibility

_BEFORE_ANY_EVENT = BEGINNING - timedelta(days=1)  # a commit can be dated 1970


class Headline(NamedTuple):
    ref: Ref
    is_pull: bool
    state: str
    title: str


def among(refs: Iterable[Ref]) -> Q:
    """Match the references in any table that has a repository and a number."""
    numbers = defaultdict(list)
    for repo, number in refs:
        numbers[repo].append(number)
    matching = Q(pk__in=[])
    for repo, its_numbers in numbers.items():
        matching |= Q(repo=repo, number__among=its_numbers)
    return matching


def items_as_of(refs: Collection[Ref], as_of: datetime) -> dict[Ref, ItemAsOf]:
    """Return the items that we hold and that existed."""
    if not (refs := _in_stored_repos(refs)):
        return {}
    return {item.ref: item for item in spans.to_items(_spans_at(refs, as_of), as_of)}


def headlines(refs: Collection[Ref], as_of: datetime) -> dict[Ref, Headline]:
    """Return the little that a list of search results says of each item."""
    return {
        ref: Headline(ref, kind == ItemType.PR, state, title)
        for ref, kind, state, title in sql.headlines(refs, as_of)
    }


def timelines(
    refs: Collection[Ref],
    types: Collection[EventType],
    since: datetime,
    as_of: datetime,
    muted: Collection[str] = (),
) -> dict[Ref, list[Event]]:
    """Return each item's events of those `types`, or of every type if none is given.

    With `muted`, their comments and requests for reviews are left out, and so is what an author
    says with no command.
    """
    return dict(sql.events(refs, types or list(EventType), since, as_of, muted))


def with_histories(
    items: Collection[ItemAsOf], as_of: datetime, types: Collection[EventType] = ()
) -> dict[Ref, ItemHistory]:
    if not (refs := [item.ref for item in items]):
        return {}
    past = spans.to_histories(_spans_begun(refs, as_of))
    events = timelines(refs, types, _BEFORE_ANY_EVENT, as_of)
    return {
        item.ref: ItemHistory(item, past[item.ref].spans, tuple(events.get(item.ref, ())))
        for item in items
    }


def marks(refs: Collection[Ref]) -> list[Marks]:
    """Return when each of the pull requests with a complete timeline passed each step."""
    rows = models.Pace.objects.filter(item__each_of=_items(refs).values("pk"), sig=ALL_SIGS)
    return [Marks(*row) for row in rows.values_list(*(field.name for field in fields(Marks)))]


def held(refs: Collection[Ref]) -> set[Ref]:
    return {Ref(repo, number) for repo, number in _columns(refs)}


@cached_each(Version.DATA)
def changed_files(refs: Collection[Ref]) -> dict[Ref, Files]:
    """Return the files as they are today, whatever the date."""
    return {
        Ref(repo, number): Files(tuple(paths), bool(paths) and len(paths) >= (count or 0))
        for repo, number, paths, count in _columns(refs, "files", "changed_files")
    }


def descriptions(refs: Collection[Ref]) -> dict[Ref, str]:
    """Return the descriptions as they are today, whatever the date."""
    return {Ref(repo, number): body for repo, number, body in _columns(refs, "body")}


def _spans_begun(refs: Collection[Ref], as_of: datetime) -> QuerySet[models.Span]:
    return models.Span.objects.filter(item__each_of=_items(refs).values("pk"), start__lte=as_of)


def _spans_at(refs: Collection[Ref], as_of: datetime) -> QuerySet[models.Span]:
    return _spans_begun(refs, as_of).filter(end__gt=as_of)


def _items(refs: Iterable[Ref]) -> QuerySet[models.Item]:
    return models.Item.objects.filter(among(refs))


def _columns(refs: Iterable[Ref], *names: str) -> Iterable[tuple[Any, ...]]:
    hidden = visibility.hidden()
    shown = [ref for ref in _in_stored_repos(refs) if ref.repo not in hidden]
    return _items(shown).values_list("repo", "number", *names) if shown else ()


def _in_stored_repos(refs: Iterable[Ref]) -> list[Ref]:
    """KEPs cite hundreds of pull requests, in repositories that a site may not read at all."""
    refs = list(refs)
    stored = set(filter(has_items, {ref.repo for ref in refs}))
    return [ref for ref in refs if ref.repo in stored]


@cached(Version.DATA)
def has_items(repo: str) -> bool:
    return models.Item.objects.filter(repo=repo).exists()
