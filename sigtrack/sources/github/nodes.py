"""Read GraphQL nodes as the domain's items. Almost any person, label or list entry can be null."""

from heapq import merge
from itertools import pairwise
from operator import attrgetter, itemgetter
from typing import Any

from sigtrack.domain.items import (
    APP_SUFFIX,
    EarlierBody,
    Event,
    EventType,
    Item,
    ItemType,
    ReviewState,
    State,
)
from sigtrack.domain.prow import cut_comment
from sigtrack.domain.times import parse_instant
from sigtrack.sources.github.checks import read_checks

Node = dict[str, Any]

# For each timeline type: our type, and the path to its subject.
_EVENTS: dict[str, tuple[EventType, tuple[str, ...]]] = {
    "LabeledEvent": (EventType.LABELED, ("label", "name")),
    "UnlabeledEvent": (EventType.UNLABELED, ("label", "name")),
    "MilestonedEvent": (EventType.MILESTONED, ("milestoneTitle",)),
    "DemilestonedEvent": (EventType.DEMILESTONED, ("milestoneTitle",)),
    "AssignedEvent": (EventType.ASSIGNED, ("assignee",)),
    "UnassignedEvent": (EventType.UNASSIGNED, ("assignee",)),
    "ReviewRequestedEvent": (EventType.REVIEW_REQUESTED, ("requestedReviewer",)),
    "ReviewRequestRemovedEvent": (EventType.REVIEW_REQUEST_REMOVED, ("requestedReviewer",)),
    "RenamedTitleEvent": (EventType.RENAMED, ("currentTitle",)),
    "IssueComment": (EventType.COMMENTED, ()),
    "CrossReferencedEvent": (EventType.CROSS_REFERENCED, ()),
    "ClosedEvent": (EventType.CLOSED, ()),
    "ReopenedEvent": (EventType.REOPENED, ()),
    "MergedEvent": (EventType.MERGED, ()),
    "HeadRefForcePushedEvent": (EventType.FORCE_PUSHED, ()),
    "ReadyForReviewEvent": (EventType.READY_FOR_REVIEW, ()),
    "ConvertToDraftEvent": (EventType.CONVERTED_TO_DRAFT, ()),
}


def item_type(node: Node) -> ItemType:
    return {"PullRequest": ItemType.PR, "Issue": ItemType.ISSUE}[node["__typename"]]


def read_item(repo: str, node: Node) -> Item:
    timeline = (_read_event(entry) for entry in node["timelineItems"]["nodes"] if entry)
    reviews = _read_reviews(node["reviews"]) if "reviews" in node else []
    return Item(
        repo=repo,
        number=node["number"],
        type=item_type(node),
        title=node["title"] or "",
        body=node["body"] or "",
        author=_text(node, "author") or None,
        created_at=parse_instant(node["createdAt"]),
        updated_at=parse_instant(node["updatedAt"]),
        closed_at=parse_instant(node["closedAt"]) if node["closedAt"] else None,
        state=State((node.get("pullState") or node["issueState"]).lower()),
        labels=_names(node["labels"], "name"),
        milestone=_text(node, "milestone", "title") or None,
        assignees=_names(node["assignees"], "login"),
        events=tuple(merge(reviews, filter(None, timeline), key=attrgetter("at"))),
        draft=bool(node.get("isDraft")),
        base=node.get("baseRefName") or None,
        head=node.get("headRefName") or None,
        additions=node.get("additions"),
        deletions=node.get("deletions"),
        changed_files=node.get("changedFiles"),
        files=_names(node["files"], "path") if node.get("files") else (),
        earlier_bodies=_earlier_bodies(node),
        **read_checks(node.get("statusCheckRollup")),
    )


def _earlier_bodies(node: Node) -> tuple[EarlierBody, ...]:
    """Each edit holds the whole text after it, and the oldest is the text as it was first written.

    One that was deleted leaves the text before it standing. Before those that GitHub kept, the text
    is unknown, and so lists nothing.
    """
    edits = (node.get("userContentEdits") or {}).get("nodes") or ()
    kept = [x for x in reversed(edits) if x and x["diff"] is not None]
    texts = sorted(((parse_instant(x["editedAt"]), x["diff"]) for x in kept), key=itemgetter(0))
    created_at = parse_instant(node["createdAt"])
    pairs = pairwise([(created_at, ""), *texts])
    return tuple(EarlierBody(text, until) for (at, text), (until, _) in pairs if at < until)


def _read_reviews(connection: Node) -> list[Event]:
    """Return the reviews, oldest first. One that is not submitted is its author's draft."""
    reviews = (
        Event(
            parse_instant(node["submittedAt"]),
            EventType.REVIEWED,
            _text(node, "author") or None,
            ReviewState(node["state"].lower()).value,
            cut_comment(node["body"] or ""),
        )
        for node in connection["nodes"]
        if node and node["submittedAt"]
    )
    return sorted(reviews, key=attrgetter("at"))


def _read_event(node: Node) -> Event | None:
    actor = _text(node, "actor") or _text(node, "author") or None
    text = cut_comment(node["body"]) if node.get("body") else _text(node, "previousTitle")
    match node["__typename"]:
        case "PullRequestCommit" if node["commit"]:
            author = _text(node, "commit", "author", "user", "login") or None
            return Event(
                parse_instant(node["commit"]["committedDate"]), EventType.COMMITTED, author
            )
        case "CrossReferencedEvent" if _is_from_private(node):
            return None  # only a token that can read the other repository is told of it
        case name if name in _EVENTS:
            event_type, path = _EVENTS[name]
            subject = _text(node, *path) or _referrer(node)
            return Event(parse_instant(node["createdAt"]), event_type, actor, subject, text)
    return None


def _is_from_private(node: Node) -> bool:
    return bool(((node.get("source") or {}).get("repository") or {}).get("isPrivate"))


def _referrer(node: Node) -> str:
    repo = _text(node, "source", "repository", "nameWithOwner")
    return f"{repo}#{node['source']['number']}" if repo else ""


def _names(connection: Node, field: str) -> tuple[str, ...]:
    return tuple(entry[field] for entry in connection["nodes"] if entry)


def _text(node: Any, *path: str) -> str:
    """An account stands for its login. An app's is spelt as on GitHub's pages."""
    for key in path:
        node = node.get(key) if node else None
    if isinstance(node, dict) and (login := node.get("login")):
        is_app = node.get("__typename") == "Bot"
        node = login.removesuffix(APP_SUFFIX) + APP_SUFFIX if is_app else login
    return node if isinstance(node, str) else ""
