"""How soon pull requests made progress."""

from dataclasses import fields
from datetime import datetime

from sigtrack.domain.pace import Marks
from sigtrack.store.fields import instant
from sigtrack.store.models import Pace
from sigtrack.store.prepared import Query, prepared
from sigtrack.store.presence import Selection, filed_under_sig, in_repos


def paces(selection: Selection, start: datetime, end: datetime, as_of: datetime) -> list[Marks]:
    """Of the pull requests opened in [start, end) whose timeline is complete."""
    return [
        Marks(*[mark and instant(mark) for mark in marks])
        for marks in _marks(selection, start=start, end=end, at=as_of)
    ]


@prepared
def _marks(selection: Selection, *, start: datetime, end: datetime, at: datetime) -> Query:
    rows = Pace.objects.filter(
        in_repos(selection),
        filed_under_sig(selection),
        created_at__gte=start,
        created_at__lt=end,
        labelled_at__lte=at,
    )
    return rows.values_list(*(field.name for field in fields(Marks)))
