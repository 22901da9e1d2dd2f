"""These are all the GraphQL documents that sigtrack sends. None of them writes."""

from collections.abc import Sequence

from sigtrack.domain.items import ItemType

_PAGE = "totalCount pageInfo { hasNextPage endCursor } nodes { number updatedAt }"
_NEWEST = "orderBy: {field: CREATED_AT, direction: DESC}"
_LATEST = "orderBy: {field: UPDATED_AT, direction: DESC}"
_MILESTONES = "pageInfo { hasNextPage } nodes { number title createdAt dueOn closedAt }"
_MILESTONES_POLLED = 20  # the daily scan reads more

LIST_ITEMS = f"""
query ListItems(
  $owner: String!, $name: String!, $first: Int!, $order: IssueOrderField!, $labels: [String!],
  $withPulls: Boolean!, $pullStates: [PullRequestState!], $pullsAfter: String,
  $withIssues: Boolean!, $issueStates: [IssueState!], $issuesAfter: String,
  $withSizes: Boolean = false, $sizeLabels: [String!], $withMilestones: Boolean = false
) {{
  repository(owner: $owner, name: $name) {{
    isPrivate
    pullRequests(
      first: $first, after: $pullsAfter, labels: $labels, states: $pullStates,
      orderBy: {{field: $order, direction: DESC}}
    ) @include(if: $withPulls) {{ {_PAGE} }}
    issues(
      first: $first, after: $issuesAfter, labels: $labels, states: $issueStates,
      orderBy: {{field: $order, direction: DESC}}
    ) @include(if: $withIssues) {{ {_PAGE} }}
    milestones(first: $first, {_LATEST}) @include(if: $withMilestones) {{ {_MILESTONES} }}
    ... @include(if: $withSizes) {{
      pullRequestsNewest: pullRequests(first: $first, {_NEWEST}) {{
        totalCount nodes {{ createdAt }}
      }}
      issuesNewest: issues(first: $first, {_NEWEST}) {{ totalCount nodes {{ createdAt }} }}
      pullRequestsLabelled: pullRequests(first: 1, labels: $sizeLabels) {{ totalCount }}
      issuesLabelled: issues(first: 1, labels: $sizeLabels) {{ totalCount }}
    }}
  }}
}}
"""

# Only the type tells an app from a person: GraphQL leaves "[bot]" off its login.
_WHO = "{ __typename login }"
_BY = f"createdAt actor {_WHO}"
_ASSIGNEE = f"assignee {{ ... on Actor {_WHO} }}"
_REVIEWER = f"requestedReviewer {{ ... on Actor {_WHO} }}"
_CHECKS = (
    "statusCheckRollup { state contexts(first: 100) { pageInfo { hasNextPage } nodes { "
    "... on StatusContext { context state description } ... on CheckRun { name conclusion } } } }"
)
_EDITS = "userContentEdits(first: 100) @include(if: $withEdits) { nodes { editedAt diff } }"
_SOURCE = "number repository { nameWithOwner isPrivate }"

# For each timeline type: its name in `itemTypes`, and the fields to read.
_ISSUE_EVENTS = {
    "LabeledEvent": ("LABELED_EVENT", f"{_BY} label {{ name }}"),
    "UnlabeledEvent": ("UNLABELED_EVENT", f"{_BY} label {{ name }}"),
    "MilestonedEvent": ("MILESTONED_EVENT", f"{_BY} milestoneTitle"),
    "DemilestonedEvent": ("DEMILESTONED_EVENT", f"{_BY} milestoneTitle"),
    "AssignedEvent": ("ASSIGNED_EVENT", f"{_BY} {_ASSIGNEE}"),
    "UnassignedEvent": ("UNASSIGNED_EVENT", f"{_BY} {_ASSIGNEE}"),
    "IssueComment": ("ISSUE_COMMENT", f"createdAt author {_WHO} body"),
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

# An item's paged fields. The timeline's selection depends on the item's type. Reviews have a field
# of their own, since the timeline leaves out replies in review threads.
CONNECTIONS = {
    ItemType.ISSUE: ("labels", "assignees", "timelineItems"),
    ItemType.PR: ("labels", "assignees", "timelineItems", "reviews", "files"),
}
_NODE_FIELDS = {
    "labels": "name",
    "assignees": "login",
    "reviews": f"submittedAt author {_WHO} state body",
    "files": "path",
}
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
  repository {{ nameWithOwner }} author {_WHO} milestone {{ title }}
  {own_fields}
  {connections}
}}"""


# The two `state` fields have different enum types, so they cannot share a response key.
_FRAGMENTS = _fragment(ItemType.ISSUE, f"issueState: state {_EDITS}") + _fragment(
    ItemType.PR,
    f"pullState: state isDraft baseRefName headRefName additions deletions changedFiles {_CHECKS}",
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
query ItemDetails(
  $owner: String!, $name: String!, $first: Int!, $withEdits: Boolean = false{variables}
) {{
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


def latest_items(count: int) -> str:
    """Ask `count` repositories what changed last."""
    fields = (
        f"isPrivate pullRequests(first: $first, {_LATEST}) {{ {_PAGE} }} "
        f"issues(first: $first, {_LATEST}) {{ {_PAGE} }} "
        f"milestones(first: {_MILESTONES_POLLED}, {_LATEST}) {{ {_MILESTONES} }}"
    )
    return _of_repositories("LatestItems", ["...Latest"] * count, "$first: Int!, ") + (
        f"\nfragment Latest on Repository {{ {fields} }}"
    )


def privacy(count: int) -> str:
    """Ask `count` repositories whether they are private."""
    return _of_repositories("Privacy", ["isPrivate"] * count)


def pull_checks(numbers: Sequence[Sequence[int]]) -> str:
    """Ask for the checks of each repository's pull requests. Number 7 comes back as n7."""
    selections = [
        " ".join(f"n{n:d}: issueOrPullRequest(number: {n:d}) {{ ...Checks }}" for n in of_repo)
        for of_repo in numbers
    ]
    fragment = f"\nfragment Checks on PullRequest {{ {_CHECKS} }}"
    return _of_repositories("PullChecks", selections) + fragment


def _of_repositories(name: str, selections: Sequence[str], other_variables: str = "") -> str:
    """The repositories are named by $owner0 and $name0, …, and come back as r0, …."""
    variables = ", ".join(f"$owner{i}: String!, $name{i}: String!" for i in range(len(selections)))
    fields = "\n  ".join(
        f"r{i}: repository(owner: $owner{i}, name: $name{i}) {{ {selection} }}"
        for i, selection in enumerate(selections)
    )
    return f"query {name}({other_variables}{variables}) {{\n  {fields}\n}}"


_NAMED = "field { ... on ProjectV2FieldCommon { name } }"
# It needs the scope read:project, so it shares no request with anything else.
BOARD_ITEMS = f"""
query BoardItems($owner: String!, $number: Int!, $first: Int!, $after: String) {{
  organization(login: $owner) {{
    projectV2(number: $number) {{
      public
      items(first: $first, after: $after) {{
        pageInfo {{ hasNextPage endCursor }}
        nodes {{
          id
          content {{
            __typename
            ... on Issue {{ number title repository {{ nameWithOwner }} }}
            ... on DraftIssue {{ title }}
          }}
          fieldValues(first: 60) {{
            nodes {{
              ... on ProjectV2ItemFieldSingleSelectValue {{ name {_NAMED} }}
              ... on ProjectV2ItemFieldTextValue {{ text {_NAMED} }}
              ... on ProjectV2ItemFieldDateValue {{ date {_NAMED} }}
              ... on ProjectV2ItemFieldNumberValue {{ number {_NAMED} }}
            }}
          }}
        }}
      }}
    }}
  }}
}}
"""
