"""Read who has reviewed and answered what."""

from collections.abc import Collection
from datetime import datetime
from itertools import starmap

from django.db.models import Min

from sigtrack.domain.items import ItemType
from sigtrack.domain.reviews.suggestions import PastReview
from sigtrack.store.models import Participant


def reviews(repo: str, since: datetime, as_of: datetime) -> list[PastReview]:
    """Return each person's first review of each pull request."""
    rows = Participant.objects.filter(
        repo=repo, type=ItemType.PR, responded_at__gt=since, responded_at__lte=as_of
    )
    return list(starmap(PastReview, rows.values_list("key", "responded_at", "folders")))


def first_answers(repo: str, logins: Collection[str], as_of: datetime) -> dict[int, datetime]:
    """Return when any of the people first answered someone on each issue, by its number."""
    rows = Participant.objects.filter(
        repo=repo, type=ItemType.ISSUE, key__in=logins, responded_at__lte=as_of
    )
    return dict(rows.values_list("item__number").annotate(first=Min("responded_at")))
