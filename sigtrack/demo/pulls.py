"""Invent a pull request's way from opened to merged."""

from bisect import bisect
from dataclasses import dataclass, replace
from datetime import datetime
from enum import IntEnum

from sigtrack.demo.cycles import MINUTE
from sigtrack.demo.hub import CODE_REPO, Hub
from sigtrack.demo.owners import is_api, is_labelled_as_api
from sigtrack.demo.people import API_APPROVERS, NEWCOMERS, PROW, Team
from sigtrack.demo.prow import Thread
from sigtrack.domain.items import CheckState, EventType, ItemType, ReviewState

WORK_IN_PROGRESS = "do-not-merge/work-in-progress"

_SIZES = ("XS", "S", "M", "L", "XL", "XXL")
_SIZE_LIMITS = (10, 30, 100, 500, 1000)
_REMARKS = (
    "Could a unit test cover the error path?",
    "This holds the lock across a remote call. Can it be released first?",
    "What happens to objects written by the previous version?",
    "Please split the refactoring from the change in behaviour.",
)


class Mark(IntEnum):
    """A mark says how far a review has come, as the usual percentage of its time."""

    OPENED = 0
    TRIAGED = 12
    ASSIGNED = 20
    REVIEWED = 40
    ANSWERED = 62
    LGTM = 84
    API_APPROVED = 92
    APPROVED = 99
    MERGED = 100


@dataclass(frozen=True, slots=True)
class Patch:
    title: str
    kind: str
    files: tuple[str, ...]
    lines: int
    release_note: str = ""
    description: str = ""
    repo: str = CODE_REPO
    base: str = "master"


class PullRequest(Thread):
    item_type = ItemType.PR

    def __init__(self, hub: Hub, team: Team, at: datetime, author: str, change: Patch) -> None:
        body = change.description
        if change.repo == CODE_REPO:
            body += f"\n\n```release-note\n{change.release_note or 'NONE'}\n```"
        super().__init__(hub, team, at, author, change.title, repo=change.repo, body=body.strip())
        self.change = change
        self.reached = Mark.OPENED
        self.merged_at: datetime | None = None
        self.priority = hub.random.choice(("important-soon", "important-longterm", "backlog"))
        self.reviewer = self._pick(team.reviewers)
        self.approver = self._pick(team.approvers)
        self.api_approver = self._pick(API_APPROVERS)
        deletions = int(change.lines * hub.random.uniform(0.05, 0.45))
        self.script.opened = replace(
            self.script.opened,
            base=change.base,
            head="-".join(word for word in change.title.lower().split() if word.isalpha())[:40],
            additions=change.lines - deletions,
            deletions=deletions,
            changed_files=len(change.files),
            files=change.files,
            checks=hub.random.choices(list(CheckState), weights=(15, 4, 1))[0],
        )
        self._greet()

    def report_checks(self, checks: CheckState, tide: str | None = None, *failing: str) -> None:
        opened = self.script.opened
        self.script.opened = replace(opened, checks=checks, tide=tide, failing_jobs=failing)

    def reply(self, at: datetime, speaker: str) -> None:
        """Reply in a review's thread, which GitHub files as a review with no text."""
        self.record(at, EventType.REVIEWED, speaker, ReviewState.COMMENTED)

    def push(self, at: datetime) -> None:
        how = self.hub.random.choice((EventType.COMMITTED, EventType.FORCE_PUSHED))
        self.record(at, how, self.author)
        self.unlabel(at, "needs-rebase")
        self.unlabel(at, "lgtm")

    def submit_review(self, at: datetime, reviewer: str, state: ReviewState) -> None:
        self.record(at, EventType.REVIEWED, reviewer, state, self.hub.random.choice(_REMARKS))

    def keep_as_draft(self, until: datetime | None = None) -> None:
        self.record(self.opened_at, EventType.CONVERTED_TO_DRAFT, self.author)
        self.label(self.opened_at, WORK_IN_PROGRESS)
        if until:
            self.push(self.hub.between(self.opened_at, until))
            self.record(until, EventType.READY_FOR_REVIEW, self.author)
            self.unlabel(until, WORK_IN_PROGRESS)

    def keep_as_wip(self, until: datetime) -> None:
        wip_title = f"[WIP] {self.title}"
        self.script.opened = replace(self.script.opened, title=wip_title)
        self.label(self.opened_at, WORK_IN_PROGRESS)
        self.push(self.hub.between(self.opened_at, until))
        self.record(until, EventType.RENAMED, self.author, self.title, wip_title)
        self.unlabel(until, WORK_IN_PROGRESS)

    def ask_for_api_review(self, at: datetime) -> None:
        self.say(at, self.author, "/label api-review")

    def start_api_review(self, at: datetime, state: ReviewState = ReviewState.COMMENTED) -> None:
        self.say(at, self.api_approver, "/assign")
        self.submit_review(at + 40 * MINUTE, self.api_approver, state)

    def withdraw(self, at: datetime, reason: str) -> None:
        self.say(at, self.author, reason)
        self.record(at, EventType.CLOSED, self.author)

    def advance(self, start: datetime, end: datetime, goal: Mark = Mark.MERGED) -> None:
        """Take the steps that are left before `goal`, and reach it at `end`."""
        first, previous = self.reached, start
        for step in Mark:
            if first < step <= goal:
                due = start + (end - start) * ((step - first) / (goal - first))
                at = end if step is goal else self.hub.between(due - (due - previous) / 2, due)
                self._take(step, at, is_last=step is goal)
                self.reached, previous = step, due

    def merge(self, at: datetime) -> None:
        self.reached, self.merged_at = Mark.MERGED, at.replace(microsecond=0)
        self.record(at, EventType.MERGED)
        self.record(at, EventType.CLOSED)
        if at <= self.hub.now:
            self.report_checks(CheckState.SUCCESS)

    def _take(self, step: Mark, at: datetime, *, is_last: bool) -> None:
        match step:
            case Mark.TRIAGED if self.ref.repo == CODE_REPO:
                if self.author in NEWCOMERS:
                    self.say(at, self.reviewer, "/ok-to-test")
                self.accept(at, self.priority)
            case Mark.ASSIGNED:
                self.say(at, self.reviewer, "/assign")
            case Mark.REVIEWED:
                blocks = self.hub.chance(0.5) or is_last
                state = ReviewState.CHANGES_REQUESTED if blocks else ReviewState.COMMENTED
                self.submit_review(at, self.reviewer, state)
            case Mark.ANSWERED:
                self.push(at)
                self.reply(at, self.author)
            case Mark.LGTM:
                self.record(at, EventType.REVIEWED, self.reviewer, ReviewState.APPROVED)
                self.say(at, self.reviewer, f"/lgtm\n/assign @{self.approver}")
            case Mark.API_APPROVED if any(map(is_api, self.change.files)):
                self.say(at, self.api_approver, "The API looks right.\n\n/approve")
            case Mark.APPROVED:
                self.say(at, self.approver, "/approve")
                self.label(at, "approved")
            case Mark.MERGED:
                self.merge(at)

    def _pick(self, people: tuple[str, ...]) -> str:
        """Favour the first few, as real review load does."""
        weights = [1 / rank for rank in range(1, len(people) + 1)]
        return self.hub.random.choices(people, weights)[0]

    def _greet(self) -> None:
        """Do what Prow does the moment a pull request opens."""
        at, change = self.opened_at, self.change
        size = _SIZES[bisect(_SIZE_LIMITS, change.lines)]
        self.label(at, "cncf-cla: yes", f"size/{size}", f"kind/{change.kind}")
        for reviewer in self.hub.random.sample(self.team.reviewers, 2):
            self.record(at, EventType.REVIEW_REQUESTED, PROW, reviewer)
        conditional = {
            "release-note": bool(change.release_note),
            "release-note-none": change.repo == CODE_REPO and not change.release_note,
            "needs-ok-to-test": self.author in NEWCOMERS,
            "kind/api-change": any(map(is_labelled_as_api, change.files)),
            "area/kubelet": any(path.startswith("pkg/kubelet/") for path in change.files),
            "area/test": any(path.startswith("test/") for path in change.files),
        }
        self.label(at, *(label for label, applies in conditional.items() if applies))
