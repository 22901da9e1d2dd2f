"""Store the Projects boards, and read how each stood at a moment."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.conf import settings

from sigtrack.domain.keps.exception_requests import ExceptionRequest
from sigtrack.domain.keps.projects import EARLY_BOARDS, Card, ProjectBoard
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Schedule
from sigtrack.domain.times import FOREVER
from sigtrack.store import models
from sigtrack.store.cache import Version, cached, writing
from sigtrack.store.files import releases
from sigtrack.store.items import visibility

_COLUMNS = ("board", "uid", "seen_at", "issue", "title", "fields")


def release_boards() -> dict[Release, str]:
    config = settings.SIGTRACK
    early = EARLY_BOARDS if config.enhancements_repo == "kubernetes/enhancements" else {}
    return early | releases.linked_boards() | config.file.boards


def boards_to_poll() -> list[str]:
    """Return the boards in use. An earlier release's board no longer changes."""
    boards, recent = release_boards(), sorted(releases.schedules(FOREVER))[-2:]
    of_sigs = (table.board for table in settings.SIGTRACK.file.sigs.values())
    return list(dict.fromkeys(filter(None, (*map(boards.get, recent[::-1]), *of_sigs))))


def earlier_boards() -> list[str]:
    boards = release_boards()
    scheduled = (boards[x] for x in sorted(releases.schedules(FOREVER))[::-1] if x in boards)
    return [name for name in scheduled if name not in boards_to_poll()]


def board(name: str | None, as_of: datetime) -> ProjectBoard | None:
    """Return the board as it stood then, or None if nothing of it had been read."""
    cards = {card.id: card for card in _versions(name) if card.seen_at <= as_of}
    held = tuple(card for card in cards.values() if card.fields is not None)
    return ProjectBoard(name, held) if name and held else None


def exceptions(schedule: Schedule, as_of: datetime) -> list[ExceptionRequest] | None:
    """Return the requests on the release's board, or None if that has never been read."""
    name = release_boards().get(schedule.release)
    if then := board(name, as_of):
        return then.exceptions(schedule)
    if not ((versions := _versions(name)) and (first := board(name, versions[0].seen_at))):
        return None
    return [stood for each in first.exceptions(schedule) if (stood := each.by_its_dates(as_of))]


def save_board(name: str, cards: Collection[Card], now: datetime) -> None:
    """Store all the cards that are on a board. Only a card that has changed takes a row."""
    last = {card.id: card for card in _read(name)}
    seen = {card.id: card for card in cards}
    for card in (
        *seen.values(),
        *(replace(x, fields=None) for x in last.values() if x.id not in seen),
    ):
        if card.id not in last or replace(card, seen_at=last[card.id].seen_at) != last[card.id]:
            save_card(replace(card, seen_at=now))


@writing(Version.DATA)
def save_card(card: Card) -> None:
    values = {"issue": card.issue, "title": card.title, "fields": card.fields}
    models.Card.objects.update_or_create(
        board=card.board, uid=card.id, seen_at=card.seen_at, defaults=values
    )


@writing(Version.DATA)
def clear_titles(titles: Mapping[int, str]) -> None:
    """Blank these issues' cards, matching by number and title since a card names no repository."""
    cards = models.Card.objects.exclude(issue=None)
    for uid, number, title in list(cards.values_list("uid", "issue", "title").distinct()):
        if titles.get(number or 0) == title:
            cards.filter(uid=uid).update(title="")


def every_card() -> Iterator[Card]:
    rows = models.Card.objects.order_by("board", "seen_at", "uid").values_list(*_COLUMNS)
    return map(_card, rows.iterator())


@cached(Version.DATA)
def _versions(name: str | None) -> tuple[Card, ...]:
    hidden = visibility.hidden()
    cards = _read(name) if name and name not in hidden else []
    if settings.SIGTRACK.enhancements_repo in hidden:  # a card repeats its issue's title
        return tuple(card for card in cards if card.issue is None)
    return tuple(cards)


def _read(name: str) -> list[Card]:
    rows = models.Card.objects.filter(board=name).order_by("seen_at", "pk")
    return list(map(_card, rows.values_list(*_COLUMNS)))


def _card(row: tuple[Any, ...]) -> Card:
    """Build a card with its fields sorted, since PostgreSQL does not keep their order."""
    card = Card(*row)
    return replace(card, fields=card.fields and dict(sorted(card.fields.items())))
