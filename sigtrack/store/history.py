"""Items as they stood at a moment. Each query's work follows the size of its answer."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery

from sigtrack.domain.history import History, ItemAsOf, Snapshot, Span
from sigtrack.domain.items import CheckState, Files, ItemType, Ref, State
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.store import models
from sigtrack.store.periods import ONGOING, period_of
from sigtrack.store.tags import tag

_SNAPSHOT_COLUMNS = (
    "title",
    "state",
    "closed_at",
    "labels",
    "milestone",
    "assignees",
    "draft",
    "changes_requested_by",
)
_ITEM_COLUMNS = ("repo", "number", "type", "author", "created_at", "updated_at", "base", "checks")


@dataclass(frozen=True)
class Selection:
    """A SIG's items, in one repository or in all but some."""

    sig: str
    repo: str | None = None
    excluded_repos: tuple[str, ...] = ()

    def includes(self, repo: str) -> bool:
        return repo == self.repo if self.repo else repo not in self.excluded_repos


def open_items(selection: Selection, as_of: datetime, label: str | None = None) -> list[ItemAsOf]:
    spans = _present(selection.sig, as_of, as_of).filter(_in_sig(selection), state=State.OPEN)
    if label is None:
        return _selected(selection, _as_of(spans, as_of))
    # SQLite cannot look inside JSON, so its text narrows the rows down.
    items = _as_of(spans.filter(labels__icontains=label) if label.isascii() else spans, as_of)
    return _selected(selection, (item for item in items if label in item.snapshot.labels))


def pull_requests_through(
    selection: Selection, since: datetime, as_of: datetime
) -> tuple[list[ItemAsOf], list[ItemAsOf]]:
    """Pull requests at `since` and at `as_of`: at least those open or active in between.

    They need not carry the SIG's label at either moment.
    """
    spans = _present(selection.sig, since, as_of).filter(item__type=ItemType.PR)
    before = _as_of(spans.filter(state=State.OPEN), since)
    return _selected(selection, before), _selected(selection, _as_of(spans, as_of))


def open_in_milestone(selection: Selection, milestone: str, as_of: datetime) -> list[ItemAsOf]:
    return _selected(selection, _as_of(_milestone_spans(selection, milestone), as_of))


def milestone_intervals(
    selection: Selection, milestone: str, as_of: datetime
) -> dict[ItemType, list[tuple[datetime, datetime]]]:
    """The intervals, begun by `as_of`, through which an item was open in the milestone."""
    intervals: dict[ItemType, list[tuple[datetime, datetime]]] = {kind: [] for kind in ItemType}
    spans = _milestone_spans(selection, milestone).filter(start__lte=as_of)
    for repo, kind, start, end in spans.values_list("item__repo", "item__type", "start", "end"):
        if selection.includes(repo):
            intervals[ItemType(kind)].append((start, end))
    return intervals


def milestones(as_of: datetime) -> list[str]:
    spans = models.Span.objects.filter(milestone__isnull=False, start__lte=as_of)
    return [title for title in spans.values_list("milestone", flat=True).distinct() if title]


def issues_ever_in_milestone(repo: str, milestone: str, as_of: datetime) -> set[int]:
    spans = models.Span.objects.filter(
        milestone=milestone, start__lte=as_of, item__in=_issues(repo)
    )
    return set(spans.values_list("item__number", flat=True))


def issues_ever_of_sig(repo: str, numbers: Collection[int], sig: str) -> set[int]:
    spans = models.Span.objects.filter(
        item__in=_issues(repo).filter(number__in=numbers), sigs__contains=tag(sig)
    )
    return set(spans.values_list("item__number", flat=True))


def issue_histories(repo: str, numbers: Collection[int], as_of: datetime) -> dict[int, History]:
    """The spans that had begun by `as_of`, for each of the issues that existed."""
    rows = models.Span.objects.filter(
        item__in=_issues(repo).filter(number__in=numbers), start__lte=as_of
    ).values("item__number", "start", "end", "estimated", *_SNAPSHOT_COLUMNS)
    spans = defaultdict(list)
    estimated = {}
    for row in rows.order_by("start"):
        spans[row["item__number"]].append(Span(row["start"], row["end"], _snapshot(row)))
        estimated[row["item__number"]] = row["estimated"]
    return {number: History(tuple(spans[number]), estimated[number]) for number in spans}


def items_as_of(refs: Collection[Ref], as_of: datetime) -> dict[Ref, ItemAsOf]:
    """Those of the items that we hold and that existed."""
    found = _as_of(models.Span.objects.filter(item__in=items_named(refs)), as_of)
    return {item.ref: item for item in found}


def items_named(refs: Collection[Ref]) -> QuerySet[models.Item]:
    wanted = Q(pk=None)
    for repo in {ref.repo for ref in refs}:
        wanted |= Q(repo=repo, number__in={ref.number for ref in refs if ref.repo == repo})
    return models.Item.objects.filter(wanted)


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


def has_items(sig: str) -> bool:
    return models.Presence.objects.filter(sig=sig).exists()


def _issues(repo: str) -> QuerySet[models.Item]:
    return models.Item.objects.filter(repo=repo, type=ItemType.ISSUE)


def _present(sig: str, start: datetime, end: datetime) -> QuerySet[models.Span]:
    periods = Q(sig=sig, period__range=(period_of(start), period_of(end)))
    presences = models.Presence.objects.filter(periods | Q(sig=sig, period=ONGOING))
    return models.Span.objects.filter(item__in=presences.values("item"))


def _milestone_spans(selection: Selection, milestone: str) -> QuerySet[models.Span]:
    return models.Span.objects.filter(_in_sig(selection), milestone=milestone, state=State.OPEN)


def _in_sig(selection: Selection) -> Q:
    return Q() if selection.sig == ALL_SIGS else Q(sigs__contains=tag(selection.sig))


def _selected(selection: Selection, items: Iterable[ItemAsOf]) -> list[ItemAsOf]:
    # Not in SQL, where a repository's index would tempt the planner away from the narrow one.
    chosen = (item for item in items if selection.includes(item.ref.repo))
    return sorted(chosen, key=lambda item: (item.ref.repo, item.ref.number))


def _as_of(spans: QuerySet[models.Span], moment: datetime) -> list[ItemAsOf]:
    events = models.Event.objects.filter(item=OuterRef("item"), at__lte=moment)
    rows = spans.filter(start__lte=moment, end__gt=moment).values(
        "start",
        "estimated",
        *_SNAPSHOT_COLUMNS,
        *(f"item__{column}" for column in _ITEM_COLUMNS),
        last_event_at=Subquery(events.order_by("-at").values("at")[:1]),
    )
    return [_item_as_of(row, moment) for row in rows]


def _item_as_of(row: Any, moment: datetime) -> ItemAsOf:
    # `updated_at` is the only trace of activity that the timeline lacks.
    activity = (row["start"], row["last_event_at"], row["item__updated_at"])
    return ItemAsOf(
        ref=Ref(row["item__repo"], row["item__number"]),
        type=ItemType(row["item__type"]),
        author=row["item__author"],
        created_at=row["item__created_at"],
        last_activity=max(at for at in activity if at and at <= moment),
        snapshot=_snapshot(row),
        estimated=row["estimated"],
        base=row["item__base"],
        checks=CheckState(row["item__checks"]) if row["item__checks"] else None,
    )


def _snapshot(row: Any) -> Snapshot:
    return Snapshot(
        title=row["title"],
        state=State(row["state"]),
        closed_at=row["closed_at"],
        labels=frozenset(row["labels"]),
        milestone=row["milestone"],
        assignees=frozenset(row["assignees"]),
        draft=row["draft"],
        changes_requested_by=frozenset(row["changes_requested_by"]),
    )
