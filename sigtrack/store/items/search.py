"""Finding items and people by what someone types. Titles are matched as they are today."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Min, Q, QuerySet

from sigtrack.domain.items import Ref, State
from sigtrack.domain.times import BEGINNING
from sigtrack.store.items.visibility import not_hidden
from sigtrack.store.models import Item, Participant

# Words that match nothing read every title in reach, which must not grow with history.
CLOSED_YEARS = 3
_LAST_LOGIN = "z" * 39


def with_number(number: int, as_of: datetime) -> list[Ref]:
    return _refs(_existing(as_of).filter(number=number).order_by("repo"))


def titled(words: Sequence[str], as_of: datetime, most: int) -> list[Ref]:
    """Open ones first, and then the newest of those opened in the last CLOSED_YEARS."""
    found = _existing(as_of).filter(*(Q(title__icontains=word) for word in words))

    def newest(state: State, since: datetime) -> list[tuple[datetime, int, str]]:
        """One state at a time, so that the index gives the order and the search can stop early."""
        rows = found.filter(state=state, created_at__gte=since).order_by("-created_at", "-number")
        return list(rows.values_list("created_at", "number", "repo")[:most])

    rows = newest(State.OPEN, BEGINNING)
    if len(rows) < most:
        since = as_of - timedelta(days=365 * CLOSED_YEARS)
        rows += sorted(newest(State.MERGED, since) + newest(State.CLOSED, since), reverse=True)
    return [Ref(repo, number) for _, number, repo in rows[:most]]


def logins(start: str, as_of: datetime, most: int) -> list[str]:
    """Of those whom any item names. `start` is in lower case."""
    found = Participant.objects.filter(since__lte=as_of)
    # The range is for the index. Where punctuation does not sort, it holds too much.
    found = found.filter(key__range=(start, start + _LAST_LOGIN), key__startswith=start)
    spelt = found.order_by("key").values("key").annotate(spelling=Min("login"))
    return list(spelt.values_list("spelling", flat=True)[:most])


def _existing(as_of: datetime) -> QuerySet[Item]:
    return Item.objects.filter(not_hidden(), created_at__lte=as_of, gone_at=None)


def _refs(items: QuerySet[Item]) -> list[Ref]:
    return [Ref(*row) for row in items.values_list("repo", "number")]
