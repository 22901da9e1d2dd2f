"""Read who has reviewed and answered what."""

from collections.abc import Collection
from datetime import datetime
from itertools import starmap

from sigtrack.domain.items import ItemType
from sigtrack.domain.reviews.suggestions import PastReview
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.store.items.selection import Selection, between
from sigtrack.store.models import Participant


def reviews(repo: str, since: datetime, as_of: datetime) -> list[PastReview]:
    """Return each person's first review of each pull request."""
    rows = Participant.objects.filter(
        repo=repo, type=ItemType.PR, responded_at__gt=since, responded_at__lte=as_of
    )
    return list(starmap(PastReview, rows.values_list("key", "responded_at", "folders")))


def first_answers(repo: str, logins: Collection[str], as_of: datetime) -> dict[int, datetime]:
    """Return, by number, when any of those people first answered on each open issue."""
    still_open = between(Selection(ALL_SIGS, (repo,)), as_of, as_of, ItemType.ISSUE)
    rows = Participant.objects.filter(
        item__each_of=still_open.values("item"), responded_at__lte=as_of
    )
    answers = rows.order_by("-responded_at").values_list("item__number", "key", "responded_at")
    return {number: at for number, login, at in answers if at and login in logins}
