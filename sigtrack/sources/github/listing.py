"""Paging through a repository's pull requests and issues, newest first, without their details."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sigtrack.domain.items import ItemType
from sigtrack.domain.times import parse_instant
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.errors import OverloadedError
from sigtrack.sources.github.queries import LIST_ITEMS

_FIELDS = {ItemType.PR: "pullRequests", ItemType.ISSUE: "issues"}


class Order(StrEnum):
    CREATED = "CREATED_AT"
    UPDATED = "UPDATED_AT"


@dataclass(frozen=True)
class Listed:
    number: int
    updated_at: datetime


@dataclass(frozen=True)
class Page:
    items: tuple[Listed, ...]
    total: int
    next_cursor: str | None


@dataclass(frozen=True)
class Listing:
    pages: dict[ItemType, Page]
    at: datetime  # by GitHub's clock


def list_items(
    client: Client,
    repo: str,
    after: Mapping[ItemType, str | None],
    *,
    size: int,
    order: Order,
    label: str | None = None,
    open_only: bool = False,
) -> Listing:
    """One request for the next page of each type in `after`."""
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
    )
    for error in reply.errors:
        # Any other error may have nulled an item that exists, and we would page past it.
        if error.type not in ("NOT_FOUND", "FORBIDDEN"):
            raise OverloadedError(f"GitHub's list was incomplete. {error.message}")
    try:
        return Listing({kind: _page(reply.repository[_FIELDS[kind]]) for kind in after}, reply.at)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise OverloadedError("GitHub's list was not in the form we asked for.") from None


def _page(connection: dict[str, Any]) -> Page:
    info = connection["pageInfo"]
    return Page(
        items=tuple(
            Listed(int(node["number"]), parse_instant(node["updatedAt"]))
            for node in connection["nodes"]
            if node
        ),
        total=int(connection["totalCount"]),
        next_cursor=info["endCursor"] if info["hasNextPage"] else None,
    )
