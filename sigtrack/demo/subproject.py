"""Invent the recent work of a subproject of SIG Node, which has no SIG or triage labels."""

from datetime import datetime

from sigtrack.demo.cycles import DAY, HOUR
from sigtrack.demo.hub import SUBPROJECT_REPO, Hub
from sigtrack.demo.people import CONTRIBUTORS, REVIEW_APP, THERMAL
from sigtrack.demo.prow import Thread
from sigtrack.demo.pulls import Patch, PullRequest
from sigtrack.domain.items import CheckState, ReviewState
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH

_SENSORS = ("pkg/sensors/reader.go", "pkg/sensors/reader_test.go")
_CHART = ("charts/agent/values.yaml",)
_THROTTLE = ("pkg/features/features.go", "test/e2e/throttle_test.go", GATE_LIST_PATH)
_MERGED = (
    ("Read the sensors in parallel", _SENSORS),
    ("Let the chart set a priority class", _CHART),
    ("Skip sensors that report no unit", _SENSORS),
    ("Retry a sensor that is busy", _SENSORS),
)


class SubprojectTraffic:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self.pulls: list[PullRequest] = []
        self.issues: list[Thread] = []

    def play(self) -> None:
        for index, (title, files) in enumerate(_MERGED):
            pull = self._pull(60 - 14 * index, title, files)
            approved = pull.opened_at + 2 * DAY
            self._review(pull, pull.opened_at + DAY, THERMAL.reviewers[files is _CHART])
            self._approve(pull, approved)
            pull.merge(approved + HOUR)
        self._open_pulls()
        self._issues()

    def _open_pulls(self) -> None:
        reviewer, other, _ = THERMAL.reviewers
        self._pull(3, "Cache the list of sensors", _SENSORS)
        answered = self._pull(11, "KEP-7723: graduate throttling to beta", _THROTTLE)
        self._review(answered, self._ago(9), other)
        self._pull(8, "Report fan speeds", _SENSORS).submit_review(
            self._ago(5), reviewer, ReviewState.COMMENTED
        )
        self._pull(13, "Allow extra volumes in the chart", _CHART).say(
            self._ago(6), other, f"/lgtm\n/assign @{other}"
        )
        ready = self._pull(2, "Round temperatures to a tenth of a degree", _SENSORS)
        self._approve(ready, self._ago(0.1))
        ready.report_checks(CheckState.FAILURE, "In merge pool.", "pull-thermal-agent-e2e-arm")

    def _issues(self) -> None:
        self._issue(4, "bug", "The agent crashes on a node with no sensors")
        answered = self._issue(20, "feature", "Support sensors behind a BMC")
        answered.say(self._ago(18), THERMAL.chair, "That fits. A design would be welcome.")
        taken = self._issue(15, "bug", "Metrics stop after a sensor is unplugged")
        taken.say(self._ago(12), CONTRIBUTORS[5], "/assign")

    def _ago(self, days: float) -> datetime:
        return self._hub.now - days * DAY

    def _pull(self, days_old: float, title: str, files: tuple[str, ...]) -> PullRequest:
        change = Patch(title, "feature", files, 60, repo=SUBPROJECT_REPO, base="main")
        author = self._hub.random.choice(CONTRIBUTORS)
        pull = PullRequest(self._hub, THERMAL, self._ago(days_old), author, change)
        pull.submit_review(pull.opened_at + HOUR, REVIEW_APP, ReviewState.COMMENTED)
        self.pulls.append(pull)
        return pull

    def _issue(self, days_old: float, kind: str, title: str) -> Thread:
        at, author = self._ago(days_old), self._hub.random.choice(CONTRIBUTORS[6:])
        issue = Thread(self._hub, THERMAL, at, author, title, repo=SUBPROJECT_REPO)
        issue.label(at, f"kind/{kind}")
        self.issues.append(issue)
        return issue

    def _review(self, pull: PullRequest, at: datetime, reviewer: str) -> None:
        pull.submit_review(at, reviewer, ReviewState.COMMENTED)
        pull.reply(at + 5 * HOUR, pull.author)

    def _approve(self, pull: PullRequest, at: datetime) -> None:
        pull.say(at, THERMAL.chair, "/lgtm\n/approve\n/assign")
        pull.label(at, "approved")
