"""Poll the Projects boards. A step reads one board, which is stored only when it is whole."""

from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.domain.backfill import LEFT_BY_POLLS
from sigtrack.domain.keps.projects import SOURCE_NAME, Card, board_url
from sigtrack.sources.github.errors import (
    GitHubError,
    NoScopeError,
    OverloadedError,
    RateLimitedError,
    RefusedError,
)
from sigtrack.sources.github.projects import read_board
from sigtrack.store.items.rebuild import set_private
from sigtrack.store.keps import projects
from sigtrack.store.models import Source
from sigtrack.store.sources import quota_left
from sigtrack.sync import outcomes
from sigtrack.sync.github.credentials import client_for
from sigtrack.sync.leases import Lease

WHAT_THE_SCOPE_ADDS = (
    "A token with the scope read:project would add the release team’s statuses, contacts, docs "
    "statuses and exceptions. Everything else works without it."
)
_PAGE_SIZE = 100
_MOST_PAGES = 100
_AFTER_A_REFUSAL = timedelta(minutes=15)
_WITHOUT_THE_SCOPE = timedelta(hours=6)

_Board = tuple[bool, list[Card] | None]  # whether it is public; its cards, if they were asked for


def names() -> list[str]:
    has_boards = projects.boards_to_poll() or projects.earlier_boards()
    return [SOURCE_NAME] if has_boards and not settings.SIGTRACK.demo else []


def step(source: Source, lease: Lease, now: datetime) -> None:
    """Read one board. The cursor has those `left` in this round, and all ever `read`.

    Once an `hour`, a round also asks whether those that are no longer in use are still public.
    """
    read: list[str] = source.cursor.get("read", [])
    unread = [name for name in projects.earlier_boards() if name not in read]
    in_use, left, hour = (
        projects.boards_to_poll(),
        source.cursor.get("left"),
        source.cursor.get("hour"),
    )
    unused = [name for name in read if name not in in_use]
    if not left:
        last_hour, hour = hour, f"{now:%Y-%m-%dT%H}"
        left = [*in_use, *unread, *(unused if hour != last_hour else ())]
    try:
        if (quota := quota_left(now)) and quota.spare(LEFT_BY_POLLS) <= 0:
            raise RateLimitedError("Pausing, to save quota.", quota.resets_at - now)
        size = max(_PAGE_SIZE >> source.failures, 10)
        found = _read_board(left[0], size, with_cards=left[0] not in unused) if left else None
    except GitHubError as error:
        _note_failure(source, now, error)
        with lease.commit():
            source.save()
        return
    with lease.commit():
        for name in left[:1]:
            _store(source, name, found, now)
        source.cursor = {"left": left[1:], "read": sorted({*read, *left[:1]}), "hour": hour}
        if left[1:]:
            outcomes.advanced(source, now, f"Reading boards, {len(left) - 1} to go")
        else:
            wait = timedelta(seconds=settings.SIGTRACK.file.polling.git_seconds)
            outcomes.caught_up(source, now, now + wait, ", ".join(in_use))
        source.save()


def _read_board(name: str, size: int, *, with_cards: bool) -> _Board | None:
    config, after, cards = settings.SIGTRACK, None, []
    size = size if with_cards else 1
    for _ in range(_MOST_PAGES):
        page = read_board(
            client_for(config), name, config.enhancements_repo, size=size, after=after
        )
        if page is None:
            return None
        if not with_cards:
            return page.is_public, None
        cards += page.cards
        if not (after := page.next_after) or not (page.is_public or config.private):
            return page.is_public, cards
    raise OverloadedError(f"The board {name} has more than {size * _MOST_PAGES:,} items.")


def _store(source: Source, name: str, found: _Board | None, now: datetime) -> None:
    url = board_url(name)
    source.findings = [each for each in source.findings if not each.startswith(f"{url} ")]
    if found is None:
        source.findings.append(f"{url} does not exist, or the token cannot read it.")
        # To a token that cannot read it, one that was made private looks the same.
        if projects.board(name, now):
            set_private(name, is_private=True)
        return
    is_public, cards = found
    set_private(name, is_private=not is_public)
    if not (is_public or settings.SIGTRACK.private):
        source.findings.append(f"{url} is private, and this site is not, so it is left out.")
    elif cards is not None:
        projects.save_board(name, cards, now)


def _note_failure(source: Source, now: datetime, error: GitHubError) -> None:
    match error:
        case NoScopeError():
            source.state, source.progress = Source.State.NO_SCOPE, WHAT_THE_SCOPE_ADDS
            source.due_at = now + _WITHOUT_THE_SCOPE
        case RateLimitedError(wait=wait):
            outcomes.note_error(source, now, error)
            source.state = Source.State.RATE_LIMITED
            source.due_at = now + (wait or timedelta(minutes=1))
        case RefusedError():
            outcomes.failed(source, now, error, _AFTER_A_REFUSAL)
        case _:
            outcomes.stumbled(source, now, error)
