"""Paging through a repository's pull requests and issues, newest first, without their details."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sigtrack.domain.backfill import Size
from sigtrack.domain.items import ItemType
from sigtrack.domain.times import parse_instant
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.errors import OverloadedError
from sigtrack.sources.github.queries import LIST_ITEMS, latest_items
from sigtrack.sources.github.replies import Reply

_FIELDS = {ItemType.PR: "pullRequests", ItemType.ISSUE: "issues"}


class ListOrder(StrEnum):
    CREATED = "CREATED_AT"
    UPDATED = "UPDATED_AT"


@dataclass(frozen=True)
class ListedItem:
    number: int
    updated_at: datetime


@dataclass(frozen=True)
class Page:
    items: tuple[ListedItem, ...]
    total: int
    next_cursor: str | None


@dataclass(frozen=True)
class Listing:
    pages: dict[ItemType, Page]
    at: datetime  # by GitHub's clock
    is_private: bool
    sizes: dict[ItemType, Size]  # if they were asked for


def list_items(
    client: Client,
    repo: str,
    after: Mapping[ItemType, str | None],
    *,
    size: int,
    order: ListOrder,
    label: str | None = None,
    open_only: bool = False,
    sizes_for: Sequence[str] | None = None,
) -> Listing:
    """One request for the next page of each type in `after`.

    With `sizes_for`, it also counts the items that have any of those labels, or else all.
    """
    states = ["OPEN"] if open_only else None
    reply = client.query(
        LIST_ITEMS,
        repo,
        first=size,
        order=order,
        labels=[label] if label else None,
        withPulls=ItemType.PR in after,
        pullStates=states,
        pullsAfter=after.get(ItemType.PR),
        withIssues=ItemType.ISSUE in after,
        issueStates=states,
        issuesAfter=after.get(ItemType.ISSUE),
        withSizes=sizes_for is not None,
        sizeLabels=sizes_for or None,
    )
    return _listing(reply, after)


def list_latest(client: Client, repos: Sequence[str], *, size: int) -> dict[str, Listing]:
    """One request for the first page by update of each. One that gives no list is left out."""
    listings = {}
    for repo, reply in client.query_each(latest_items(len(repos)), repos, first=size).items():
        with suppress(OverloadedError):
            listings[repo] = _listing(reply, ItemType)
    return listings


def _listing(reply: Reply, kinds: Iterable[ItemType]) -> Listing:
    for error in reply.errors:
        # Any other error may have nulled an item that exists, and we would page past it.
        if error.type not in ("NOT_FOUND", "FORBIDDEN"):
            raise OverloadedError(f"GitHub's list was incomplete. {error.message}")
    node = reply.repository
    try:
        pages = {kind: _page(node[_FIELDS[kind]]) for kind in kinds}
        sized = [kind for kind, name in _FIELDS.items() if f"{name}Newest" in node]
        sizes = {kind: _size(node, _FIELDS[kind]) for kind in sized}
        return Listing(pages, reply.at, bool(node["isPrivate"]), sizes)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise OverloadedError("GitHub's list was not in the form we asked for.") from None


def _size(repository: dict[str, Any], name: str) -> Size:
    newest = repository[f"{name}Newest"]
    return Size(
        total=int(newest["totalCount"]),
        labelled=int(repository[f"{name}Labelled"]["totalCount"]),
        newest=tuple(parse_instant(node["createdAt"]) for node in newest["nodes"] if node),
    )


def _page(connection: dict[str, Any]) -> Page:
    info = connection["pageInfo"]
    return Page(
        items=tuple(
            ListedItem(int(node["number"]), parse_instant(node["updatedAt"]))
            for node in connection["nodes"]
            if node
        ),
        total=int(connection["totalCount"]),
        next_cursor=info["endCursor"] if info["hasNextPage"] else None,
    )
