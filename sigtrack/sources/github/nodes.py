"""GraphQL nodes as the domain's items. Almost any person, label or list entry can be null."""

from typing import Any

from sigtrack.domain.items import CheckState, Event, EventType, Item, ItemType, ReviewState, State
from sigtrack.domain.prow import keep_commands
from sigtrack.domain.times import parse_instant

Node = dict[str, Any]

# For each timeline type: our type, and the path to its subject.
_EVENTS: dict[str, tuple[EventType, tuple[str, ...]]] = {
    "LabeledEvent": (EventType.LABELED, ("label", "name")),
    "UnlabeledEvent": (EventType.UNLABELED, ("label", "name")),
    "MilestonedEvent": (EventType.MILESTONED, ("milestoneTitle",)),
    "DemilestonedEvent": (EventType.DEMILESTONED, ("milestoneTitle",)),
    "AssignedEvent": (EventType.ASSIGNED, ("assignee", "login")),
    "UnassignedEvent": (EventType.UNASSIGNED, ("assignee", "login")),
    "ReviewRequestedEvent": (EventType.REVIEW_REQUESTED, ("requestedReviewer", "login")),
    "ReviewRequestRemovedEvent": (EventType.REVIEW_REQUEST_REMOVED, ("requestedReviewer", "login")),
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
_CHECKS = {
    "SUCCESS": CheckState.SUCCESS,
    "FAILURE": CheckState.FAILURE,
    "ERROR": CheckState.FAILURE,
    "PENDING": CheckState.PENDING,
    "EXPECTED": CheckState.PENDING,
}


def item_type(node: Node) -> ItemType:
    return {"PullRequest": ItemType.PR, "Issue": ItemType.ISSUE}[node["__typename"]]


def read_item(repo: str, node: Node) -> Item:
    events = (_read_event(entry) for entry in node["timelineItems"]["nodes"] if entry)
    return Item(
        repo=repo,
        number=node["number"],
        type=item_type(node),
        title=node["title"] or "",
        body=node["body"] or "",
        author=_text(node, "author", "login") or None,
        created_at=parse_instant(node["createdAt"]),
        updated_at=parse_instant(node["updatedAt"]),
        closed_at=parse_instant(node["closedAt"]) if node["closedAt"] else None,
        state=State((node.get("pullState") or node["issueState"]).lower()),
        labels=_names(node["labels"], "name"),
        milestone=_text(node, "milestone", "title") or None,
        assignees=_names(node["assignees"], "login"),
        events=tuple(event for event in events if event),
        draft=bool(node.get("isDraft")),
        base=node.get("baseRefName") or None,
        head=node.get("headRefName") or None,
        additions=node.get("additions"),
        deletions=node.get("deletions"),
        changed_files=node.get("changedFiles"),
        files=_names(node["files"], "path") if node.get("files") else (),
        checks=_CHECKS.get(_text(node, "statusCheckRollup", "state")),
    )


def _read_event(node: Node) -> Event | None:
    actor = _text(node, "actor", "login") or _text(node, "author", "login") or None
    text = keep_commands(node["body"]) if node.get("body") else _text(node, "previousTitle")
    match node["__typename"]:
        case "PullRequestCommit" if node["commit"]:
            author = _text(node, "commit", "author", "user", "login") or None
            return Event(
                parse_instant(node["commit"]["committedDate"]), EventType.COMMITTED, author
            )
        case "PullRequestReview" if node["submittedAt"]:  # a pending review is its author's draft
            state = ReviewState(node["state"].lower()).value
            return Event(parse_instant(node["submittedAt"]), EventType.REVIEWED, actor, state, text)
        case name if name in _EVENTS:
            event_type, path = _EVENTS[name]
            subject = _text(node, *path) or _referrer(node)
            return Event(parse_instant(node["createdAt"]), event_type, actor, subject, text)
    return None


def _referrer(node: Node) -> str:
    repo = _text(node, "source", "repository", "nameWithOwner")
    return f"{repo}#{node['source']['number']}" if repo else ""


def _names(connection: Node, field: str) -> tuple[str, ...]:
    return tuple(entry[field] for entry in connection["nodes"] if entry)


def _text(node: Any, *path: str) -> str:
    for key in path:
        node = node.get(key) if node else None
    return node if isinstance(node, str) else ""
