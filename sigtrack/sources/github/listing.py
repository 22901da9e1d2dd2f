"""List repositories' pull requests and issues without their details, and ask which are private."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sigtrack.domain.backfill import Size
from sigtrack.domain.items import ItemType
from sigtrack.domain.subprojects.milestones import Milestone
from sigtrack.domain.times import YEARS, parse_instant
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.errors import NoRepositoryError, OverloadedError
from sigtrack.sources.github.queries import LIST_ITEMS, latest_items, privacy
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
    milestones: tuple[Milestone, ...]  # those that changed last, if they were asked for
    has_every_milestone: bool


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
    with_milestones: bool = False,
) -> Listing:
    """Fetch, in one request, the next page of each type in `after`.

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
        withMilestones=with_milestones,
    )
    return _listing(repo, reply, after)


def list_latest(client: Client, repos: Sequence[str], *, size: int) -> dict[str, Listing]:
    """Fetch each repository's latest updates in one request, leaving out any that gives none."""
    listings = {}
    for repo, reply in client.query_each(latest_items(len(repos)), repos, first=size).items():
        with suppress(OverloadedError):
            listings[repo] = _listing(repo, reply, ItemType)
    return listings


def _listing(repo: str, reply: Reply, kinds: Iterable[ItemType]) -> Listing:
    for error in reply.errors:
        # Any other error may have nulled an item that exists, and we would page past it.
        if error.type not in ("NOT_FOUND", "FORBIDDEN") and error.path[:1] != ("milestones",):
            raise OverloadedError(f"GitHub's list was incomplete. {error.message}")
    node = reply.repository
    try:
        pages = {kind: _page(node[_FIELDS[kind]]) for kind in kinds}
        sized = [kind for kind, name in _FIELDS.items() if f"{name}Newest" in node]
        sizes = {kind: _size(node, _FIELDS[kind]) for kind in sized}
        return Listing(pages, reply.at, bool(node["isPrivate"]), sizes, *_milestones(repo, reply))
    except (KeyError, TypeError, ValueError, AttributeError):
        raise OverloadedError("GitHub's list was not in the form we asked for.") from None


def _milestones(repo: str, reply: Reply) -> tuple[tuple[Milestone, ...], bool]:
    """Return them, and whether they are all. An error may have nulled a date, so it leaves none."""
    page = reply.repository.get("milestones")
    if not page or any(error.path[:1] == ("milestones",) for error in reply.errors):
        return (), False
    found = tuple(
        Milestone(
            repo=repo,
            number=int(node["number"]),
            seen_at=reply.at,
            title=node["title"].strip(),
            created_at=parse_instant(node["createdAt"]),
            due_on=parse_instant(node["dueOn"]) if _is_dated(node) else None,
            closed_at=parse_instant(node["closedAt"]) if node["closedAt"] else None,
        )
        for node in page["nodes"]
        if node
    )
    return found, len(found) == len(page["nodes"]) and not page["pageInfo"]["hasNextPage"]


def _is_dated(milestone: dict[str, Any]) -> bool:
    """A backlog is sometimes due in 2999."""
    return bool(milestone["dueOn"]) and int(milestone["dueOn"].partition("-")[0]) in YEARS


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


def fetch_privacy(client: Client, repos: Sequence[str]) -> dict[str, bool]:
    """Return whether each is private, in one request. One that gives no answer is left out."""
    try:
        replies = client.query_each(privacy(len(repos)), repos)
    except NoRepositoryError:
        return {}
    said = {repo: reply.repository.get("isPrivate") for repo, reply in replies.items()}
    return {repo: answer for repo, answer in said.items() if isinstance(answer, bool)}


def is_private_or_missing(client: Client, repo: str) -> bool:
    """To a token without access, a private repository is one that does not exist."""
    try:
        return client.query_each(privacy(1), [repo])[repo].repository.get("isPrivate") is not False
    except NoRepositoryError:
        return True
