"""Who has reviewed and answered what."""

from collections.abc import Collection
from datetime import datetime
from itertools import starmap

from django.db.models import Min

from sigtrack.domain.items import ItemType
from sigtrack.domain.reviews.suggestions import PastReview
from sigtrack.store.models import Participant


def reviews(repo: str, since: datetime, as_of: datetime) -> list[PastReview]:
    """Each person's first on each pull request."""
    rows = Participant.objects.filter(
        repo=repo, type=ItemType.PR, responded_at__gt=since, responded_at__lte=as_of
    )
    return list(starmap(PastReview, rows.values_list("key", "responded_at", "folders")))


def first_answers(repo: str, logins: Collection[str], as_of: datetime) -> dict[int, datetime]:
    """By number, when any of those people first answered someone on an issue."""
    rows = Participant.objects.filter(
        repo=repo, type=ItemType.ISSUE, key__in=logins, responded_at__lte=as_of
    )
    return dict(rows.values_list("item__number").annotate(first=Min("responded_at")))
