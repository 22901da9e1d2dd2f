"""A SIG's items as they stood at a moment. Each query's work follows the size of its answer."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from django.db.models import QuerySet

from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import ItemType, Ref, State
from sigtrack.domain.lanes import Lane
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.store import models, visibility
from sigtrack.store.fields import instant, member, names
from sigtrack.store.prepared import Query, prepared
from sigtrack.store.presence import Selection, between, in_repos, in_sig, spans_at
from sigtrack.store.reading import once_per_reading
from sigtrack.store.spans import AS_OF_COLUMNS, items_at
from sigtrack.store.tags import split_tags


def open_items(
    selection: Selection, as_of: datetime, kind: ItemType | None = None, label: str | None = None
) -> list[ItemAsOf]:
    return items_at(_open_items(selection, kind, label, at=as_of), as_of)


@prepared
def _open_items(
    selection: Selection, kind: ItemType | None, label: str | None, *, at: datetime
) -> Query:
    spans = _open(selection, at, kind)
    labelled = spans.filter(labels__contains=member(label)) if label else spans
    return labelled.values_list(*AS_OF_COLUMNS)


def open_items_involving(login: str, as_of: datetime) -> list[ItemAsOf]:
    """At least those that the person wrote, is assigned, has reviewed or was asked to review."""
    return items_at(_involving(_everything(as_of), login.lower(), at=as_of), as_of)


@prepared
def _involving(selection: Selection, login: str, *, at: datetime) -> Query:
    spans = _open(selection, at).filter(involved__contains=member(login))
    return spans.values_list(*AS_OF_COLUMNS)


def open_pulls(selection: Selection, as_of: datetime) -> list[Ref]:
    return list(map(Ref._make, _open_pulls(selection, at=as_of)))


@prepared
def _open_pulls(selection: Selection, *, at: datetime) -> Query:
    return between(selection, at, at, ItemType.PR).values_list("repo", "number")


def open_reviews(as_of: datetime) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """Each open pull request's labels, and who is assigned to it or reviewing it."""
    for labels, author, *people in _reviews(_everything(as_of), at=as_of):
        yield names(labels), frozenset[str]().union(*map(names, people)) - {author}


@prepared
def _reviews(selection: Selection, *, at: datetime) -> Query:
    spans = _open(selection, at, ItemType.PR).exclude(assignees="", answered="", unanswered="")
    return spans.values_list("labels", "author", "assignees", "answered", "unanswered")


def open_pull_lanes(
    selection: Selection, as_of: datetime
) -> Iterator[tuple[Ref, list[str], Lane, datetime]]:
    """Each one's SIGs, lane and time of creation."""
    for repo, number, sigs, lane, created_at in _lanes(selection, at=as_of):
        yield Ref(repo, number), split_tags(sigs), Lane[lane.upper()], instant(created_at)


@prepared
def _lanes(selection: Selection, *, at: datetime) -> Query:
    spans = _open(selection, at, ItemType.PR)
    return spans.values_list("repo", "number", "sigs", "lane", "created_at")


def open_pull_counts(selection: Selection, moments: Sequence[datetime]) -> list[int]:
    """How many pull requests were open at each of the moments, which are in order."""
    rows = _intervals(selection, since=moments[0], until=moments[-1])
    starts, ends = (sorted(instant(row[column]) for row in rows) for column in (0, 1))
    return [bisect_right(starts, at) - bisect_right(ends, at) for at in moments]


@prepared
def _intervals(selection: Selection, *, since: datetime, until: datetime) -> Query:
    return between(selection, since, until, ItemType.PR).values_list("start", "end")


def opened_between(selection: Selection, since: datetime, as_of: datetime) -> list[ItemAsOf]:
    return items_at(_opened(selection, since=since, at=as_of), as_of)


@prepared
def _opened(selection: Selection, *, since: datetime, at: datetime) -> Query:
    spans = spans_at(between(selection, since, at).filter(start__gt=since), at)
    return spans.filter(in_sig(selection), created_at__gt=since).values_list(*AS_OF_COLUMNS)


def closed_between(selection: Selection, since: datetime, as_of: datetime) -> list[ItemAsOf]:
    """Those that were closed or merged after `since`, and still are."""
    found = items_at(_closed(selection, None, since=since, at=as_of), as_of)
    return [item for item in found if (item.snapshot.closed_at or since) > since]


def closed_but_active(selection: Selection, since: datetime, as_of: datetime) -> list[ItemAsOf]:
    """Pull requests that are not open, to which something happened after `since`."""
    found = items_at(_closed(selection, ItemType.PR, since=since, at=as_of), as_of)
    return [item for item in found if item.last_activity > since]


@prepared
def _closed(selection: Selection, kind: ItemType | None, *, since: datetime, at: datetime) -> Query:
    spans = spans_at(between(selection, since, at, kind).filter(end__lte=at), at)
    return spans.filter(in_sig(selection), lane=None).values_list(*AS_OF_COLUMNS)


def pull_authors(selection: Selection, since: datetime, as_of: datetime) -> dict[Ref, str | None]:
    """Of the SIG's pull requests that were open or active in that time."""
    rows = _authors(selection, since=since, at=as_of)
    return {Ref(repo, number): author for repo, number, author in rows}


@prepared
def _authors(selection: Selection, *, since: datetime, at: datetime) -> Query:
    spans = spans_at(between(selection, since, at, ItemType.PR), at)
    return spans.filter(in_sig(selection)).values_list("repo", "number", "author")


def pulls_open_at(selection: Selection, moment: datetime, until: datetime) -> dict[Ref, bool]:
    """Whether each carried the SIG's label then, of those that do at some time by `until`."""
    joining = () if selection.sig == ALL_SIGS else _joining(selection, at=moment, until=until)
    ours = dict.fromkeys(open_pulls(selection, moment), True)
    return dict.fromkeys(map(Ref._make, joining), False) | ours


@prepared
def _joining(selection: Selection, *, at: datetime, until: datetime) -> Query:
    spans = spans_at(between(selection, at, until, ItemType.PR).filter(start__gt=at), at)
    return spans.filter(state=State.OPEN).values_list("repo", "number")


def has_items(sig: str) -> bool:
    return models.Presence.objects.filter(sig=sig).exists()


def repos_with_label(sig: str, among: Collection[str]) -> set[str]:
    found = models.Presence.objects.filter(sig=sig, repo__in=among)
    return set(found.values_list("repo", flat=True).distinct())


def holds_any(selection: Selection) -> bool:
    """Of whichever SIG."""
    return models.Item.objects.filter(in_repos(selection), visibility.not_hidden()).exists()


@once_per_reading
def holds_any_between(selection: Selection, since: datetime, until: datetime) -> bool:
    """Whether an item was open or active in that time."""
    return bool(_any_between(selection, since=since, until=until))


@prepared
def _any_between(selection: Selection, *, since: datetime, until: datetime) -> Query:
    return between(selection, since, until).values_list("number")[:1]


def _everything(as_of: datetime) -> Selection:
    return Selection(ALL_SIGS, dropped_repos=visibility.dropped(as_of))


def _open(
    selection: Selection, at: datetime, kind: ItemType | None = None
) -> QuerySet[models.Span]:
    return spans_at(between(selection, at, at, kind), at)
