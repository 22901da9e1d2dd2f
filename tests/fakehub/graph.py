"""The store at one moment, as the objects of the schema.

A node is a dict by field name. A field that takes arguments is a function of a dict of them.
"""

import hashlib
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from tests.fakehub.archive import Record
from tests.fakehub.errors import NotFoundError
from tests.fakehub.events import (
    ITEM_TYPES,
    Node,
    actor_node,
    event_node,
    is_thread_reply,
    label_node,
    user_node,
)
from tests.fakehub.history import Event, History, Snapshot
from tests.fakehub.milestones import milestones
from tests.fakehub.paging import connection
from tests.fakehub.projects import organization
from tests.fakehub.store import Item, Repository, Search, Store
from tests.fakehub.times import format_time, parse_time

Arguments = dict[str, Any]

VIEWER = "fakehub"
MAX_FILES = 3000
_TYPE_NAMES = {"issue": "Issue", "pr": "PullRequest"}
_DEFAULT_ORDER = {"field": "CREATED_AT", "direction": "ASC"}
_REFERENCE = re.compile(r"(?P<repo>.+)#(?P<number>\d+)")


class _LazyNode(dict[str, Any]):
    """This node loads its other fields when one is first asked for, which a listing never does."""

    def __init__(self, fields: Node, load_rest: Callable[[], Node]) -> None:
        super().__init__(fields)
        self._load_rest = load_rest

    def __missing__(self, name: str) -> Any:
        rest = self._load_rest()
        self.update(rest)
        return rest[name]


@dataclass(frozen=True)
class Graph:
    store: Store
    now: int
    missing: Collection[str] = ()
    private: Collection[str] = ()

    def root(self, rate_limit: Node, withheld: str | None = None) -> Node:
        return {
            "repository": lambda arguments: self._repository(repository_name(arguments)),
            "organization": lambda arguments: organization(
                self.store.cards, self.now, self.missing, self.private, arguments["login"], withheld
            ),
            "viewer": user_node(VIEWER),
            "rateLimit": rate_limit,
        }

    def _repository(self, name: str) -> Node:
        if name in self.missing:
            raise NotFoundError(f"a Repository with the name '{name}'")
        repository = self.store.repository(name)
        return {
            "nameWithOwner": repository.name,
            "isEmpty": False,
            "isPrivate": name in self.private,
            "object": partial(_git_object, repository),
            "milestones": partial(milestones, repository.milestones, self.now),
            "issues": partial(self._list, repository, "issue"),
            "pullRequests": partial(self._list, repository, "pr"),
            "issueOrPullRequest": partial(self._find, repository),
        }

    def _list(self, repository: Repository, item_type: str, arguments: Arguments) -> Node:
        order = arguments.get("orderBy") or _DEFAULT_ORDER
        states, labels = arguments.get("states"), arguments.get("labels")
        search = Search(
            type=item_type,
            by_update=order["field"] == "UPDATED_AT",
            states=None if states is None else tuple(state.lower() for state in states),
            labels=None if labels is None else tuple(labels),
        )
        return connection(
            repository.listing(search, self.now),
            lambda number: self._item(repository.items[number]),
            order=f"{item_type}-{order['field']}",
            first=arguments["first"],
            after=arguments.get("after"),
            descending=order["direction"] == "DESC",
        )

    def _find(self, repository: Repository, arguments: Arguments) -> Node:
        number = arguments["number"]
        if item := repository.find(number, self.now):
            return self._item(item)
        raise NotFoundError(f"an issue or pull request with the number of {number}")

    def _item(self, item: Item) -> Node:
        summary = {
            "__typename": _TYPE_NAMES[item.type],
            "number": item.number,
            "repository": self._repository(item.repo),
            "createdAt": format_time(item.created_at),
            "updatedAt": format_time(item.last_change(self.now)),
        }
        return _LazyNode(summary, partial(self._details, item))

    def _details(self, item: Item) -> Node:
        record = item.decode()
        history = History.from_record(record)
        snapshot = history.at(self.now)
        versions = _bodies(record, self.now)
        edits = versions[::-1] if len(versions) > 1 else []  # newest first, as on GitHub
        details = {
            "title": snapshot.title,
            "body": versions[-1]["diff"],
            "userContentEdits": partial(_page_of, "edits", edits, dict),
            "author": actor_node(record.get("author")),
            "state": snapshot.state.upper(),
            "closedAt": None if snapshot.closed_at is None else format_time(snapshot.closed_at),
            "milestone": None if snapshot.milestone is None else {"title": snapshot.milestone},
            "labels": partial(_page_of, "labels", snapshot.labels, label_node),
            "assignees": partial(_page_of, "assignees", snapshot.assignees, user_node),
            "timelineItems": partial(self._timeline, history.events),
            "reviews": partial(self._reviews, history.events),
        }
        return details | _pull_details(record, snapshot) if item.type == "pr" else details

    def _timeline(self, events: list[Event], arguments: Arguments) -> Node:
        item_types = arguments.get("itemTypes")
        wanted = set(ITEM_TYPES.values() if item_types is None else item_types)
        past = [
            position
            for position, event in enumerate(events)
            if event.at <= self.now and not is_thread_reply(event.record)
        ]
        shown = [position for position in past if ITEM_TYPES[events[position].type] in wanted]
        page = self._events("timeline", events, shown, arguments)
        # As on GitHub, the count takes no notice of `itemTypes`.
        return page | {"totalCount": len(past)}

    def _reviews(self, events: list[Event], arguments: Arguments) -> Node:
        shown = [n for n, x in enumerate(events) if x.at <= self.now and x.type == "reviewed"]
        return self._events("reviews", events, shown, arguments)

    def _events(
        self, order: str, events: list[Event], shown: list[int], arguments: Arguments
    ) -> Node:
        return connection(
            [(position,) for position in shown],
            lambda n: event_node(events[n].record, format_time(events[n].at), self._source),
            order=order,
            first=arguments["first"],
            after=arguments.get("after"),
        )

    def _source(self, reference: str) -> Node | None:
        match = _REFERENCE.fullmatch(reference)
        if not match:
            return None
        repo, number = match["repo"], int(match["number"])
        item = self.store.repository(repo).find(number, self.now)
        return self._item(item or _placeholder(repo, number))


def _bodies(record: Record, now: int) -> list[Node]:
    """Return the description as first written, and after each edit so far."""
    earlier = record.get("earlier_bodies") or []
    starts = [record["created_at"], *(each["until"] for each in earlier)]
    texts = [*(each["text"] for each in earlier), record.get("body") or ""]
    return [
        {"editedAt": format_time(parse_time(start)), "diff": text}
        for start, text in zip(starts, texts, strict=True)
        if parse_time(start) <= now
    ]


def repository_name(arguments: Arguments) -> str:
    return f"{arguments['owner']}/{arguments['name']}"


def _git_object(repository: Repository, arguments: Arguments) -> Node | None:
    """As on GitHub, a path that does not exist is null, with no error."""
    expression = arguments.get("expression") or ""
    if not expression.startswith("HEAD:"):
        return None
    path = expression.removeprefix("HEAD:")
    text = repository.files.get(path)
    node: Node = {"oid": hashlib.sha256(ascii((path, text)).encode()).hexdigest()[:40]}
    if text is not None:
        is_binary = "\0" in text
        blob = {"text": None if is_binary else text, "isBinary": is_binary, "isTruncated": False}
        return node | blob | {"__typename": "Blob"}
    is_folder = not path or any(held.startswith(f"{path}/") for held in repository.files)
    return node | {"__typename": "Tree"} if is_folder else None


def _placeholder(repo: str, number: int) -> Item:
    """Return a blank issue, for the source of a cross-reference that is not in the archive."""
    times = dict.fromkeys(("created_at", "updated_at"), format_time(0))
    return Item.from_record(
        {"repo": repo, "number": number, "type": "issue", "state": "open", **times}
    )


def _pull_details(record: Record, snapshot: Snapshot) -> Node:
    files = record.get("files")
    return {
        "isDraft": snapshot.draft,
        "baseRefName": record.get("base") or "",
        "headRefName": record.get("head") or "",
        "additions": record.get("additions") or 0,
        "deletions": record.get("deletions") or 0,
        "changedFiles": record.get("changed_files") or 0,
        "statusCheckRollup": _rollup(record),
        "files": None if files is None else partial(_page_of, "files", files[:MAX_FILES], _file),
    }


def _rollup(record: Record) -> Node | None:
    """As on GitHub, Tide counts as a check, and is pending outside the merge pool."""

    def status(name: str, state: str, description: str | None = None) -> Node:
        fields = {"context": name, "state": state, "description": description}
        return {"__typename": "StatusContext", **fields}

    nodes = [status(name, "FAILURE") for name in record.get("failing_jobs") or ()]
    states = {"FAILURE" if nodes else (record.get("checks") or "").upper()} - {""}
    if states and "FAILURE" not in states:
        conclusion = "SUCCESS" if "SUCCESS" in states else None
        nodes.append({"__typename": "CheckRun", "name": "build", "conclusion": conclusion})
    if tide := record.get("tide"):
        nodes.append(status("tide", "SUCCESS" if tide == "In merge pool." else "PENDING", tide))
        states.add(nodes[-1]["state"])
    if not states:
        return None
    return {
        "state": min(states, key=("FAILURE", "PENDING", "SUCCESS").index),
        "contexts": partial(_page_of, "contexts", nodes, lambda node: node),
    }


def _file(path: str) -> Node:
    return {"path": path}


def _page_of(
    order: str, values: Sequence[Any], node_for: Callable[[Any], Node | None], arguments: Arguments
) -> Node:
    return connection(
        [(position,) for position in range(len(values))],
        lambda position: node_for(values[position]),
        order=order,
        first=arguments["first"],
        after=arguments.get("after"),
    )
