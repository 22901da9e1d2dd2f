"""Which triage lane an open item is in, and why. The first rule that matches wins.

To add a lane, add it to `Lane`, and return it from `_place_pull` or `_place_issue`.
"""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import lru_cache
from typing import Self

from sigtrack.domain.history import ItemAsOf, Snapshot
from sigtrack.domain.items import CheckState, ItemType
from sigtrack.domain.prow import has_wip_title
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import Labels
from sigtrack.domain.values import value
from sigtrack.domain.wording import Labelled

_PULLS, _ISSUES = (ItemType.PR,), (ItemType.ISSUE,)


class Side(StrEnum):
    """Whose move it is. Queues go by this, so a new lane needs no change to them."""

    SIG = "sig"
    AUTHOR = "author"
    MERGE = "merge"  # the SIG and the author are done


class Lane(Labelled):
    """In the order that a triage call takes them: first what the SIG itself can move."""

    holds: tuple[ItemType, ...]
    side: Side
    usual_step: str
    waits_on: str  # in the SIG, while nobody is assigned

    TRIAGE = "triage", _PULLS + _ISSUES, Side.SIG, "Triage it", "A triager"
    WAITING_ON_APPROVER = "waiting_on_approver", _PULLS, Side.SIG, "Approve it", "Any approver"
    WAITING_ON_REVIEWER = "waiting_on_reviewer", _PULLS, Side.SIG, "Review it", "Any reviewer"
    APPROVED = "approved", _PULLS, Side.MERGE, "Wait for the merge"
    WAITING_ON_AUTHOR = "waiting_on_author", _PULLS, Side.AUTHOR, "Change it, or answer"
    HIGH_PRIORITY = "high_priority", _ISSUES, Side.SIG, "Fix it"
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

# What Prow's labels mean to a reader, and the command that clears each. Others show by name.
_MEANINGS = {
    "do-not-merge/work-in-progress": ("work in progress", None),
    "do-not-merge/hold": ("on hold", None),
    "needs-rebase": ("needs a rebase", None),
    "cncf-cla: no": ("CLA not signed", None),
    "do-not-merge/release-note-label-needed": ("needs a release note", None),
    "do-not-merge/contains-merge-commits": ("has merge commits", None),
    "do-not-merge/invalid-commit-message": ("invalid commit message", None),
    "do-not-merge/invalid-owners-file": ("invalid OWNERS file", None),
    "do-not-merge/cherry-pick-not-approved": ("waits for the release managers", None),
    "needs-ok-to-test": ("not cleared for tests", "/ok-to-test"),
    "needs-triage": ("not triaged", "/triage accepted"),
    "needs-priority": ("no priority", "/priority"),
    "needs-kind": ("no kind", "/kind"),
    "do-not-merge/needs-kind": ("no kind", "/kind"),
    "triage/needs-information": ("waits for the reporter's answer", None),
    "triage/not-reproducible": ("could not be reproduced", None),
}

_AUTHORS_STEPS = {
    "draft": "Mark it ready for review",
    "work in progress": "Finish it, and drop WIP",
    "on hold": "Resolve the hold",
    "needs a rebase": "Rebase it",
    "CLA not signed": "Sign the CLA",
    "needs a release note": "Write the release note",
}


@value
class Placement:
    lane: Lane
    reason: str
    command: str | None = None  # the Prow command that moves the item on
    step: str | None = None

    @property
    def next_step(self) -> str:
        return self.step or self.lane.usual_step


def lane_of(kind: ItemType, now: Snapshot, labels: Labels) -> Lane:
    placement = _place_issue(now, labels) if kind is ItemType.ISSUE else _place_pull(now, labels)
    lane = placement.lane if placement else Lane.APPROVED
    assert kind in lane.holds, f"{lane} would hide this {kind}"
    return lane


def place(item: ItemAsOf, labels: Labels, frozen_for: Release | None = None) -> Placement:
    """`frozen_for` is the release in code freeze, when only its milestone merges."""
    if item.type is ItemType.ISSUE:
        return _place_issue(item.snapshot, labels)
    return _place_pull(item.snapshot, labels) or _place_approved(item, labels, frozen_for)


def _place_pull(now: Snapshot, labels: Labels) -> Placement | None:
    if blockers := list(author_blockers(now, labels)):
        return Placement(
            Lane.WAITING_ON_AUTHOR, _sentence(blockers), step=_AUTHORS_STEPS.get(blockers[0])
        )
    if missing := _carried(now, labels.needs_triage):
        return Placement(Lane.TRIAGE, _meanings(missing), _commands(missing))
    if labels.lgtm not in now.labels:
        if not now.assignees:
            return Placement(Lane.WAITING_ON_REVIEWER, "No lgtm, and nobody assigned", "/assign")
        reason = "Approved, but no lgtm" if labels.approved in now.labels else "No lgtm yet"
        return Placement(Lane.WAITING_ON_REVIEWER, reason, "/lgtm")
    if labels.approved not in now.labels:
        return Placement(Lane.WAITING_ON_APPROVER, "Has lgtm, needs approval", "/approve")
    return None


def author_blockers(now: Snapshot, labels: Labels) -> Iterator[str]:
    if now.draft:
        yield "draft"
    yield from map(_meaning, _carried(now, labels.waiting_on_author))
    if now.changes_requested_by:
        yield f"changes requested by {', '.join(sorted(now.changes_requested_by))}"


def is_wip(now: Snapshot, labels: Labels) -> bool:
    return now.draft or labels.wip in now.labels or has_wip_title(now.title)


def is_release_blocker(now: Snapshot, labels: Labels, release: Release | None) -> bool:
    return labels.release_blocker in now.labels or (
        labels.critical in now.labels and release is not None and now.milestone == release.milestone
    )


def _place_approved(item: ItemAsOf, labels: Labels, frozen_for: Release | None) -> Placement:
    now = item.snapshot
    if blocks := sorted(name for name in now.labels if name.startswith(labels.blocks_merge_prefix)):
        return Placement(Lane.APPROVED, _meanings(tuple(blocks)))
    if frozen_for and not item.is_cherry_pick and now.milestone != frozen_for.milestone:
        reason = "Code freeze: waits for the milestone or the thaw"
        return Placement(Lane.APPROVED, reason, f"/milestone {frozen_for.milestone}")
    match item.checks:
        case CheckState.FAILURE:
            return Placement(Lane.APPROVED, "Waits for passing checks", "/retest")
        case CheckState.PENDING:
            return Placement(Lane.APPROVED, "Waits for checks to finish")
        case CheckState.SUCCESS:
            return Placement(Lane.APPROVED, "Waits in the merge queue")
    return Placement(Lane.APPROVED, "Waits to merge; check state unknown")


def _place_issue(now: Snapshot, labels: Labels) -> Placement:
    if asked := _carried(now, labels.needs_information):
        return Placement(Lane.NEEDS_INFORMATION, _meanings(asked))
    priorities = _priorities(now.labels, labels.priority_prefix)
    if labels.accepted not in now.labels:
        if priorities:
            return Placement(Lane.TRIAGE, "Not accepted", "/triage accepted")
        return Placement(Lane.TRIAGE, "Not accepted, no priority", "/triage accepted\n/priority")
    if not priorities:
        return Placement(Lane.TRIAGE, "Accepted, but no priority", "/priority")
    urgent = _carried(now, labels.high_priority)
    priority = (urgent or priorities)[0].removeprefix(labels.priority_prefix)
    if urgent and not now.assignees:
        return Placement(Lane.HIGH_PRIORITY, f"Priority {priority}, nobody assigned", "/assign")
    return Placement(Lane.HIGH_PRIORITY if urgent else Lane.TRIAGED, f"Priority {priority}")


def _carried(now: Snapshot, names: tuple[str, ...]) -> tuple[str, ...]:
    if now.labels.isdisjoint(names):
        return ()
    return tuple([name for name in names if name in now.labels])


@lru_cache(maxsize=1024)
def _commands(labels: tuple[str, ...]) -> str | None:
    commands = dict.fromkeys(_MEANINGS[name][1] for name in labels if name in _MEANINGS)
    return "\n".join(filter(None, commands)) or None


@lru_cache(maxsize=1024)
def _meanings(labels: tuple[str, ...]) -> str:
    return _sentence(map(_meaning, labels))


@lru_cache(maxsize=8192)
def _priorities(labels: frozenset[str], prefix: str) -> tuple[str, ...]:
    return tuple(sorted(name for name in labels if name.startswith(prefix)))


def _meaning(label: str) -> str:
    return _MEANINGS[label][0] if label in _MEANINGS else f"labelled {label}"


def _sentence(phrases: Iterable[str]) -> str:
    text = ", ".join(dict.fromkeys(phrases))
    return text[0].upper() + text[1:]
