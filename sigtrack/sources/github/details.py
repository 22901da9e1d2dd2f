"""Fetch items whole: every label, file and event, through as many pages as that takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sigtrack.domain.errors import InputError
from sigtrack.domain.history.replay import check_size
from sigtrack.domain.items import Item, ItemType
from sigtrack.sources.github import queries
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.errors import OverloadedError
from sigtrack.sources.github.nodes import item_type, read_item
from sigtrack.sources.github.replies import FieldError

# Fields that the domain allows to be unknown, so that an error in one does not cost the item.
_DISPENSABLE = {"files", "statusCheckRollup", "userContentEdits"}
_MAX_PAGES = 1000


@dataclass(frozen=True)
class FetchedItem:
    number: int
    item: Item
    at: datetime  # by GitHub's clock


@dataclass(frozen=True)
class NotFound:
    number: int


@dataclass(frozen=True)
class Broken:
    number: int
    reason: str


Result = FetchedItem | NotFound | Broken


def fetch_items(
    client: Client,
    repo: str,
    numbers: Sequence[int],
    page_size: int = queries.PAGE_SIZE,
    *,
    with_edits: bool = False,
) -> Iterator[Result]:
    """Yield each item once it is complete, so that a later failure loses none of those."""
    variables = {f"n{index}": number for index, number in enumerate(numbers)}
    reply = client.query(
        queries.item_details(len(numbers)), repo, first=page_size, withEdits=with_edits, **variables
    )
    unanswered = False
    for alias, number in variables.items():
        node = reply.repository.get(alias)
        errors = [error for error in reply.errors if error.path[:1] == (alias,)]
        if node is None and any(error.type == "NOT_FOUND" for error in errors):
            yield NotFound(number)
        elif harm := _harm(errors):
            yield Broken(number, harm)
        elif node is None:  # with no error to explain it, null does not mean deleted
            unanswered = True
        else:
            try:
                if _was_transferred(node, number, reply.repository):
                    yield NotFound(number)
                    continue
                _follow_pages(client, repo, number, node, page_size)
                check_size(item := read_item(repo, node))
                yield FetchedItem(number, item, reply.at)
            except InputError as error:
                yield Broken(number, f"It cannot be stored: {error}")
            except (KeyError, TypeError, ValueError, AttributeError) as error:
                yield Broken(number, f"GitHub's reply for it could not be read ({error!r:.200}).")
    if unanswered:
        raise OverloadedError("GitHub left items out of its reply.")


def _harm(errors: Sequence[FieldError]) -> str | None:
    """Return an error that leaves the item incomplete. A deleted or private part does not."""
    for error in errors:
        inside = error.path[1:]
        is_hidden_part = bool(inside) and error.type in ("NOT_FOUND", "FORBIDDEN")
        if not is_hidden_part and not _DISPENSABLE.intersection(inside[:1]):
            return error.message
    return None


def _was_transferred(node: dict[str, Any], number: int, repository: dict[str, Any]) -> bool:
    here = (repository["nameWithOwner"], number)
    return (node["repository"]["nameWithOwner"], node["number"]) != here


def _follow_pages(client: Client, repo: str, number: int, node: dict[str, Any], size: int) -> None:
    kind: ItemType = item_type(node)
    for name in queries.CONNECTIONS[kind]:
        page = node[name]
        for _ in range(_MAX_PAGES):
            if page is None or not page["pageInfo"]["hasNextPage"]:
                break
            after = page["pageInfo"]["endCursor"]
            reply = client.query(
                queries.next_page(kind, name), repo, number=number, first=size, after=after
            )
            if harm := _harm(reply.errors):
                raise OverloadedError(harm)
            page = reply.repository["issueOrPullRequest"][name]
            node[name]["nodes"] += page["nodes"] if page else []
        else:
            raise ValueError(f"its {name} have no end")
