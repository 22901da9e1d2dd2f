"""Every GraphQL document that sigtrack sends. None of them writes."""

from sigtrack.domain.items import ItemType

LIST_ITEMS = """
query ListItems(
  $owner: String!, $name: String!, $first: Int!, $order: IssueOrderField!, $labels: [String!],
  $withPulls: Boolean!, $pullStates: [PullRequestState!], $pullsAfter: String,
  $withIssues: Boolean!, $issueStates: [IssueState!], $issuesAfter: String
) {
  repository(owner: $owner, name: $name) {
    pullRequests(
      first: $first, after: $pullsAfter, labels: $labels, states: $pullStates,
      orderBy: {field: $order, direction: DESC}
    ) @include(if: $withPulls) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { number updatedAt }
    }
    issues(
      first: $first, after: $issuesAfter, labels: $labels, states: $issueStates,
      orderBy: {field: $order, direction: DESC}
    ) @include(if: $withIssues) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { number updatedAt }
    }
  }
}
"""

_BY = "createdAt actor { login }"
_ASSIGNEE = "assignee { ... on Actor { login } }"
_REVIEWER = "requestedReviewer { ... on Actor { login } }"
_SOURCE = "number repository { nameWithOwner }"

# For each timeline type: its name in `itemTypes`, and the fields to read.
_ISSUE_EVENTS = {
    "LabeledEvent": ("LABELED_EVENT", f"{_BY} label {{ name }}"),
    "UnlabeledEvent": ("UNLABELED_EVENT", f"{_BY} label {{ name }}"),
    "MilestonedEvent": ("MILESTONED_EVENT", f"{_BY} milestoneTitle"),
    "DemilestonedEvent": ("DEMILESTONED_EVENT", f"{_BY} milestoneTitle"),
    "AssignedEvent": ("ASSIGNED_EVENT", f"{_BY} {_ASSIGNEE}"),
    "UnassignedEvent": ("UNASSIGNED_EVENT", f"{_BY} {_ASSIGNEE}"),
    "IssueComment": ("ISSUE_COMMENT", "createdAt author { login } body"),
    "RenamedTitleEvent": ("RENAMED_TITLE_EVENT", f"{_BY} previousTitle currentTitle"),
    "CrossReferencedEvent": (
        "CROSS_REFERENCED_EVENT",
        f"{_BY} source {{ ... on Issue {{ {_SOURCE} }} ... on PullRequest {{ {_SOURCE} }} }}",
    ),
    "ClosedEvent": ("CLOSED_EVENT", _BY),
    "ReopenedEvent": ("REOPENED_EVENT", _BY),
}
_PULL_EVENTS = _ISSUE_EVENTS | {
    "ReviewRequestedEvent": ("REVIEW_REQUESTED_EVENT", f"{_BY} {_REVIEWER}"),
    "ReviewRequestRemovedEvent": ("REVIEW_REQUEST_REMOVED_EVENT", f"{_BY} {_REVIEWER}"),
    "PullRequestReview": ("PULL_REQUEST_REVIEW", "submittedAt author { login } state body"),
    "PullRequestCommit": (
        "PULL_REQUEST_COMMIT",
        "commit { committedDate author { user { login } } }",
    ),
    "MergedEvent": ("MERGED_EVENT", _BY),
    "HeadRefForcePushedEvent": ("HEAD_REF_FORCE_PUSHED_EVENT", _BY),
    "ReadyForReviewEvent": ("READY_FOR_REVIEW_EVENT", _BY),
    "ConvertToDraftEvent": ("CONVERT_TO_DRAFT_EVENT", _BY),
}
_EVENTS = {ItemType.ISSUE: _ISSUE_EVENTS, ItemType.PR: _PULL_EVENTS}
_TYPE_NAMES = {ItemType.ISSUE: "Issue", ItemType.PR: "PullRequest"}

# An item's paged fields. The timeline's selection depends on the item's type.
CONNECTIONS = {
    ItemType.ISSUE: ("labels", "assignees", "timelineItems"),
    ItemType.PR: ("labels", "assignees", "timelineItems", "files"),
}
_NODE_FIELDS = {"labels": "name", "assignees": "login", "files": "path"}
PAGE_SIZE = 100


def _connection(item_type: ItemType, name: str, paging: str) -> str:
    if name == "timelineItems":
        events = _EVENTS[item_type]
        paging += f", itemTypes: [{', '.join(enum for enum, _ in events.values())}]"
        nodes = "__typename " + " ".join(
            f"... on {event} {{ {fields} }}" for event, (_, fields) in events.items()
        )
    else:
        nodes = _NODE_FIELDS[name]
    return f"{name}({paging}) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ {nodes} }} }}"


def _fragment(item_type: ItemType, own_fields: str) -> str:
    type_name = _TYPE_NAMES[item_type]
    connections = "\n  ".join(
        _connection(item_type, name, "first: $first") for name in CONNECTIONS[item_type]
    )
    return f"""
fragment {type_name}Fields on {type_name} {{
  number title body createdAt updatedAt closedAt
  repository {{ nameWithOwner }} author {{ login }} milestone {{ title }}
  {own_fields}
  {connections}
}}"""


# The two `state` fields have different enum types, so they cannot share a response key.
_FRAGMENTS = _fragment(ItemType.ISSUE, "issueState: state") + _fragment(
    ItemType.PR,
    "pullState: state isDraft baseRefName headRefName additions deletions changedFiles "
    "statusCheckRollup { state }",
)


def item_details(count: int) -> str:
    """Ask for `count` items by number, as $n0, $n1, …; they come back under the same names.

    Numbers, unlike node ids, are also known for linked items and for items from an archive.
    """
    variables = "".join(f", $n{index}: Int!" for index in range(count))
    items = "\n    ".join(
        f"n{index}: issueOrPullRequest(number: $n{index}) "
        "{ __typename ...IssueFields ...PullRequestFields }"
        for index in range(count)
    )
    return f"""
query ItemDetails($owner: String!, $name: String!, $first: Int!{variables}) {{
  repository(owner: $owner, name: $name) {{
    nameWithOwner
    {items}
  }}
}}{_FRAGMENTS}"""


def next_page(item_type: ItemType, connection: str) -> str:
    """Ask for a further page of one of an item's CONNECTIONS."""
    page = _connection(item_type, connection, "first: $first, after: $after")
    return f"""
query NextPage($owner: String!, $name: String!, $number: Int!, $first: Int!, $after: String!) {{
  repository(owner: $owner, name: $name) {{
    issueOrPullRequest(number: $number) {{ ... on {_TYPE_NAMES[item_type]} {{ {page} }} }}
  }}
}}"""


def file_texts(count: int) -> str:
    """Ask for `count` files, as $p0, $p1, … like "HEAD:OWNERS"; they come back as p0, p1, …."""
    variables = "".join(f", $p{index}: String!" for index in range(count))
    files = "\n    ".join(
        f"p{index}: object(expression: $p{index}) {{ __typename ...BlobFields }}"
        for index in range(count)
    )
    return f"""
query FileTexts($owner: String!, $name: String!{variables}) {{
  repository(owner: $owner, name: $name) {{
    isEmpty
    root: object(expression: "HEAD:") {{ __typename }}
    {files}
  }}
}}
fragment BlobFields on Blob {{ text isBinary isTruncated }}"""
