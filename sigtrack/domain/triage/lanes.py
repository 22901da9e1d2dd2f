"""Decide which triage lane an open item is in. The first rule that matches wins.

To add a lane, add it to `Lane`, and return it from `_pull_lane` or `_issue_lane`.
"""

from collections.abc import Iterator
from enum import StrEnum
from typing import Self

from sigtrack.domain.history.replay import Snapshot
from sigtrack.domain.items import ItemType
from sigtrack.domain.prow import has_wip_title
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import Labels
from sigtrack.domain.wording import Labelled

_PULLS, _ISSUES = (ItemType.PR,), (ItemType.ISSUE,)


class Side(StrEnum):
    """A side says whose move it is. Queues go by this, so a new lane needs no change to them."""

    SIG = "sig"
    AUTHOR = "author"
    MERGE = "merge"  # the SIG and the author are done


class Lane(Labelled):
    """Lanes are in the order that a triage call takes them: first what the SIG itself can move."""

    holds: tuple[ItemType, ...]
    side: Side
    usual_step: str
    waits_on: str  # whom in the SIG it waits on while nobody is assigned

    TRIAGE = "triage", _PULLS + _ISSUES, Side.SIG, "Triage it", "A triager"
    WAITING_ON_APPROVER = "waiting_on_approver", _PULLS, Side.SIG, "Approve it", "Any approver"
    WAITING_ON_REVIEWER = "waiting_on_reviewer", _PULLS, Side.SIG, "Review it", "Any reviewer"
    APPROVED = "approved", _PULLS, Side.MERGE, "Wait for the merge"
    WAITING_ON_AUTHOR = "waiting_on_author", _PULLS, Side.AUTHOR, "Change it, or answer"
    HIGH_PRIORITY = "high_priority", _ISSUES, Side.SIG, "Work on it"
    NEEDS_INFORMATION = "needs_information", _ISSUES, Side.AUTHOR, "Answer the question"
    TRIAGED = "triaged", _ISSUES, Side.SIG, "Work on it when there is room"

    def __new__(cls, name: str, *_: object) -> Self:
        lane = str.__new__(cls, name)
        lane._value_ = name
        return lane

    def __init__(
        self, _: str, holds: tuple[ItemType, ...], side: Side, step: str, who: str = "Anyone"
    ) -> None:
        self.holds, self.side, self.usual_step, self.waits_on = holds, side, step, who

    @property
    def label(self) -> str:
        return "Needs triage" if self is Lane.TRIAGE else super().label


LANES = {kind: tuple(lane for lane in Lane if kind in lane.holds) for kind in ItemType}

# What Prow's labels mean to a reader. Others show by name.
_MEANINGS = {
    "do-not-merge/work-in-progress": "work in progress",
    "do-not-merge/hold": "on hold",
    "do-not-merge/blocked-paths": "changes files that may not be changed",
    "needs-rebase": "needs a rebase",
    "cncf-cla: no": "CLA not signed",
    "dco-signoff: no": "commits not signed off",
    "do-not-merge/release-note-label-needed": "needs a release note",
    "do-not-merge/contains-merge-commits": "has merge commits",
    "do-not-merge/invalid-commit-message": "invalid commit message",
    "do-not-merge/invalid-owners-file": "invalid OWNERS file",
    "do-not-merge/cherry-pick-not-approved": "waits for the release managers",
    "needs-ok-to-test": "not cleared for tests",
    "needs-triage": "not triaged",
    "needs-priority": "no priority",
    "needs-kind": "no kind",
    "do-not-merge/needs-kind": "no kind",
    "triage/needs-information": "waits for the reporter's answer",
    "triage/not-reproducible": "could not be reproduced",
}


def lane_of(kind: ItemType, now: Snapshot, labels: Labels) -> Lane:
    lane = _issue_lane(now, labels) if kind is ItemType.ISSUE else _pull_lane(now, labels)
    assert kind in lane.holds, f"{lane} would hide this {kind}"
    return lane


def informal_issue_lane(now: Snapshot, labels: Labels, *, an_owner_answered: bool) -> Lane:
    """Return an issue's lane in a repository that hardly uses the triage labels."""
    is_taken_up = now.assignees or labels.accepted in now.labels or priorities(now, labels)
    if carried(now, labels.needs_information) or not (is_taken_up or an_owner_answered):
        return _issue_lane(now, labels)
    return _by_priority(now, labels)


def labels_allow(lane: Lane, now: Snapshot, labels: Labels, *, uses_triage_labels: bool) -> bool:
    """A move by hand may pass the turn, but may not skip a step that the labels record."""
    is_triaged = labels.accepted in now.labels or not uses_triage_labels
    match lane:
        case Lane.WAITING_ON_APPROVER:
            return labels.lgtm in now.labels
        case Lane.APPROVED:
            cannot_merge = any(name.startswith(labels.blocks_merge_prefix) for name in now.labels)
            is_held = now.draft or cannot_merge or carried(now, labels.waiting_on_author)
            return {labels.lgtm, labels.approved} <= now.labels and not is_held
        case Lane.HIGH_PRIORITY:
            return is_triaged
        case Lane.TRIAGED:
            return is_triaged and not carried(now, labels.high_priority)
    return True


def _pull_lane(now: Snapshot, labels: Labels) -> Lane:
    if any(author_blockers(now, labels)):
        return Lane.WAITING_ON_AUTHOR
    if carried(now, labels.needs_triage):
        return Lane.TRIAGE
    if labels.lgtm not in now.labels:
        return Lane.WAITING_ON_REVIEWER
    return Lane.APPROVED if labels.approved in now.labels else Lane.WAITING_ON_APPROVER


def _issue_lane(now: Snapshot, labels: Labels) -> Lane:
    if carried(now, labels.needs_information):
        return Lane.TRIAGE if now.answered else Lane.NEEDS_INFORMATION
    if labels.accepted not in now.labels or not priorities(now, labels):
        return Lane.TRIAGE
    return _by_priority(now, labels)


def _by_priority(now: Snapshot, labels: Labels) -> Lane:
    return Lane.HIGH_PRIORITY if carried(now, labels.high_priority) else Lane.TRIAGED


def author_blockers(now: Snapshot, labels: Labels) -> Iterator[str]:
    if now.draft:
        yield "draft"
    elif has_wip_title(now.title) and labels.wip not in now.labels:  # Prow has yet to label it
        yield "work in progress"
    yield from map(meaning, carried(now, labels.waiting_on_author))
    if now.changes_requested_by:
        yield f"changes requested by {', '.join(sorted(now.changes_requested_by))}"
    elif now.unanswered and not {labels.lgtm, labels.approved} <= now.labels:
        yield f"review by {', '.join(sorted(now.unanswered))} not answered yet"


def is_wip(now: Snapshot, labels: Labels) -> bool:
    return now.draft or labels.wip in now.labels or has_wip_title(now.title)


def is_release_blocker(now: Snapshot, labels: Labels, release: Release | None) -> bool:
    return labels.release_blocker in now.labels or (
        labels.critical in now.labels and release is not None and now.milestone == release.milestone
    )


def carried(now: Snapshot, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if name in now.labels]


def priorities(now: Snapshot, labels: Labels) -> list[str]:
    return sorted(name for name in now.labels if name.startswith(labels.priority_prefix))


def meaning(label: str) -> str:
    return _MEANINGS.get(label) or f"labelled {label}"
