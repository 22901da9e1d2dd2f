"""Run SQL where the ORM would cost more than the query, as for timelines and who is active."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from itertools import groupby
from typing import Any

from django.db import connection

from sigtrack.domain.items import Event, EventType, Ref
from sigtrack.store.fields import InstantField, instant

_EVENTS = """
    SELECT item.number, event.at, event.type, event.actor, event.subject, event.text
    FROM store_item AS item JOIN store_event AS event ON event.item_id = item.id
    WHERE item.repo = %s AND item.number IN ({numbers}) AND event.at > %s AND event.at <= %s
        AND event.type IN ({types})
        {muted}
    ORDER BY item.number, event.at, event.position
"""
_MUTED = """
    AND NOT (event.type IN ('commented', 'review_requested') AND COALESCE(event.actor, '') IN ({}))
    AND NOT (
        event.type IN ('commented', 'reviewed') AND event.text = ''
        AND COALESCE(event.actor, '') = COALESCE(item.author, '')
    )
"""
_HEADLINES = """
    SELECT item.number, span.type, span.state, span.title
    FROM store_item AS item JOIN store_span AS span ON span.item_id = item.id
    WHERE item.repo = %s AND item.number IN ({numbers}) AND span.start <= %s AND span."end" > %s
"""
# One look into the index for each person, however much they have done.
_LAST_ACTIVE = """
    SELECT login, (
        SELECT at FROM store_event WHERE LOWER(actor) = login AND at > %s AND at <= %s
        ORDER BY at DESC LIMIT 1
    )
    FROM (SELECT column1 AS login FROM (VALUES {logins}) AS given) AS people
"""

_INSTANT: InstantField[datetime, datetime] = InstantField()
_EVENT_TYPES = {kind.value: kind for kind in EventType}


def events(
    refs: Collection[Ref],
    types: Collection[EventType],
    since: datetime,
    until: datetime,
    muted: Collection[str],
) -> Iterator[tuple[Ref, list[Event]]]:
    """Yield each item's events in (since, until], oldest first."""
    for repo, numbers in _by_repo(refs):
        query = _EVENTS.format(
            numbers=numbers,
            types=_marks(types),
            muted=_MUTED.format(_marks(muted)) if muted else "",
        )
        rows = run(query, repo, since, until, *map(str, types), *muted)
        for number, of_item in groupby(rows, key=lambda row: row[0]):
            timeline = [
                Event(instant(at), _EVENT_TYPES[kind], actor, subject, text)
                for _, at, kind, actor, subject, text in of_item
            ]
            yield Ref(repo, number), timeline


def headlines(refs: Collection[Ref], as_of: datetime) -> Iterator[tuple[Ref, str, str, str]]:
    """Yield each item that existed, with its type, its state and its title."""
    for repo, numbers in _by_repo(refs):
        rows = run(_HEADLINES.format(numbers=numbers), repo, as_of, as_of)
        yield from ((Ref(repo, number), kind, state, title) for number, kind, state, title in rows)


def last_active(logins: Collection[str], since: datetime, as_of: datetime) -> dict[str, datetime]:
    """Return when each person last did anything in that time, in any repository.

    Logins are in lower case.
    """
    query = _LAST_ACTIVE.format(logins=", ".join(["(%s)"] * len(logins)))
    return {login: instant(at) for login, at in run(query, since, as_of, *logins) if at}


def _marks(values: Collection[object]) -> str:
    return ", ".join(["%s"] * len(values))


def _by_repo(refs: Collection[Ref]) -> Iterator[tuple[str, str]]:
    for repo, group in groupby(sorted(refs), key=lambda ref: ref.repo):
        yield repo, _numbers(ref.number for ref in group)


def _numbers(numbers: Iterable[int]) -> str:
    """Numbers go into the query's text, since there may be more than it can take parameters."""
    return ", ".join(f"{number:d}" for number in numbers)


def run(query: str, *values: str | int | datetime) -> list[Any]:
    prepared = [
        _INSTANT.get_db_prep_value(x, connection) if isinstance(x, datetime) else x for x in values
    ]
    with connection.cursor() as cursor:
        cursor.execute(query, prepared)
        return list(cursor.fetchall())
