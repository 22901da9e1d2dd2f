"""Read a SIG's items as they stood at a moment.

Each query's work follows the size of its answer.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from datetime import datetime

from django.conf import settings
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery

from sigtrack.domain.burndown.series import Progress, ProgressChange, progress_on_leaving
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import ItemType, Ref, State
from sigtrack.domain.retro.pace import Marks
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.triage.lanes import Lane
from sigtrack.store import models
from sigtrack.store.cache import Version, cached
from sigtrack.store.fields import member, split_tags
from sigtrack.store.items import visibility
from sigtrack.store.items.selection import (
    Selection,
    between,
    filed_under_sig,
    in_repos,
    in_sig,
    spans_at,
)
from sigtrack.store.items.spans import to_items
from sigtrack.store.models import Pace

_LANES = {lane.value: lane for lane in Lane}
_MARKS = [field.name for field in fields(Marks)]


def open_items(
    selection: Selection, as_of: datetime, kind: ItemType | None = None, label: str | None = None
) -> list[ItemAsOf]:
    if not holds_any(selection):
        return []
    spans = _open(selection, as_of, kind)
    return to_items(spans.filter(labels__contains=member(label)) if label else spans, as_of)


def open_items_involving(login: str, as_of: datetime) -> list[ItemAsOf]:
    """Return at least what the person wrote, is assigned, has reviewed or was asked to review."""
    spans = _open(_everything(as_of), as_of).filter(involved__contains=member(login.lower()))
    return to_items(spans, as_of)


def open_pulls(selection: Selection, as_of: datetime) -> list[Ref]:
    return _refs(between(selection, as_of, as_of, ItemType.PR))


def open_reviews(as_of: datetime) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
    """Yield each open pull request's labels, and who is assigned to it or reviewing it."""
    spans = _open(_everything(as_of), as_of, ItemType.PR)
    rows = spans.exclude(assignees="", answered="", unanswered="").values_list(
        "labels", "author", "assignees", "answered", "unanswered"
    )
    for labels, author, *people in rows:
        yield frozenset(labels), frozenset[str]().union(*people) - {author}


def open_pull_lanes(
    selection: Selection, as_of: datetime
) -> Iterator[tuple[Ref, list[str], Lane, datetime]]:
    """Yield each open pull request with its SIGs, its lane and its time of creation."""
    spans = _open(selection, as_of, ItemType.PR)
    rows = spans.values_list("repo", "number", "sigs", "lane", "created_at")
    for repo, number, sigs, lane, created_at in rows:
        yield Ref(repo, number), split_tags(sigs), _LANES[lane or ""], created_at


def open_pull_counts(selection: Selection, moments: Sequence[datetime]) -> list[int]:
    """Count how many pull requests were open at each of the moments, which are in order."""
    open_at = {
        str(n): Count("pk", filter=Q(start__lte=at, end__gt=at)) for n, at in enumerate(moments)
    }
    counts = between(selection, moments[0], moments[-1], ItemType.PR).aggregate(**open_at)
    return [counts[key] for key in open_at]


def opened_between(selection: Selection, since: datetime, as_of: datetime) -> list[ItemAsOf]:
    if not holds_any(selection):
        return []
    spans = spans_at(between(selection, since, as_of).filter(start__gt=since), as_of)
    return to_items(spans.filter(in_sig(selection), created_at__gt=since), as_of)


def closed_between(
    selection: Selection, since: datetime, as_of: datetime, label: str | None = None
) -> list[ItemAsOf]:
    """Return the items that were closed or merged after `since`, and still are."""
    spans = _closed(selection, since, as_of).filter(closed_at__gt=since)
    return to_items(spans.filter(labels__contains=member(label)) if label else spans, as_of)


def pull_totals(selection: Selection, since: datetime, at: datetime) -> dict[State, int]:
    """Count the pull requests that were opened, merged and closed in that time."""
    spans = spans_at(between(selection, since, at, ItemType.PR), at).filter(in_sig(selection))
    counts = spans.aggregate(
        open=Count("pk", filter=Q(created_at__gt=since)),
        merged=Count("pk", filter=Q(closed_at__gt=since, state=State.MERGED)),
        closed=Count("pk", filter=Q(closed_at__gt=since, state=State.CLOSED)),
    )
    return {state: counts[state] for state in State}


def closed_but_active(selection: Selection, since: datetime, as_of: datetime) -> list[ItemAsOf]:
    """Return the pull requests that are not open, to which something happened after `since`."""
    found = to_items(_closed(selection, since, as_of, ItemType.PR), as_of)
    return [item for item in found if item.last_activity > since]


def pull_authors(selection: Selection, since: datetime, as_of: datetime) -> dict[Ref, str | None]:
    """Return the authors of the SIG's pull requests that were open or active in that time."""
    spans = spans_at(between(selection, since, as_of, ItemType.PR), as_of)
    rows = spans.filter(in_sig(selection)).values_list("repo", "number", "author")
    return {Ref(repo, number): author for repo, number, author in rows}


def pulls_open_at(selection: Selection, moment: datetime, until: datetime) -> dict[Ref, bool]:
    """Map each pull request open at `moment` to whether it carried the SIG's label then.

    Only those that carry the label at some time by `until` are included.
    """
    ours = dict.fromkeys(open_pulls(selection, moment), True)
    if selection.sig == ALL_SIGS:
        return ours
    joining = between(selection, moment, until, ItemType.PR).filter(start__gt=moment)
    return dict.fromkeys(_refs(spans_at(joining, moment).filter(state=State.OPEN)), False) | ours


def has_items(sig: str) -> bool:
    return models.Presence.objects.filter(sig=sig).exists()


def repos_with_label(sig: str, among: Collection[str]) -> set[str]:
    if not among:
        return set()
    found = models.Presence.objects.filter(sig=sig, repo__in=among)
    return set(found.values_list("repo", flat=True).distinct())


@cached(Version.DATA)
def holds_any(selection: Selection) -> bool:
    """Tell whether the selection's repositories hold any item, of whichever SIG."""
    return models.Item.objects.filter(in_repos(selection), visibility.not_hidden()).exists()


@cached(Version.DATA)
def holds_any_between(selection: Selection, since: datetime, until: datetime) -> bool:
    """Tell whether an item was open or active in that time."""
    return between(selection, since, until).exists()


def _everything(as_of: datetime) -> Selection:
    return Selection(ALL_SIGS, dropped_repos=visibility.dropped(as_of))


def _open(
    selection: Selection, at: datetime, kind: ItemType | None = None
) -> QuerySet[models.Span]:
    return spans_at(between(selection, at, at, kind), at)


def _closed(
    selection: Selection, since: datetime, at: datetime, kind: ItemType | None = None
) -> QuerySet[models.Span]:
    spans = spans_at(between(selection, since, at, kind).filter(end__lte=at), at)
    return spans.filter(in_sig(selection), lane=None)


def _refs(rows: QuerySet[models.Span] | QuerySet[models.Presence]) -> list[Ref]:
    return [Ref(repo, number) for repo, number in rows.values_list("repo", "number")]


def milestones(as_of: datetime) -> list[str]:
    """Return the milestones that items in Kubernetes' own repositories have had."""
    repos = settings.SIGTRACK.kubernetes.repos
    spans = models.Span.objects.filter(milestone__isnull=False, start__lte=as_of, repo__in=repos)
    return [title for title in spans.values_list("milestone", flat=True).distinct() if title]


def milestone_steps(
    selection: Selection, milestone: str, as_of: datetime
) -> dict[ItemType, dict[Ref, list[ProgressChange]]]:
    """Return the steps up to `as_of` of each item that was open in the milestone, oldest first."""
    work: dict[ItemType, dict[Ref, list[ProgressChange]]] = {
        kind: defaultdict(list) for kind in ItemType
    }
    if not holds_any(selection):
        return work
    later = models.Span.objects.filter(item=OuterRef("item"), end__gt=OuterRef("end"))
    rows = (
        _open_by(selection, milestone, as_of)
        .annotate(next_state=Subquery(later.order_by("end").values("state")[:1]))
        .order_by("start")
        .values_list("repo", "number", "type", "start", "end", "next_state")
    )
    for repo, number, its_type, start, end, next_state in rows:
        kind = ItemType(its_type)
        steps = work[kind][Ref(repo, number)]
        steps.append(ProgressChange(start, Progress.REMAINING))
        if end <= as_of:
            state = State(next_state) if next_state else None
            steps.append(ProgressChange(end, progress_on_leaving(kind, state)))
    return work


def _open_by(selection: Selection, milestone: str, at: datetime) -> QuerySet[models.Span]:
    return models.Span.objects.filter(
        in_sig(selection), in_repos(selection), milestone=milestone, state=State.OPEN, start__lte=at
    )


def paces(selection: Selection, start: datetime, end: datetime, as_of: datetime) -> list[Marks]:
    """Return the marks of the pull requests opened in [start, end) with a complete timeline."""
    rows = _paces(selection, start, end, as_of).values_list(*_MARKS) if holds_any(selection) else ()
    return [Marks(*row) for row in rows]


def paces_by_ref(
    selection: Selection, start: datetime, end: datetime, as_of: datetime
) -> dict[Ref, Marks]:
    """Return the same as `paces`, oldest first. Their numbers cost a join."""
    rows = _paces(selection, start, end, as_of).order_by("created_at", "item__number")
    return {
        Ref(repo, number): Marks(*marks)
        for repo, number, *marks in rows.values_list("repo", "item__number", *_MARKS)
    }


def _paces(selection: Selection, start: datetime, end: datetime, as_of: datetime) -> QuerySet[Pace]:
    return Pace.objects.filter(
        in_repos(selection),
        filed_under_sig(selection),
        created_at__gte=start,
        created_at__lt=end,
        labelled_at__lte=as_of,
    )
