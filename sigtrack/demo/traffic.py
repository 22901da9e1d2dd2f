"""Invent the ordinary pull requests and issues around the KEPs."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from math import log

from sigtrack.demo.cycles import CODE_FREEZE, DAY, HOUR, RELEASE_DAY, SCHEDULED, THAW, DemoRelease
from sigtrack.demo.hub import Hub
from sigtrack.demo.people import CONTRIBUTORS, NEWCOMERS, RELEASE_LEAD, SIGS, Team
from sigtrack.demo.prow import Thread
from sigtrack.demo.pulls import Mark, PullRequest
from sigtrack.demo.topics import TEST_KINDS, Topics

# Rot takes 150 days, so what rots away in the first cycle was opened long before it.
_LEAD_IN = 160 * DAY
# Anything slower would go stale on the way.
_LONGEST_DAYS = 85


class Traffic:
    """This plays one SIG's work. `volume` scales it, with SIG Node at 1."""

    def __init__(self, hub: Hub, topics: Topics, team: Team, volume: float) -> None:
        self._hub, self._topics, self._team, self._volume = hub, topics, team, volume
        self._random = hub.random

    def play(self) -> None:
        start = self._hub.history_start
        for script, per_week, since in (
            (self._merged_pull, 7, start - 21 * DAY),
            (self._withdrawn_pull, 1, start),
            (self._declined_pull, 1, start),
            (self._abandoned_pull, 1, start - _LEAD_IN),
            (self._fixed_issue, 2.2, start - 21 * DAY),
            (self._backlog_issue, 0.35, start - _LEAD_IN),
            (self._unclear_issue, 0.3, start - _LEAD_IN),
            (self._ignored_issue, 0.25, start - _LEAD_IN),
        ):
            for at in self._beats(since, per_week):
                script(at)
        for release in SCHEDULED:
            for _ in range(round(25 * self._volume)):
                self._milestone_item(self._hub.cycle.of(release))

    def _beats(self, since: datetime, per_week: float) -> Iterator[datetime]:
        """Yield nearly even times, so that no week lacks any kind of traffic."""
        interval = 7 * DAY / (per_week * self._volume)
        at = since + self._random.uniform(1, 6) * DAY
        # Some scripts count back from their beat, so beats go on past today.
        while at < self._hub.cycle.day(RELEASE_DAY):
            yield self._hub.between(at, at + min(interval, DAY))
            at += interval

    def _days(self, median: float) -> timedelta:
        return min(self._random.lognormvariate(log(median), 0.9), _LONGEST_DAYS) * DAY

    def _author(self) -> str:
        return self._random.choice(NEWCOMERS if self._hub.chance(0.15) else CONTRIBUTORS)

    def _pull(self, at: datetime) -> PullRequest:
        change = self._topics.change(self._team, self._topics.kind())
        return PullRequest(self._hub, self._team, at, self._author(), change)

    def _issue(self, at: datetime, kind: str) -> Thread:
        title = self._topics.issue_title(self._team, kind)
        release = self._hub.cycle.around(at).release
        where = "master" if kind in TEST_KINDS else f"{(release + -1).milestone}.0"
        body = f"Seen on {where}.\n\n/kind {kind}"
        issue = Thread(self._hub, self._team, at, self._author(), title, body=body)
        issue.label(at, f"kind/{kind}")
        return issue

    def _merged_pull(self, at: datetime) -> None:
        pull = self._pull(at)
        ready = self._false_start(pull)
        approved = ready + self._days(6)
        self._review(pull, ready, approved)
        merged = approved + HOUR
        cycle = self._hub.cycle.around(merged)
        if cycle.day(CODE_FREEZE) <= merged < cycle.day(THAW):
            if pull.change.kind in ("cleanup", "feature"):
                merged = self._hub.between(cycle.day(THAW), cycle.day(THAW + 2))
            else:
                pull.set_milestone(approved, cycle.release.milestone)
        pull.merge(merged)

    def _false_start(self, pull: PullRequest) -> datetime:
        """Return when the review can begin, which something often delays."""
        opened, roll = pull.opened_at, self._random.random()
        ready = opened + self._random.uniform(3, 12) * DAY
        if roll < 0.12:
            pull.keep_as_draft(ready)
        elif roll < 0.16:
            pull.withdraw(opened + DAY, "Closing while I rethink this.")
            pull.say(ready, pull.author, "/reopen")
        elif roll < 0.20:
            other = self._random.choice([team for team in SIGS if team is not self._team])
            ours, theirs = self._team.sig, other.sig
            pull.say(opened + HOUR, pull.author, f"/remove-sig {ours}\n/sig {theirs}")
            pull.say(ready, other.chair, f"Not ours.\n\n/remove-sig {theirs}\n/sig {ours}")
        elif roll > 0.55:  # the others wait for a triage call
            return opened
        return ready

    def _review(self, pull: PullRequest, start: datetime, approved: datetime) -> None:
        span = approved - start
        paused, resumed = start + span * 0.55, start + span * 0.7
        pull.advance(start, start + span * 0.5, Mark.ANSWERED)
        if self._hub.chance(0.2):
            pull.label(paused, "needs-rebase")
            pull.push(resumed)
        elif self._hub.chance(0.12):
            pull.say(paused, pull.reviewer, "Let's see a run of the serial job first.\n\n/hold")
            pull.say(resumed, pull.reviewer, "/unhold")
        pull.advance(resumed, start + span * 0.75, Mark.LGTM)
        pull.advance(start + span * 0.75, approved, Mark.APPROVED)

    def _stalled_pull(self, until: datetime, *steps: Mark) -> PullRequest:
        pull = self._pull(until - self._random.uniform(3, 20) * DAY)
        pull.advance(pull.opened_at, until, self._random.choice(steps))
        return pull

    def _withdrawn_pull(self, closed: datetime) -> None:
        pull = self._stalled_pull(closed - 2 * DAY, Mark.TRIAGED, Mark.REVIEWED)
        pull.withdraw(closed, "Another change has made this unnecessary.")

    def _declined_pull(self, closed: datetime) -> None:
        pull = self._stalled_pull(closed - 2 * DAY, Mark.TRIAGED, Mark.ANSWERED)
        pull.say(closed, pull.approver, "The risk outweighs the gain here, sorry.\n\n/close")

    def _abandoned_pull(self, last_activity: datetime) -> None:
        steps = (
            Mark.TRIAGED,
            Mark.REVIEWED,
            Mark.REVIEWED,
            Mark.ANSWERED,
        )
        pull = self._stalled_pull(last_activity, *steps)
        if self._hub.chance(0.3):
            pull.label(last_activity + HOUR, "needs-rebase")
        pull.abandon()

    def _fixed_issue(self, at: datetime) -> None:
        self._resolve(self._issue(at, self._topics.kind()), at + self._days(30))

    def _resolve(self, issue: Thread, closed: datetime) -> None:
        opened, fixer = issue.opened_at, self._random.choice(CONTRIBUTORS)
        accepted = self._hub.between(opened, min(closed, opened + 12 * DAY))
        issue.accept(accepted, self._random.choice(("important-soon", "important-longterm")))
        issue.say(self._hub.between(accepted, accepted + (closed - accepted) / 2), fixer, "/assign")
        issue.say(closed, fixer, "This is fixed on master.\n\n/close")

    def _backlog_issue(self, at: datetime) -> None:
        issue = self._issue(at, self._topics.kind())
        accepted = at + self._days(4)
        issue.accept(accepted, "backlog")
        if self._hub.chance(0.3):
            issue.label(accepted, "help wanted")
        closed = accepted + self._random.uniform(200, 360) * DAY
        issue.say(closed, self._team.chair, "This no longer applies.\n\n/close")

    def _unclear_issue(self, at: datetime) -> None:
        issue = self._issue(at, "bug")
        question = "Which version is this, and can you attach logs?\n\n/triage needs-information"
        issue.say(at + self._days(4), self._random.choice(self._team.reviewers), question)
        issue.abandon()

    def _ignored_issue(self, at: datetime) -> None:
        self._issue(at, self._random.choice(("feature", "cleanup"))).abandon()

    def _milestone_item(self, cycle: DemoRelease) -> None:
        """Open work for a release, which lands near the freeze or is pushed out."""
        opened = cycle.day(self._random.triangular(0, 56, 25))
        is_pushed_out = self._hub.chance(0.18)
        if is_pushed_out:
            done = cycle.day(THAW + self._random.uniform(5, 30))
        else:
            done = max(
                cycle.day(self._random.triangular(40, CODE_FREEZE - 0.5, 66)), opened + 5 * DAY
            )
        item: Thread
        if self._hub.chance(0.5):
            item = pull = self._pull(opened)
            self._review(pull, opened, done)
            pull.merge(done + HOUR)
        else:
            item = self._issue(opened, self._topics.kind())
            # Issues trail their fixes, and may close during the freeze.
            self._resolve(item, done + self._random.uniform(0, 16) * DAY)
        item.set_milestone(opened + self._random.uniform(0.1, 3) * DAY, cycle.release.milestone)
        if is_pushed_out:
            at = cycle.day(CODE_FREEZE + self._random.uniform(0.2, 6))
            successor = (cycle.release + 1).milestone
            item.say(at, RELEASE_LEAD, f"This missed the freeze.\n\n/milestone {successor}")
