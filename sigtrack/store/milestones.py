"""A milestone's items through time."""

from collections import defaultdict
from datetime import datetime

from django.db.models import OuterRef, QuerySet, Subquery

from sigtrack.domain.burndown import Progress, Step, progress_on_leaving
from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import ItemType, Ref, State
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.store import models
from sigtrack.store.history import Selection
from sigtrack.store.spans import items_at
from sigtrack.store.tags import tag


def open_in_milestone(selection: Selection, milestone: str, as_of: datetime) -> list[ItemAsOf]:
    items = items_at(_open_spans(selection, milestone), as_of)
    return [item for item in items if selection.includes(item.ref.repo)]


def milestone_steps(
    selection: Selection, milestone: str, as_of: datetime
) -> dict[ItemType, dict[Ref, list[Step]]]:
    """Up to `as_of`, for each item that had been open in the milestone, oldest first."""
    later = models.Span.objects.filter(item=OuterRef("item"), end__gt=OuterRef("end"))
    rows = (
        _open_spans(selection, milestone)
        .filter(start__lte=as_of)
        .annotate(next_state=Subquery(later.order_by("end").values("state")[:1]))
        .order_by("start")
        .values_list("item__repo", "item__number", "item__type", "start", "end", "next_state")
    )
    work: dict[ItemType, dict[Ref, list[Step]]] = {kind: defaultdict(list) for kind in ItemType}
    for repo, number, its_type, start, end, next_state in rows:
        if not selection.includes(repo):
            continue
        kind = ItemType(its_type)
        steps = work[kind][Ref(repo, number)]
        steps.append(Step(start, Progress.REMAINING))
        if end <= as_of:
            state = State(next_state) if next_state else None
            steps.append(Step(end, progress_on_leaving(kind, state)))
    return work


def _open_spans(selection: Selection, milestone: str) -> QuerySet[models.Span]:
    spans = models.Span.objects.filter(milestone=milestone, state=State.OPEN)
    return spans if selection.sig == ALL_SIGS else spans.filter(sigs__contains=tag(selection.sig))
