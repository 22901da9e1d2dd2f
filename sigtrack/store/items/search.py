"""Finding items and people by what someone types. Words are matched as they are today."""

import re
from collections.abc import Sequence
from datetime import datetime

from django.db import connection
from django.db.models import Min, QuerySet
from django.db.models.expressions import RawSQL

from sigtrack.domain.items import Ref
from sigtrack.domain.words import words_of
from sigtrack.store.items.visibility import not_hidden
from sigtrack.store.models import Item, Participant, SearchText

# The two databases have different full-text indexes; see the migration that makes them.
_MATCHING = {
    "sqlite": "SELECT rowid FROM searchtext_index WHERE searchtext_index MATCH %s",
    "postgresql": "SELECT id FROM store_searchtext WHERE words @@ to_tsquery('simple', %s)",
}
# Letters today, but marks in Unicode 6.1, where SQLite's index stays. It ends a word at each,
# and refuses a quoted word that turns out to be two.
_ENDS_A_WORD_IN_SQLITE = re.compile("[\u19b0-\u19c0\u19c8\u19c9\u1cf2\u1cf3]")
_LAST_LOGIN = "z" * 39


def with_number(number: int, as_of: datetime) -> list[Ref]:
    return _refs(_existing(as_of).filter(number=number).order_by("repo"))


def with_words(text: str, as_of: datetime, most: int) -> list[Ref]:
    """Those that have them all in the title come first; and of those the open, then the newest."""
    found: list[Ref] = []
    for in_title in (True, False) if (words := words_of(text)) else ():
        asked = _query(words, in_title=in_title)
        rows = SearchText.objects.filter(pk__in=RawSQL(_MATCHING[connection.vendor], [asked]))
        rows = rows.filter(created_at__lte=as_of).order_by("-is_open", "-created_at", "-number")
        if len(found) < most:
            found += (Ref(*row) for row in rows.values_list("repo", "number")[:most])
    return list(dict.fromkeys(found))[:most]


def _query(words: Sequence[str], *, in_title: bool) -> str:
    """Each word may be the start of one. They hold only letters and digits."""
    if connection.vendor == "sqlite":
        parts = _ENDS_A_WORD_IN_SQLITE.sub(" ", " ".join(words)).split() or words
        terms = " AND ".join(f'"{part}"*' for part in parts)
        return f"title: ({terms})" if in_title else terms
    return " & ".join(f"{word}:*{'A' * in_title}" for word in words)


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
