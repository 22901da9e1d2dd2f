"""Connections whose cursors hold a sort key, so that they survive changes to the list."""

from base64 import b64decode, b64encode
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from tests.fakehub.errors import QueryError
from tests.fakehub.events import Node

Key = tuple[int, ...]


def connection(
    keys: Sequence[Key],
    node_for: Callable[..., Node | None],
    *,
    order: str,
    first: int,
    after: str | None,
    descending: bool = False,
) -> Node:
    """Return one page of the ascending `keys`. `node_for` is given the last part of a key.

    `order` names what the keys mean, so that a cursor from another kind of list is refused.
    """
    if descending:
        end = len(keys) if after is None else bisect_left(keys, _decode(after, order))
        page, has_next = keys[max(end - first, 0) : end][::-1], end > first
    else:
        start = 0 if after is None else bisect_right(keys, _decode(after, order))
        page, has_next = keys[start : start + first], start + first < len(keys)
    end_cursor = _encode(page[-1], order) if page else None
    return {
        "totalCount": len(keys),
        "pageInfo": {"hasNextPage": has_next, "endCursor": end_cursor},
        "nodes": [node_for(key[-1]) for key in page],
    }


def _encode(key: Key, order: str) -> str:
    return b64encode(":".join([order, *map(str, key)]).encode()).decode()


def _decode(cursor: str, order: str) -> Key:
    try:
        cursor_order, *key = b64decode(cursor, validate=True).decode().split(":")
        if cursor_order == order and key:
            return tuple(map(int, key))
    except ValueError:
        pass
    raise QueryError(f"`{cursor}` is not a cursor of this list.", "INVALID_CURSOR_ARGUMENTS")
