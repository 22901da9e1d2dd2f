"""Decide whose turn an open item is, whose attention it needs besides, why, and since when.

Every list and message takes it from here.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sigtrack.domain.history.activity import assignees, responsible
from sigtrack.domain.history.conversation import NOBODY_KNOWN
from sigtrack.domain.history.replay import SILENT_AFTER, ItemAsOf
from sigtrack.domain.items import Event, EventType, ReviewState
from sigtrack.domain.mentions import Ask, Asking
from sigtrack.domain.prow import PUSHES, is_a_retest, label_command, people_command
from sigtrack.domain.releases import Release
from sigtrack.domain.reviews.approvals import Lacking
from sigtrack.domain.reviews.bandwidth import weight
from sigtrack.domain.rules import Activity, Labels
from sigtrack.domain.triage.lanes import (
    Lane,
    Side,
    author_blockers,
    carried,
    is_wip,
    meaning,
    priorities,
)
from sigtrack.domain.triage.merging import REVIEWER, obstacle
from sigtrack.domain.wording import first_few, sentence

_SIZE_POWER = 0.25  # an XXL is as far down a queue as an XS that has waited over twice as long

# By how the first of `author_blockers` begins.
_AUTHORS_STEPS = {
    "draft": "Mark it ready for review",
    "work in progress": "Finish it, and drop WIP",
    "on hold": "Resolve the hold",
    "changes files": "Drop the changes to those files",
    "needs a rebase": "Rebase it",
    "CLA not signed": "Sign the CLA",
    "commits not signed off": "Sign off its commits",
    "needs a release note": "Write the release note",
    "review by": "Reply, or push a change",
}


_HOW_ASKED = {
    Asking.CC: "{} asked with /cc",
    Asking.REVIEW_REQUEST: "{} requested a review",
    Asking.ASSIGNMENT: "Assigned by {}",
    Asking.MENTION: "{} asked by name",
    Asking.REPLY: "{} has answered",
}


@dataclass(frozen=True, slots=True)
class Turn:
    reason: str
    logins: tuple[str, ...] = ()
    role: str | None = None  # whose turn it is, if it is no one person's
    step: str | None = None
    command: str | None = None  # for Prow, and complete as it stands
    choices: tuple[str, ...] = ()  # further commands, of which someone picks those that fit
    suggested: str | None = None  # who could be asked, if it is no one person's turn


@dataclass(frozen=True, slots=True)
class Circumstances:
    """A turn depends on these, besides the item."""

    labels: Labels
    activity: Activity
    sig: str
    uses_triage_labels: bool
    frozen_for: Release | None  # the release whose code freeze holds this repository
    lacking: Lacking | None = None  # set for a pull request that waits on an approver
    approver: str | None = None  # who could be asked, if no assignee can approve
    moved_by: str | None = None
    # The inactive among the reviewers whom the author answered last.
    inactive: frozenset[str] = frozenset()


def whose_turn(item: ItemAsOf, lane: Lane, given: Circumstances) -> Turn:
    """Return the item's turn, which always has a `step`, and either `logins` or a `role`."""
    turn = _RULES.get(lane, _of_any_lane)(item, lane, given)
    if given.moved_by:
        turn = Turn(f"Moved here by {given.moved_by}", turn.logins, turn.role)
    role = None if turn.logins else turn.role or lane.waits_on
    return replace(turn, role=role, step=turn.step or lane.usual_step)


@dataclass(frozen=True, slots=True)
class Attention:
    """An item needs someone because it is their turn, because they were asked, or both."""

    since: datetime
    is_their_turn: bool
    ask: Ask | None

    @property
    def reason(self) -> str | None:
        return _HOW_ASKED[self.ask.how].format(self.ask.by) if self.ask else None

    def latest(self, item: ItemAsOf) -> datetime:
        """Return when it last stirred. Talk among others renews only a request for review."""
        is_a_reply = self.ask is not None and self.ask.how is Asking.REPLY
        if not self.is_their_turn and (is_a_reply or not item.is_pull):
            return self.since
        return max(self.since, item.stirred_at) if self.ask else item.stirred_at

    def is_silent(self, item: ItemAsOf, as_of: datetime) -> bool:
        return as_of - self.latest(item) > SILENT_AFTER


def attention(
    item: ItemAsOf, lane: Lane, waiting_on: Collection[str], login: str, labels: Labels
) -> Attention | None:
    """Say why an item needs the person, if it does. The login is in lower case."""
    is_their_turn = login in map(str.lower, waiting_on)
    ask = next((each for each in item.snapshot.asks if each.login == login), None)
    if ask and ask.how in (Asking.REPLY, Asking.ASSIGNMENT) and not is_their_turn:
        # These say less than a request, so unfinished and finished work do not press them.
        is_idle = is_wip(item.snapshot, labels) or lane.side is Side.MERGE or not item.is_pull
        ask = None if is_idle else ask
    if not (ask or is_their_turn):
        return None
    return Attention(ask.at if ask else item.lane_since or item.created_at, is_their_turn, ask)


def place_in_a_queue(item: ItemAsOf, needed: Attention, as_of: datetime) -> tuple[bool, float]:
    """Put pull requests first, and among them what stirred lately and is quick to finish."""
    called = (
        max(needed.since, item.author_active_at or needed.since)
        if item.is_pull
        else needed.latest(item)
    )
    days = (as_of - called) / timedelta(days=1)
    return not item.is_pull, (days + 1) * weight(item.snapshot.labels) ** _SIZE_POWER


def waiting_since(item: ItemAsOf, lane: Lane, entered: datetime) -> datetime:
    """Return when the turn passed to the lane's side, or when that side last acted during it."""
    if lane.side is Side.AUTHOR:
        return max(entered, item.author_active_at or entered)
    if lane.side is Side.MERGE or lane is Lane.TRIAGE:
        return entered
    return max(entered, item.responsible_active_at or entered)


def ends_move(event: Event, item: ItemAsOf, lane: Lane, mover: str, activity: Activity) -> bool:
    """A move by hand gives one side the turn. It lasts until that side acts, or there is a push."""
    if event.type in PUSHES or is_a_retest(event):
        return event.type in PUSHES
    if lane.side is Side.AUTHOR:
        return event.actor == item.author
    if activity.is_robot(event.actor) or (event.actor or "").lower() == mover.lower():
        return False
    people = responsible(item.snapshot, item.type, item.author, activity)
    is_review = event.type is EventType.REVIEWED and event.actor != item.author
    is_an_aside = bool(people) and event.subject == ReviewState.COMMENTED
    return event.actor in people or (is_review and not is_an_aside)


def ends_snooze(event: Event, activity: Activity) -> bool:
    """A cross-reference is written on another item, so it is no news of this one."""
    if event.type is EventType.CROSS_REFERENCED:
        return False
    return event.type in PUSHES or not activity.is_robot(event.actor)


def able_to_approve(item: ItemAsOf, lacking: Lacking, activity: Activity) -> tuple[str, ...]:
    """Return those on the pull request who can approve it. A mere reviewer has done their part."""
    now = item.snapshot
    people = sorted({*assignees(now, item.type, item.author, activity), *now.answered})
    if lacking.approvers:
        return tuple(login for login in people if login.lower() in lacking.approvers)
    return tuple(x for x in people if x in now.assignees and x.lower() not in lacking.content)


def approval_reason(lacking: Lacking) -> str:
    named = first_few([folder or "the root" for folder in lacking.folders], 1)
    where = f" for {named}" if any(lacking.folders) else ""
    if lacking.others:
        return f"Needs approval from {', '.join(lacking.others)}{where}"
    return f"Has lgtm, needs approval{where}"


def _of_any_lane(item: ItemAsOf, lane: Lane, given: Circumstances) -> Turn:
    if lane.side is Side.AUTHOR:
        return _authors(item, given, lane.label)
    people = responsible(item.snapshot, item.type, item.author, given.activity)
    return Turn(lane.label, tuple(people))


def _authors(item: ItemAsOf, given: Circumstances, reason: str) -> Turn:
    """A robot mends nothing, so those assigned to its work stand in for it."""
    if item.author and not given.activity.is_robot(item.author):
        return Turn(reason, (item.author,))
    people = assignees(item.snapshot, item.type, item.author, given.activity) if item.author else ()
    return Turn(reason, tuple(people), "A maintainer" if item.author else "Its author")


def _of_author(item: ItemAsOf, _: Lane, given: Circumstances) -> Turn:
    reason = sentence(author_blockers(item.snapshot, given.labels))
    steps = (step for x, step in _AUTHORS_STEPS.items() if reason.startswith(sentence([x])))
    return replace(_authors(item, given, reason), step=next(steps, None))


def _of_reporter(item: ItemAsOf, _: Lane, given: Circumstances) -> Turn:
    asked = carried(item.snapshot, given.labels.needs_information)
    return _authors(item, given, sentence(map(meaning, asked)))


def _of_triager(item: ItemAsOf, _: Lane, given: Circumstances) -> Turn:
    now, labels = item.snapshot, given.labels
    accept, by_priority = label_command(labels.accepted), _commands(labels.priorities)
    if item.is_pull:
        missing = [meaning(label) for label in carried(now, labels.needs_triage)]
        commands = {"not cleared for tests": "/ok-to-test", "not triaged": accept}
        choices = {"no priority": by_priority, "no kind": _commands(labels.kinds)}
        return Turn(
            sentence(missing),
            command="\n".join(commands[x] for x in commands if x in missing) or None,
            choices=tuple(choice for x in choices if x in missing for choice in choices[x]),
        )
    if asked := carried(now, labels.needs_information):
        return Turn(
            "The reporter has answered",
            tuple(sorted(now.answered - {NOBODY_KNOWN})),
            step="Read the answer",
            command="\n".join(label_command(label, remove=True) for label in asked),
        )
    if not given.uses_triage_labels:
        reason = "Not assigned or prioritised, and no reply from an owner"
        return Turn(reason, step="Answer, assign or prioritise it", choices=by_priority)
    if labels.accepted in now.labels:
        return Turn(_if_new(item, given) or "Accepted, but no priority", choices=by_priority)
    if priorities(now, labels):
        return Turn("Not accepted", command=accept)
    return Turn("Not accepted, no priority", command=accept, choices=by_priority)


def _of_reviewer(item: ItemAsOf, _: Lane, given: Circumstances) -> Turn:
    now = item.snapshot
    people = tuple(responsible(now, item.type, item.author, given.activity))
    if not people:
        return Turn("No lgtm, and nobody assigned", step="Find a reviewer")
    reason = "Approved, but no lgtm" if given.labels.approved in now.labels else "No lgtm yet"
    if now.answered and not given.activity.is_robot(item.author):
        reason += "; the author has answered"
    if away := [
        login for login in people if login in given.inactive & now.answered & now.reviewers
    ]:
        assigned = assignees(now, item.type, item.author, given.activity)
        others = [x for x in people if x not in away] or [x for x in assigned if x not in away]
        people = tuple(others) or people
        reason += f"; {', '.join(away)} inactive for {given.activity.inactive_days} d"
    return Turn(reason, people, command="/lgtm")


def _of_approver(item: ItemAsOf, _: Lane, given: Circumstances) -> Turn:
    lacking = given.lacking
    assert lacking
    reason, able = approval_reason(lacking), able_to_approve(item, lacking, given.activity)
    if not lacking.approvers and not lacking.others:
        return Turn(f"{reason}; who can approve is unknown", able, step="Get it approved")
    if item.author and lacking.approvers == {item.author.lower()}:
        return Turn(f"{reason}; only its author can give that", (item.author,), command="/approve")
    if able and lacking.approvers:
        return Turn(reason, able, command="/approve")
    ask = people_command("/assign", [given.approver]) if given.approver else None
    if lacking.others:
        role = ", ".join(lacking.others)
        return Turn(reason, role=role, step="Ask them", command=ask, suggested=given.approver)
    why = "no assignee can approve" if lacking.is_certain else "no assignee is a known approver"
    hint = f". Try {given.approver}" if given.approver else ""
    return Turn(
        f"{reason}; {why}{hint}", step="Ask an approver", command=ask, suggested=given.approver
    )


def _of_merge(item: ItemAsOf, _: Lane, given: Circumstances) -> Turn:
    found = obstacle(item, given.labels, given.frozen_for)
    if found.authors_step:
        turn = _authors(item, given, found.reason)
        return replace(turn, step=found.authors_step, command=found.command)
    people = responsible(item.snapshot, item.type, item.author, given.activity)
    named = tuple(people) if found.role == REVIEWER else ()
    return Turn(found.reason, named, found.role, found.step, found.command)


def _of_assignee(item: ItemAsOf, lane: Lane, given: Circumstances) -> Turn:
    now, labels = item.snapshot, given.labels
    people = tuple(assignees(now, item.type, item.author, given.activity))
    if new := _if_new(item, given):
        confirm = label_command(labels.accepted)
        return Turn(new, people, step="Confirm that it is ours", command=confirm)
    if named := carried(now, labels.high_priority) or priorities(now, labels):
        reason = f"Priority {named[0].removeprefix(labels.priority_prefix)}"
    elif labels.accepted in now.labels:
        reason = "Accepted"
    else:
        reason = "Assigned" if now.assignees else "Answered by someone in OWNERS"
    if lane is Lane.HIGH_PRIORITY and not people:
        return Turn(f"{reason}, nobody assigned", step="Find someone to work on it")
    return Turn(reason, people)


def _if_new(item: ItemAsOf, given: Circumstances) -> str | None:
    is_new = given.sig in item.snapshot.new_to
    return "New to us: another SIG accepted it before our label came" if is_new else None


def _commands(labels: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(label_command, labels))


_RULES = {
    Lane.TRIAGE: _of_triager,
    Lane.WAITING_ON_APPROVER: _of_approver,
    Lane.WAITING_ON_REVIEWER: _of_reviewer,
    Lane.APPROVED: _of_merge,
    Lane.WAITING_ON_AUTHOR: _of_author,
    Lane.HIGH_PRIORITY: _of_assignee,
    Lane.NEEDS_INFORMATION: _of_reporter,
    Lane.TRIAGED: _of_assignee,
}
