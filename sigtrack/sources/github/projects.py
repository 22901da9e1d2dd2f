"""Read an organisation's Projects board."""

from dataclasses import dataclass
from typing import Any

from sigtrack.domain.keps.projects import Card
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.errors import NoRepositoryError, NoScopeError, OverloadedError
from sigtrack.sources.github.queries import BOARD_ITEMS
from sigtrack.sources.github.replies import Reply

_LONGEST_VALUE = 1000


@dataclass(frozen=True)
class BoardPage:
    is_public: bool
    cards: list[Card]
    next_after: str | None


def read_board(
    client: Client, board: str, repo: str, *, size: int, after: str | None = None
) -> BoardPage | None:
    """Return the board's drafts and its issues of `repo`, or None if the token finds no board."""
    owner, number = board.split("/")
    try:
        reply = client.query_organization(
            BOARD_ITEMS, owner=owner, number=int(number), first=size, after=after
        )
    except NoRepositoryError:
        return None
    project, errors = reply.repository["projectV2"], {error.type for error in reply.errors}
    # An App is told FORBIDDEN. A fine-grained token may get the nulls alone.
    if errors <= {"FORBIDDEN"} and _is_withheld(project, is_first_page=after is None):
        raise NoScopeError("The token may not read projects.")
    if project is None and "NOT_FOUND" in errors:
        return None
    # An item that the token may not see has no content. Any other null would pass for a removal.
    if project is None or errors - {"FORBIDDEN", "NOT_FOUND"} or None in project["items"]["nodes"]:
        raise OverloadedError("GitHub's reply lacked part of the board.")
    items, cards = project["items"], []
    for node in items["nodes"]:
        content = node["content"] or {}
        is_a_kep = content.get("repository", {}).get("nameWithOwner", "").lower() == repo
        if is_a_kep or content.get("__typename") == "DraftIssue":
            cards.append(_card(board, node, reply))
    more = items["pageInfo"]
    return BoardPage(project["public"], cards, more["endCursor"] if more["hasNextPage"] else None)


def _is_withheld(project: dict[str, Any] | None, *, is_first_page: bool) -> bool:
    if project is None:
        return True
    # Every item has a title among its values. A short last page may well be all redacted.
    nodes = project["items"]["nodes"] or ()
    is_readable = (x and x["content"] and any(x["fieldValues"]["nodes"] or ()) for x in nodes)
    return is_first_page and bool(nodes) and not any(is_readable)


def _card(board: str, node: dict[str, Any], reply: Reply) -> Card:
    fields = {
        value["field"]["name"]: str(said)[:_LONGEST_VALUE]
        for value in node["fieldValues"]["nodes"]
        for key in ("name", "text", "date", "number")
        if value and (said := value.get(key)) is not None
    }
    fields.pop("Title", None)
    content = node["content"]
    return Card(board, node["id"], reply.at, content.get("number"), content["title"], fields)
