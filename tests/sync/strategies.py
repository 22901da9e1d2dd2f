"""Invented items with complete timelines, around the cycle of 1.22."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from hypothesis import strategies as st

from tests.invented import AUTHOR, at, event, pull

START = at("2021-04-19T23:59:59")
_LABELS = ("sig/node", "sig/node", "sig/storage", "lgtm", "approved", "needs-rebase")
_REVIEWER = "rex_reviewer"
_ISSUE_MOVES = ("label", "label", "milestone", "close", "assign", "rename", "comment")
_PULL_MOVES = (*_ISSUE_MOVES, "merge", "draft", "review", "push")

# On a coarse grid, so that events often tie with each other, a report's instant and a day's end.
moments = st.builds(
    lambda days, seconds: START + timedelta(days, seconds),
    st.integers(0, 28),
    st.sampled_from([0, 0, 1, 43_200]),
)


@dataclass(frozen=True)
class Story:
    number: int
    type: str
    created: datetime
    labels: tuple[str, ...]
    events: tuple[dict, ...] = ()

    def record(self, *more, until=None):
        events = [e for e in (*self.events, *more) if until is None or at(e["at"]) <= until]
        return pull(self.number, self.created, *events, labels=self.labels, type=self.type)


def records(stories, until=None):
    """Return the archive that would have been written at `until`."""
    return [s.record(until=until) for s in stories if until is None or s.created <= until]


@st.composite
def _stories(draw, number):
    kind = draw(st.sampled_from(["pr", "pr", "issue"]))
    created, *times = sorted(draw(st.lists(moments, min_size=1, max_size=9)))
    story = Story(number, kind, created, draw(st.sampled_from([("sig/node",), ("sig/node",), ()])))
    events = [event(created, "milestoned", milestone="v1.22")] if draw(st.booleans()) else []
    for moment in times:
        move = draw(st.sampled_from(_PULL_MOVES if kind == "pr" else _ISSUE_MOVES))
        events += _play(draw, move, moment, story.record(*events))
    return Story(number, kind, created, story.labels, tuple(events))


def _play(draw, move, moment, now):  # noqa: C901
    """Return the events of a move that GitHub would allow on the item as it is `now`."""

    def happens(kind, actor=_REVIEWER, **keys):
        return [event(moment, kind, actor, **keys)]

    match move, now["state"]:
        case "label", _:
            label = draw(st.sampled_from(_LABELS))
            return happens("unlabeled" if label in now["labels"] else "labeled", label=label)
        case "milestone", _:
            kind = "demilestoned" if now["milestone"] else "milestoned"
            return happens(kind, milestone="v1.22")
        case "assign", _:
            return happens("unassigned" if now["assignees"] else "assigned", user=_REVIEWER)
        case "rename", _:
            return happens("renamed", **{"from": now["title"], "to": f"{now['title']}!"})
        case "close", "open" | "closed":
            return happens("closed" if now["state"] == "open" else "reopened")
        case "merge", "open":
            return happens("merged")
        case "draft", "open":
            return happens("ready_for_review" if now.get("draft") else "converted_to_draft")
        case "review", _:
            return happens(
                "reviewed", state=draw(st.sampled_from(["approved", "changes_requested"]))
            )
        case "push", _:
            return happens("committed", AUTHOR)
    return happens("commented", draw(st.sampled_from([AUTHOR, _REVIEWER, None])), body="/retest")


@st.composite
def projects(draw):
    """The first item is there from the start, so that no report is "unknown"."""
    count = draw(st.integers(2, 7))
    return [Story(1, "issue", START, ()), *(draw(_stories(n)) for n in range(2, count + 1))]
