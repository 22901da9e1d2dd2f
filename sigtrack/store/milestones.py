"""A milestone's items through time."""

from collections import defaultdict
from datetime import datetime

from django.conf import settings
from django.db.models import OuterRef, QuerySet, Subquery

from sigtrack.domain.burndown import Progress, Step, progress_on_leaving
from sigtrack.domain.history import ItemAsOf
from sigtrack.domain.items import ItemType, Ref, State
from sigtrack.store import models
from sigtrack.store.fields import instant
from sigtrack.store.prepared import Query, prepared
from sigtrack.store.presence import Selection, in_repos, in_sig
from sigtrack.store.spans import AS_OF_COLUMNS, items_at


def milestones(as_of: datetime) -> list[str]:
    """Kubernetes' own."""
    repos = settings.SIGTRACK.kubernetes_repos
    spans = models.Span.objects.filter(milestone__isnull=False, start__lte=as_of, repo__in=repos)
    return [title for title in spans.values_list("milestone", flat=True).distinct() if title]


def open_in_milestone(selection: Selection, milestone: str, as_of: datetime) -> list[ItemAsOf]:
    return items_at(_open_at(selection, milestone, at=as_of), as_of)


@prepared
def _open_at(selection: Selection, milestone: str, *, at: datetime) -> Query:
    return _open_by(selection, milestone, at).filter(end__gt=at).values_list(*AS_OF_COLUMNS)


def milestone_steps(
    selection: Selection, milestone: str, as_of: datetime
) -> dict[ItemType, dict[Ref, list[Step]]]:
    """Up to `as_of`, for each item that had been open in the milestone, oldest first."""
    work: dict[ItemType, dict[Ref, list[Step]]] = {kind: defaultdict(list) for kind in ItemType}
    for repo, number, its_type, start, end, next_state in _steps(selection, milestone, at=as_of):
        kind = ItemType(its_type)
        steps = work[kind][Ref(repo, number)]
        steps.append(Step(instant(start), Progress.REMAINING))
        if (end := instant(end)) <= as_of:
            state = State(next_state) if next_state else None
            steps.append(Step(end, progress_on_leaving(kind, state)))
    return work


@prepared
def _steps(selection: Selection, milestone: str, *, at: datetime) -> Query:
    later = models.Span.objects.filter(item=OuterRef("item"), end__gt=OuterRef("end"))
    return (
        _open_by(selection, milestone, at)
        .annotate(next_state=Subquery(later.order_by("end").values("state")[:1]))
        .order_by("start")
        .values_list("repo", "number", "type", "start", "end", "next_state")
    )


def _open_by(selection: Selection, milestone: str, at: datetime) -> QuerySet[models.Span]:
    return models.Span.objects.filter(
        in_sig(selection), in_repos(selection), milestone=milestone, state=State.OPEN, start__lte=at
    )
