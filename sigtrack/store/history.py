"""Items as they stood at a moment. Each query's work follows the size of its answer."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from django.db.models import Q, QuerySet

from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import Files, ItemType, Ref, State
from sigtrack.domain.lanes import Lane
from sigtrack.domain.pace import Marks
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.store import models
from sigtrack.store.bulk import fetch
from sigtrack.store.fields import instant, member, names
from sigtrack.store.periods import ONGOING, periods_between
from sigtrack.store.spans import in_force, items_at
from sigtrack.store.tags import split_tags, tag


@dataclass(frozen=True)
class Selection:
    """A SIG's items, in one repository or in all but some."""

    sig: str
    repo: str | None = None
    excluded_repos: tuple[str, ...] = ()

    def includes(self, repo: str) -> bool:
        return repo == self.repo if self.repo else repo not in self.excluded_repos


EVERYTHING = Selection(ALL_SIGS)


def open_items(
    selection: Selection, as_of: datetime, kind: ItemType | None = None, label: str | None = None
) -> list[ItemAsOf]:
    spans = _present(selection, as_of, as_of, kind).filter(_in_sig(selection), state=State.OPEN)
    if label:
        spans = spans.filter(labels__contains=member(label))
    return _in_order(items_at(spans, as_of))


def open_items_involving(login: str, as_of: datetime) -> list[ItemAsOf]:
    """At least those that the person wrote, is assigned, has reviewed or was asked to review."""
    spans = _present(EVERYTHING, as_of, as_of).filter(involved__contains=member(login.lower()))
    return items_at(spans.filter(state=State.OPEN), as_of)


def open_numbers(repo: str, as_of: datetime) -> set[int]:
    return set(_open_pulls(Selection(ALL_SIGS, repo), as_of).values_list("item__number", flat=True))


def open_assignments(as_of: datetime) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """The labels and the assignees, its author aside, of every open pull request that has any."""
    rows = _open_pulls(EVERYTHING, as_of).exclude(assignees="")
    for labels, assignees, author in fetch(rows, "labels", "assignees", "item__author"):
        yield names(labels), names(assignees) - {author}


def open_pull_lanes(
    selection: Selection, as_of: datetime
) -> Iterator[tuple[Ref, list[str], Lane, datetime]]:
    """Each one's SIGs, lane and time of creation."""
    columns = ("item__repo", "item__number", "sigs", "lane", "item__created_at")
    for repo, number, sigs, lane, created_at in fetch(_open_pulls(selection, as_of), *columns):
        yield Ref(repo, number), split_tags(sigs), Lane[lane.upper()], instant(created_at)


def open_pull_counts(selection: Selection, moments: Sequence[datetime]) -> list[int]:
    """How many pull requests were open at each of the moments, which are in order."""
    spans = _present(selection, moments[0], moments[-1], ItemType.PR).filter(
        _in_sig(selection), state=State.OPEN, end__gt=moments[0], start__lte=moments[-1]
    )
    rows = fetch(spans, "start", "end")
    starts, ends = (sorted(instant(row[column]) for row in rows) for column in (0, 1))
    return [bisect_right(starts, at) - bisect_right(ends, at) for at in moments]


def opened_between(selection: Selection, since: datetime, as_of: datetime) -> list[ItemAsOf]:
    spans = _present(selection, since, as_of).filter(_in_sig(selection), item__created_at__gt=since)
    return _in_order(items_at(spans, as_of))


def closed_between(selection: Selection, since: datetime, as_of: datetime) -> list[ItemAsOf]:
    """Those that were closed or merged after `since`, and still are."""
    spans = _present(selection, since, as_of).filter(_in_sig(selection), closed_at__gt=since)
    return _in_order(items_at(spans, as_of))


def closed_but_active(selection: Selection, since: datetime, as_of: datetime) -> list[ItemAsOf]:
    """Pull requests that are not open, to which something happened after `since`."""
    spans = _present(selection, since, as_of, ItemType.PR).filter(_in_sig(selection), lane=None)
    return _in_order(item for item in items_at(spans, as_of) if item.last_activity > since)


def pull_authors(selection: Selection, since: datetime, as_of: datetime) -> dict[Ref, str | None]:
    """Of at least the pull requests that were open or active in that time."""
    spans = in_force(_present(selection, since, as_of, ItemType.PR), as_of)
    rows = spans.filter(_in_sig(selection)).values_list(
        "item__repo", "item__number", "item__author"
    )
    return {Ref(repo, number): author for repo, number, author in rows}


def pulls_open_at(selection: Selection, moment: datetime, until: datetime) -> dict[Ref, bool]:
    """Whether each carried the SIG's label then: at least those that do at some time by `until`."""
    rows = in_force(_present(selection, moment, until, ItemType.PR), moment).filter(
        state=State.OPEN
    )
    return {
        Ref(repo, number): selection.sig == ALL_SIGS or tag(selection.sig) in sigs
        for repo, number, sigs in rows.values_list("item__repo", "item__number", "sigs")
    }


def milestones(as_of: datetime) -> list[str]:
    spans = models.Span.objects.filter(milestone__isnull=False, start__lte=as_of)
    return [title for title in spans.values_list("milestone", flat=True).distinct() if title]


def items_as_of(refs: Collection[Ref], as_of: datetime) -> dict[Ref, ItemAsOf]:
    """Those of the items that we hold and that existed."""
    if not refs:
        return {}
    found = items_at(models.Span.objects.filter(item__in=items_named(refs)), as_of)
    return {item.ref: item for item in found}


def items_named(refs: Collection[Ref]) -> QuerySet[models.Item]:
    wanted = Q()
    for repo in {ref.repo for ref in refs}:
        wanted |= Q(repo=repo, number__in={ref.number for ref in refs if ref.repo == repo})
    return models.Item.objects.filter(wanted) if refs else models.Item.objects.none()


def held(refs: Collection[Ref]) -> set[Ref]:
    return {Ref(*row) for row in items_named(refs).values_list("repo", "number")}


def changed_files(refs: Collection[Ref]) -> dict[Ref, Files]:
    """Today's, whatever the date."""
    rows = items_named(refs).values_list("repo", "number", "files", "changed_files")
    return {
        Ref(repo, number): Files(tuple(paths), bool(paths) and len(paths) >= (count or 0))
        for repo, number, paths, count in rows
    }


def descriptions(refs: Collection[Ref]) -> dict[Ref, str]:
    """Today's, whatever the date."""
    rows = items_named(refs).values_list("repo", "number", "body")
    return {Ref(repo, number): body for repo, number, body in rows}


def paces(selection: Selection, start: datetime, end: datetime, as_of: datetime) -> list[Marks]:
    """Of the pull requests opened in [start, end) whose timeline is complete."""
    rows = models.Pace.objects.filter(
        sig=selection.sig, created_at__gte=start, created_at__lt=end, labelled_at__lte=as_of
    )
    columns = [field.name for field in fields(Marks)]
    return [
        Marks(*(mark and instant(mark) for mark in marks))
        for repo, *marks in fetch(rows, "repo", *columns)
        if selection.includes(repo)
    ]


def has_items(sig: str) -> bool:
    return models.Presence.objects.filter(sig=sig).exists()


def _present(
    selection: Selection, start: datetime, end: datetime, kind: ItemType | None = None
) -> QuerySet[models.Span]:
    """Every span of the items that were alive in that time, and the SIG's at any."""
    # Given a range or ONGOING, SQLite would scan all of the SIG's periods instead.
    periods = [ONGOING, *periods_between(start, end)]
    found = models.Presence.objects.filter(
        Q(repo=selection.repo) if selection.repo else ~Q(repo__in=selection.excluded_repos),
        Q(type=kind) if kind else Q(),
        sig=selection.sig,
        period__in=periods,
    )
    return models.Span.objects.filter(item__in=found.values("item"))


def _open_pulls(selection: Selection, as_of: datetime) -> QuerySet[models.Span]:
    spans = in_force(_present(selection, as_of, as_of, ItemType.PR), as_of)
    return spans.filter(_in_sig(selection), state=State.OPEN)


def _in_sig(selection: Selection) -> Q:
    return Q() if selection.sig == ALL_SIGS else Q(sigs__contains=tag(selection.sig))


def _in_order(items: Iterable[ItemAsOf]) -> list[ItemAsOf]:
    return sorted(items, key=lambda item: (item.ref.repo, item.ref.number))
