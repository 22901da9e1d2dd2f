"""Finding items and people by what someone types. Titles are matched as they are today."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q, QuerySet

from sigtrack.domain.items import Ref, State
from sigtrack.store.models import Item


def numbered(number: int, as_of: datetime) -> list[Ref]:
    repos = list(Item.objects.values_list("repo", flat=True).distinct())  # so the index serves
    return _refs(_existing(as_of).filter(repo__in=repos, number=number).order_by("repo"))


def titled(words: Sequence[str], as_of: datetime, most: int) -> list[Ref]:
    """Open ones first, and then the newest."""
    found = _existing(as_of).filter(*(Q(title__icontains=word) for word in words))
    return _refs(found.alias(done=~Q(state=State.OPEN)).order_by("done", "-created_at")[:most])


def authors(start: str, as_of: datetime, most: int) -> list[str]:
    found = _existing(as_of).filter(author__istartswith=start).order_by("author")
    return [login for login in found.values_list("author", flat=True).distinct()[:most] if login]


def _existing(as_of: datetime) -> QuerySet[Item]:
    return Item.objects.filter(created_at__lte=as_of, gone_at=None)


def _refs(items: QuerySet[Item]) -> list[Ref]:
    return [Ref(*row) for row in items.values_list("repo", "number")]
