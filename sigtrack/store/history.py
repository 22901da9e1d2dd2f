"""Items as they stood at a moment. Each query's work follows the size of its answer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce

from sigtrack.domain.history import History, ItemAsOf, Snapshot, Span
from sigtrack.domain.items import CheckState, EventType, Files, ItemType, Ref, State
from sigtrack.domain.lanes import Lane
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.store import models
from sigtrack.store.periods import ONGOING, period_of
from sigtrack.store.tags import split_tags, tag

_SNAPSHOT_COLUMNS = (
    "title",
    "state",
    "closed_at",
    "labels",
    "milestone",
    "assignees",
    "draft",
    "changes_requested_by",
    "reviewers",
)
_ITEM_COLUMNS = (
    "repo",
    "number",
    "type",
    "author",
    "created_at",
    "updated_at",
    "base",
    "head",
    "checks",
)
_PUSHES = (EventType.COMMITTED, EventType.FORCE_PUSHED)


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


def open_items_involving(login: str, as_of: datetime) -> list[ItemAsOf]:
    """At least those that the person wrote, is assigned, has reviewed or was asked to review."""
    asked = models.Event.objects.filter(
        item=OuterRef("item"), type=EventType.REVIEW_REQUESTED, subject__iexact=login
    )
    named = Q(assignees__icontains=f'"{login}"') | Q(reviewers__icontains=f'"{login}"')
    involved = named | Q(item__author__iexact=login) | Exists(asked)
    return _as_of(_present(ALL_SIGS, as_of, as_of).filter(involved, state=State.OPEN), as_of)


def open_numbers(repo: str, as_of: datetime) -> set[int]:
    rows = _open_pulls(as_of).values_list("item__repo", "item__number")
    return {number for its_repo, number in rows if its_repo == repo}


def open_assignments(as_of: datetime) -> Iterator[tuple[list[str], list[str]]]:
    """The labels and the assignees, its author aside, of every open pull request that has any."""
    rows = _open_pulls(as_of).exclude(assignees=[])
    for labels, assignees, author in rows.values_list("labels", "assignees", "item__author"):
        yield labels, [login for login in assignees if login != author]


def open_pull_lanes(
    selection: Selection, as_of: datetime
) -> Iterator[tuple[Ref, list[str], Lane, datetime]]:
    """Each one's SIGs, lane and time of creation."""
    columns = ("item__repo", "item__number", "sigs", "lane", "item__created_at")
    for repo, number, sigs, lane, created_at in _open_pulls(as_of).values_list(*columns):
        if selection.includes(repo):
            yield Ref(repo, number), split_tags(sigs), Lane(lane), created_at


def closed_between(selection: Selection, since: datetime, as_of: datetime) -> list[ItemAsOf]:
    """Those that were closed or merged after `since`, and still are."""
    spans = _present(selection.sig, since, as_of).filter(_in_sig(selection), closed_at__gt=since)
    return _selected(selection, _as_of(spans, as_of))


def pull_authors(selection: Selection, since: datetime, as_of: datetime) -> dict[Ref, str | None]:
    """Of at least the pull requests that were open or active in that time."""
    spans = _at(_present(selection.sig, since, as_of), as_of)
    rows = spans.filter(_in_sig(selection), item__type=ItemType.PR)
    return {
        Ref(repo, number): author
        for repo, number, author in rows.values_list("item__repo", "item__number", "item__author")
        if selection.includes(repo)
    }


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
    found = spans_of(_issues(repo).filter(number__in=numbers), as_of)
    return {ref.number: past for ref, past in found.items()}


def spans_of(items: QuerySet[models.Item], as_of: datetime) -> dict[Ref, History]:
    """The spans that had begun by `as_of`, for each of the items that existed."""
    rows = models.Span.objects.filter(item__in=items, start__lte=as_of).values(
        "item__repo", "item__number", "start", "end", "estimated", *_SNAPSHOT_COLUMNS
    )
    spans = defaultdict(list)
    estimated = {}
    for row in rows.order_by("start"):
        ref = Ref(row["item__repo"], row["item__number"])
        spans[ref].append(Span(row["start"], row["end"], _snapshot(row)))
        estimated[ref] = row["estimated"]
    return {ref: History(tuple(spans[ref]), estimated[ref]) for ref in spans}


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


def _at(spans: QuerySet[models.Span], moment: datetime) -> QuerySet[models.Span]:
    return spans.filter(start__lte=moment, end__gt=moment)


def _open_pulls(as_of: datetime) -> QuerySet[models.Span]:
    spans = _at(_present(ALL_SIGS, as_of, as_of), as_of)
    return spans.filter(state=State.OPEN, item__type=ItemType.PR)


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
    # A commit's author need not be who pushed it, so every push counts as the author's doing.
    by_author = Q(actor=OuterRef("item__author")) | Q(type__in=_PUSHES)
    robots = settings.SIGTRACK.file.activity.robots
    by_robot = Q(actor__in=robots) | Q(actor__endswith="[bot]")
    here = events.exclude(type=EventType.CROSS_REFERENCED)
    others = here.filter(actor__isnull=False).exclude(type__in=_PUSHES).exclude(by_robot)
    rows = _at(spans, moment).values(
        "start",
        "lane_since",
        "estimated",
        *_SNAPSHOT_COLUMNS,
        *(f"item__{column}" for column in _ITEM_COLUMNS),
        last_event_at=_latest(events),
        author_active_at=_latest(here.filter(by_author)),
        others_active_at=_latest(
            others.exclude(
                actor=Coalesce(OuterRef("item__author"), Value(""), output_field=TextField())
            )
        ),
    )
    return [_item_as_of(row, moment) for row in rows]


def _latest(events: QuerySet[models.Event]) -> Subquery:
    return Subquery(events.order_by("-at").values("at")[:1])


def _item_as_of(row: Any, moment: datetime) -> ItemAsOf:
    # `updated_at` is the only trace of activity that the timeline lacks.
    activity = (row["start"], row["last_event_at"], row["item__updated_at"])
    last_activity = max(at for at in activity if at and at <= moment)
    created_at, updated_at = row["item__created_at"], row["item__updated_at"]
    return ItemAsOf(
        ref=Ref(row["item__repo"], row["item__number"]),
        type=ItemType(row["item__type"]),
        author=row["item__author"],
        created_at=created_at,
        last_activity=last_activity,
        touched_at=updated_at if updated_at <= moment else last_activity,
        lane_since=row["lane_since"],
        author_active_at=row["author_active_at"] and max(row["author_active_at"], created_at),
        others_active_at=row["others_active_at"],
        head=row["item__head"],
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
        reviewers=frozenset(row["reviewers"]),
    )
