"""A pull request's thread says where it should be picked to, and how the robot fared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

from sigtrack.domain.items import Event, EventType, Item, Ref, State
from sigtrack.domain.prow import SPEECH, pick_reply
from sigtrack.domain.times import FOREVER

_COMMAND = re.compile(
    r"^/(remove-)?cherry-?pick[ \t]+([^\r\n]{1,200})", re.IGNORECASE | re.MULTILINE
)
# A branch's name goes into a shell command, so no other characters will do.
_BRANCH = re.compile(r"\w[\w./-]{0,99}", re.ASCII)
_SPLIT_NAME = re.compile(r"\brelease (?=\d)")
_LABEL = "cherrypick/"
_ANSWERS_WITHIN = timedelta(hours=1)
_MOST_BRANCHES = 20


class Failure(StrEnum):
    CONFLICT = "conflict"
    NO_BRANCH = "no_branch"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Request:
    branch: str
    asked_by: str | None
    asked_at: datetime
    in_review: bool  # and nowhere else. The robot reads only comments.
    # What the robot opened in answer. It names no branch, so this may be another request's.
    opened: int | None = None
    failure: Failure | None = None


def requests_of(pull: Item) -> Iterator[tuple[Request, datetime, datetime]]:
    """Yield each state of each request, with its start and end, from the merge on."""
    if pull.state is not State.MERGED:
        return
    thread = _Thread(pull)
    held: dict[Request, datetime] = {}
    description = Event(pull.created_at, EventType.COMMENTED, pull.author, text=pull.body)
    for event in (description, *pull.events):
        if not thread.hear(event):
            continue
        at, standing = max(event.at, thread.merged_at), thread.requests.values()
        yield from ((x, since, at) for x, since in held.items() if x not in standing and since < at)
        held = {request: held.get(request, at) for request in standing}
    yield from ((request, since, FOREVER) for request, since in held.items())


class _Thread:
    def __init__(self, pull: Item) -> None:
        self.merged_at = pull.closed_at or pull.updated_at
        self.requests: dict[str, Request] = {}
        self._base = pull.base
        self._last_asked: dict[str, datetime] = {}  # of those that have not failed since

    def hear(self, event: Event) -> bool:
        """Take an event in, and tell whether it was about picks."""
        if event.type in (EventType.LABELED, EventType.UNLABELED):
            if is_ours := event.subject.startswith(_LABEL):
                self._ask(event, event.subject[len(_LABEL) :], event.type is EventType.UNLABELED)
            return is_ours
        if event.type not in SPEECH:
            return False
        if reply := pick_reply(event.text):
            self._answer(reply, event.at)
            return True
        commands = _COMMAND.findall(event.text)
        for removes, words in commands:
            self._ask(event, words, bool(removes))
        return bool(commands)

    def _ask(self, event: Event, text: str, withdraws: bool) -> None:
        words = [word.strip("`'\".,;") for word in _SPLIT_NAME.sub("release-", text).split()]
        branches = [x for x in words if _BRANCH.fullmatch(x) and x not in ("cancel", self._base)]
        if withdraws or "cancel" in words:
            for branch in branches or list(self.requests):
                self.requests.pop(branch, None)
            return
        for branch in branches[: _MOST_BRANCHES - len(self.requests)]:
            first = self.requests.get(branch)
            if not first or first.failure is Failure.NO_BRANCH:
                self.requests[branch] = Request(branch, event.actor, event.at, in_review=True)
            if event.type is not EventType.REVIEWED:
                self.requests[branch] = replace(self.requests[branch], in_review=False)
                self._last_asked[branch] = max(event.at, self.merged_at)

    def _answer(self, reply: re.Match[str], at: datetime) -> None:
        named = reply["conflict"] or reply["no_branch"] or reply["error"]
        failure = next((each for each in Failure if reply[each]), Failure.ERROR)
        waiting = [x for x, asked in self._last_asked.items() if at - asked < _ANSWERS_WITHIN]
        for branch in self.requests.keys() & ([named] if named else waiting):
            request = self.requests[branch]
            if reply["opened"]:
                self.requests[branch] = replace(request, failure=None, opened=int(reply["opened"]))
            elif named or not request.opened:
                self.requests[branch] = replace(request, failure=failure, opened=None)
                self._last_asked.pop(branch, None)


def command_by_hand(pull: Ref, branch: str, *, has_script: bool) -> str:
    """Return what a person runs in a clone, where `upstream` is the repository."""
    if has_script:
        return f"hack/cherry_pick_pull.sh upstream/{branch} {pull.number}"
    return (
        f"git fetch upstream && git switch -c cherry-pick-{pull.number}-to-{branch} "
        f"upstream/{branch} && gh pr diff {pull.number} -R {pull.repo} --patch | git am -3"
    )
