"""Read who has reviewed and answered what."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import starmap
from types import MappingProxyType

from django.db.models import Min

from sigtrack.domain.items import ItemType
from sigtrack.domain.reviews.suggestions import PastReview
from sigtrack.store.cache import Version, cached
from sigtrack.store.models import Participant

_LATELY = timedelta(days=180)


def lately_involved(as_of: datetime) -> list[str]:
    """Return those who came to be on any item in the last half year."""
    rows = Participant.objects.filter(since__range=(as_of - _LATELY, as_of))
    return list(rows.order_by("login").values_list("login", flat=True).distinct())


def reviews(repo: str, since: datetime, as_of: datetime) -> list[PastReview]:
    """Return each person's first review of each pull request."""
    rows = Participant.objects.filter(
        repo=repo, type=ItemType.PR, responded_at__gt=since, responded_at__lte=as_of
    )
    return list(starmap(PastReview, rows.values_list("key", "responded_at", "folders")))


@cached(Version.DATA)
def first_answers(repo: str, logins: frozenset[str]) -> Mapping[int, datetime]:
    """Return, by number, when any of those people first answered on each issue."""
    rows = Participant.objects.filter(
        repo=repo, type=ItemType.ISSUE, key__in=logins, responded_at__isnull=False
    )
    return MappingProxyType(dict(rows.values_list("item__number").annotate(Min("responded_at"))))
