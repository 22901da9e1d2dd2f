"""How the archive's events appear in GitHub's timelines."""

import re
from collections.abc import Callable
from typing import Any

from tests.fakehub.archive import Record

Node = dict[str, Any]

_ISSUE_EVENTS = {
    "labeled": "LabeledEvent",
    "unlabeled": "UnlabeledEvent",
    "milestoned": "MilestonedEvent",
    "demilestoned": "DemilestonedEvent",
    "assigned": "AssignedEvent",
    "unassigned": "UnassignedEvent",
    "commented": "IssueComment",
    "renamed": "RenamedTitleEvent",
    "cross_referenced": "CrossReferencedEvent",
    "closed": "ClosedEvent",
    "reopened": "ReopenedEvent",
}
_PULL_EVENTS = _ISSUE_EVENTS | {
    "review_requested": "ReviewRequestedEvent",
    "review_request_removed": "ReviewRequestRemovedEvent",
    "reviewed": "PullRequestReview",
    "committed": "PullRequestCommit",
    "merged": "MergedEvent",
    "force_pushed": "HeadRefForcePushedEvent",
    "ready_for_review": "ReadyForReviewEvent",
    "converted_to_draft": "ConvertToDraftEvent",
}

# For each type of item: the events that it can have, and their GraphQL types.
EVENT_TYPES = {"issue": _ISSUE_EVENTS, "pr": _PULL_EVENTS}

# Each event's name in the `itemTypes` argument, which is its GraphQL type in capitals.
ITEM_TYPES = {
    event: re.sub(r"(?<=.)(?=[A-Z])", "_", type_name).upper()
    for event, type_name in _PULL_EVENTS.items()
}


def user_node(login: str | None) -> Node | None:
    return None if login is None else {"__typename": "User", "login": login}


def actor_node(login: str | None) -> Node | None:
    """As on GitHub, only its type shows that an actor is an app."""
    if login and login.endswith("[bot]"):
        return {"__typename": "Bot", "login": login.removesuffix("[bot]")}
    return user_node(login)


def is_thread_reply(event: Record) -> bool:
    """GitHub's timeline leaves these out. An archive does not mark them, so all that may be are."""
    is_comment = (event.get("state") or "commented").lower() == "commented"
    return event["type"] == "reviewed" and is_comment and not event.get("body")


def label_node(name: str | None) -> Node | None:
    return None if name is None else {"name": name}


def event_node(event: Record, at: str, find_source: Callable[[str], Node | None]) -> Node:
    actor = actor_node(event.get("actor"))
    node: Node = {"__typename": _PULL_EVENTS[event["type"]], "createdAt": at, "actor": actor}
    match event["type"]:
        case "labeled" | "unlabeled":
            node["label"] = label_node(event.get("label"))
        case "milestoned" | "demilestoned":
            node["milestoneTitle"] = event.get("milestone") or ""
        case "assigned" | "unassigned":
            node["assignee"] = actor_node(event.get("user"))
        case "review_requested" | "review_request_removed":
            node["requestedReviewer"] = actor_node(event.get("user"))
        case "commented":
            node.update(author=actor, body=event.get("body") or "")
        case "reviewed":
            state = (event.get("state") or "commented").upper()
            node.update(author=actor, body=event.get("body") or "", submittedAt=at, state=state)
        case "renamed":
            node["previousTitle"] = event.get("from") or ""
            node["currentTitle"] = event.get("to") or ""
        case "cross_referenced":
            node["source"] = find_source(event.get("source") or "")
        case "committed":
            node["commit"] = {
                "committedDate": at,
                "author": {"user": user_node(event.get("actor"))},
            }
    return node
