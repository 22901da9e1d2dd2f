"""Find items and people by what someone types. Descriptions are matched as they are today."""

import re
from collections.abc import Sequence
from datetime import datetime

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL

from sigtrack.domain.filters import Filter
from sigtrack.domain.items import ItemType, Ref, State
from sigtrack.domain.search import closeness
from sigtrack.domain.words import search_words
from sigtrack.store.items import sql
from sigtrack.store.items.visibility import not_hidden
from sigtrack.store.models import Item, SearchText, Span

# The two databases have different full-text indexes; see the migration that makes them.
_MATCHING = {
    "sqlite": "SELECT rowid FROM searchtext_index WHERE searchtext_index MATCH %s",
    "postgresql": "SELECT id FROM store_searchtext WHERE words @@ to_tsquery('simple', %s)",
}
_TITLED = """
    SELECT held.repo, held.number, held.title, span.title
    FROM store_searchtext AS held JOIN store_span AS span ON span.item_id = held.item_id
    WHERE held.id IN ({matching}) AND held.created_at <= %s AND span.start <= %s AND span."end" > %s
        AND NOT EXISTS (
            SELECT 1 FROM store_searchtext AS later WHERE later.item_id = held.item_id
                AND later.created_at > held.created_at AND later.created_at <= %s
        )
    ORDER BY span.state <> 'open', span.created_at DESC, held.number DESC, held.item_id
"""
_LOGINS = """
    SELECT MIN(login) FROM store_participant
    WHERE key BETWEEN %s AND %s AND SUBSTR(key, 1, %s) = %s AND since <= %s
    GROUP BY key ORDER BY key LIMIT %s
"""
_STATES = {
    "open": Q(state=State.OPEN),
    "closed": ~Q(state=State.OPEN),
    "merged": Q(state=State.MERGED),
}
_TRAITS = {
    "pr": Q(type=ItemType.PR),
    "issue": Q(type=ItemType.ISSUE),
    "draft": Q(draft=True),
    "blocker": Q(state=State.OPEN),
    **_STATES,
}
_NAMES = {
    "label": "labels",
    "author": "author",
    "assignee": "assignees",
    "reviewed-by": "reviewers",
}
_PLAIN_NAME = re.compile(r"[\w/.-]+", re.ASCII)  # one that the filter compares as it is written
_LAST_LOGIN = "z" * 39


def with_number(number: int, as_of: datetime) -> list[Ref]:
    return _refs(_existing(as_of).filter(number=number).order_by("repo"))


def with_words(
    text: str, as_of: datetime, most: int, wanted: Filter | None = None, enough: int = 0
) -> list[Ref]:
    """Return the closest titles first, then those spelt as typed, the open and the newest.

    Descriptions are not searched if `enough` titles match. The filter only narrows the search,
    and the caller must still apply it.
    """
    words, wanted = search_words(text), wanted or Filter()
    if not (_is_in_any(words) if words else wanted and not text):
        return []
    found: list[Ref] = []
    if words and not wanted.order:
        phrase = " ".join(words)
        ranked = sorted(
            _titled(words, as_of),
            key=lambda row: (closeness(phrase, row[2]), text not in row[3].lower()),
        )
        if _narrowing(wanted):
            allowed = set(_holding(words, as_of, wanted, in_title=True))
            ranked = [row for row in ranked if row[:2] in allowed]
        found = [Ref(repo, number) for repo, number, *_ in ranked[:most]]
    if len(found) < (enough or most):
        others = _holding(words, as_of, wanted, in_title=wanted.fields == {"title"})
        found += (Ref(*row) for row in others[:most])
    return list(dict.fromkeys(found))[:most]


def _titled(words: Sequence[str], as_of: datetime) -> list[tuple[str, int, str, str]]:
    """Return each match's repository, number, words and title. Every keystroke asks for these."""
    query = _TITLED.format(matching=_MATCHING[connection.vendor])
    return sql.run(query, _query(words, in_title=True), *[as_of] * 4)


def _holding(
    words: Sequence[str], as_of: datetime, wanted: Filter, *, in_title: bool
) -> QuerySet[SearchText, tuple[str, int]]:
    spans = Span.objects.filter(item=OuterRef("item"), start__lte=as_of, end__gt=as_of)
    begun = SearchText.objects.filter(created_at__lte=as_of)
    renamed = begun.filter(item=OuterRef("item"), created_at__gt=OuterRef("created_at"))
    rows = begun.filter(~Exists(renamed))
    if narrowing := _narrowing(wanted):
        rows = rows.filter(Exists(spans.filter(narrowing)))
    if words:
        asked = [_query(words, in_title=in_title)]
        rows = rows.filter(pk__in=RawSQL(_MATCHING[connection.vendor], asked))
    if order := wanted.order:
        column = "item__created_at" if order.field == "created_at" else "item__updated_at"
        rows = rows.order_by("-" * order.is_descending + column, "repo", "number")
    else:
        was_open = Exists(spans.filter(state=State.OPEN))
        rows = rows.order_by(was_open.desc(), "-item__created_at", "-number", "item")
    return rows.values_list("repo", "number")


def _is_in_any(words: Sequence[str]) -> bool:
    """Ask the index alone, which is far quicker than the query that ranks what it finds."""
    return bool(sql.run(f"{_MATCHING[connection.vendor]} LIMIT 1", _query(words, in_title=False)))


def _narrowing(wanted: Filter) -> Q:
    """Rule out, by their spans, most of the items that the filter would refuse."""
    places = [term for term in wanted.terms if term.is_a_place]
    narrowing = Q(repo__in=wanted.repos) if {term.key for term in places} == {"repo"} else Q()
    for term in wanted.terms:
        tests = [_may_match(term.key, value) for value in term.values]
        if all(tests) and not term.is_negated:
            narrowing &= Q(*tests, _connector=Q.OR)
    return narrowing


def _may_match(key: str | None, value: str) -> Q:
    if key in ("is", "type", "state"):
        return _TRAITS.get(value, Q())
    if key in _NAMES and _PLAIN_NAME.fullmatch(value):
        return Q(**{f"{_NAMES[key]}__icontains": value.removeprefix("app/")})
    if key in ("lane", "waiting"):
        return Q(state=State.OPEN)
    return Q()


def _query(words: Sequence[str], *, in_title: bool) -> str:
    """Build a query in which each word, of letters and digits only, may be the start of one."""
    if connection.vendor == "sqlite":
        terms = " AND ".join(f'"{word}"*' for word in words)
        return f"title: ({terms})" if in_title else terms
    return " & ".join(f"{word}:*{'A' * in_title}" for word in words)


def logins(start: str, as_of: datetime, most: int) -> list[str]:
    """Return the logins that any item names and that begin with `start`, given in lower case."""
    # The range is for the index. Where punctuation does not sort, it holds too much.
    rows = sql.run(_LOGINS, start, start + _LAST_LOGIN, len(start), start, as_of, most)
    return [login for (login,) in rows]


def _existing(as_of: datetime) -> QuerySet[Item]:
    return Item.objects.filter(not_hidden(), created_at__lte=as_of, gone_at=None)


def _refs(items: QuerySet[Item]) -> list[Ref]:
    return [Ref(*row) for row in items.values_list("repo", "number")]
