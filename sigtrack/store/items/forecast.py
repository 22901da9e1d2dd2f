"""Read what became of a repository's pull requests."""

from collections.abc import Iterator
from datetime import datetime
from itertools import starmap

from django.db.models import Min

from sigtrack.domain.forecast.cases import Run
from sigtrack.domain.items import ItemType
from sigtrack.domain.prow import is_release_branch
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.statistics import Duration
from sigtrack.store.items.selection import Selection, between, spans_at
from sigtrack.store.models import MergeCase


def runs(repo: str, weeks: range) -> Iterator[Run]:
    rows = MergeCase.objects.filter(
        repo=repo, last_week__gte=weeks.start, first_week__lt=weeks.stop
    )
    return starmap(Run, rows.values_list(*Run._fields))


def first_weeks() -> dict[str, int]:
    """Return the week of each repository's first case."""
    return dict(MergeCase.objects.values_list("repo").annotate(Min("first_week")).order_by("repo"))


def waits_for_a_review(
    repo: str, since: datetime, as_of: datetime
) -> Iterator[tuple[frozenset[str], Duration]]:
    """Yield the labels and the wait of each pull request opened since then, cherry-picks aside."""
    present = between(Selection(ALL_SIGS, (repo,)), since, as_of, ItemType.PR)
    rows = (
        spans_at(present, as_of)
        .filter(created_at__gt=since)
        .annotate(reviewed_at=Min("item__participants__responded_at"))
        .values_list("labels", "base", "created_at", "closed_at", "reviewed_at")
    )
    for labels, base, created_at, closed_at, reviewed_at in rows:
        end = closed_at or as_of
        if not is_release_branch(base or ""):
            is_over = reviewed_at is not None and reviewed_at <= end
            yield (
                frozenset(labels),
                Duration((reviewed_at if is_over else end) - created_at, is_over),
            )
