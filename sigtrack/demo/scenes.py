"""Invent situations in SIG Node that a chair should find today, but chance might not supply."""

from dataclasses import replace
from datetime import datetime

from sigtrack.demo.cycles import CURRENT, DAY, HOUR
from sigtrack.demo.hub import CODE_REPO, Hub
from sigtrack.demo.people import (
    CONTRIBUTORS,
    NETWORK,
    NODE,
    PROW,
    RELEASE_LEAD,
    REVIEW_APP,
    STORAGE,
    Team,
)
from sigtrack.demo.prow import Thread
from sigtrack.demo.pulls import Mark, Patch, PullRequest
from sigtrack.demo.topics import Topics
from sigtrack.domain.items import CheckState, ReviewState

_KUBELET_CONFIG = ("pkg/kubelet/apis/config/types.go", "pkg/kubelet/kubelet.go")


class Scenes:
    def __init__(self, hub: Hub, topics: Topics) -> None:
        self._hub, self._topics = hub, topics

    def play(self) -> None:
        self._release_blocker()
        self._test_failures()
        self._cherry_picks()
        self._approved_with_no_milestone()
        self._approved_with_no_lgtm()
        self._emeritus_assignee(days_old=38)
        self._emeritus_assignee(days_old=71)
        self._unassigned_reviewer()
        self._other_sigs_approval(STORAGE, "pkg/volume", "Unmount volumes before removing a cgroup")
        self._other_sigs_approval(
            NETWORK, "pkg/proxy", "Share node address detection with the proxy"
        )
        self._api_reviews()
        self._feature_with_no_kep()
        self._reopened()
        self._relabelled()
        self._handed_over()
        self._answered_question()

    def play_requests(self) -> None:
        """Have people ask lucia_ferrante by name, and also name her without asking."""
        asked = NODE.reviewers[0]
        for days, text in (
            (0.3, f"/cc @{asked}"),
            (2, f"/hold\nThe e2e test still fails. @{asked} do you know why it waits so long?"),
            (1, f"Thanks @{asked}! This follows your fix for the same race."),
            (45, f"/cc @{asked}"),
        ):
            pull = self._pull(days + 1)
            pull.advance(pull.opened_at, self._ago(days + 0.5), Mark.TRIAGED)
            pull.say(self._ago(days), pull.author, text)

    def _ago(self, days: float) -> datetime:
        latest = self._hub.now - days * DAY
        return self._hub.between(latest - 6 * HOUR, latest)

    def _pull(self, days_old: float, change: Patch | None = None) -> PullRequest:
        author = self._hub.random.choice(CONTRIBUTORS)
        change = change or self._topics.change(NODE, "bug")
        return PullRequest(self._hub, NODE, self._ago(days_old), author, change)

    def _milestone_issue(self, days_old: float, kind: str, title: str, priority: str) -> Thread:
        issue = Thread(self._hub, NODE, self._ago(days_old), RELEASE_LEAD, title)
        issue.label(issue.opened_at, f"kind/{kind}")
        issue.accept(issue.opened_at + 5 * HOUR, priority)
        issue.set_milestone(self._ago(min(days_old - 1, 30)), CURRENT.milestone)
        return issue

    def _release_blocker(self) -> None:
        title = "Running pods restart when the kubelet is upgraded"
        issue = self._milestone_issue(4, "regression", title, "critical-urgent")
        issue.say(self._ago(2), RELEASE_LEAD, "/label release-blocker\n/assign @dev_patel")
        files = ("pkg/kubelet/container/helpers.go", "test/e2e_node/upgrade_test.go")
        title = "Keep container hashes stable across upgrades"
        fix = self._pull(2, Patch(title, "bug", files, 84, description=f"Fixes {issue.url}"))
        fix.mention(issue)
        fix.priority = "important-soon"
        fix.advance(fix.opened_at, self._ago(0.2), Mark.ANSWERED)
        fix.set_milestone(self._ago(1), CURRENT.milestone)

    def _feature_with_no_kep(self) -> None:
        title = "Add metrics for ThermalPressureEviction"
        pull = self._pull(6, Patch(title, "feature", ("pkg/kubelet/metrics/metrics.go",), 70))
        pull.advance(pull.opened_at, self._ago(1), Mark.ANSWERED)

    def _test_failures(self) -> None:
        """File two test failures that are older than the cycle, and two regressions."""
        for days, kind in (
            (140, "flake"),
            (96, "failing-test"),
            (17, "flake"),
            (6, "failing-test"),
        ):
            title = self._topics.issue_title(NODE, kind)
            self._milestone_issue(days, kind, title, "important-longterm")

    def _cherry_picks(self) -> None:
        """Pick one fix to three branches that are at three different stages."""
        title = "Release exclusive CPUs when a pod fails admission"
        files = ("pkg/kubelet/cm/cpumanager/policy_static.go",)
        fix = self._pull(24, Patch(title, "bug", files, 46, "Fixed a leak of exclusive CPUs."))
        fix.advance(fix.opened_at, self._ago(13))
        for age, goal in enumerate((Mark.MERGED, Mark.APPROVED, Mark.TRIAGED), start=1):
            branch, number = f"release-{CURRENT + -age}", fix.ref.number
            change = replace(
                fix.change,
                title=f"Automated cherry pick of #{number}: {title}",
                description=f"Cherry pick of #{number} on {branch}.",
                base=branch,
            )
            pick = PullRequest(self._hub, NODE, self._ago(12), fix.author, change)
            pick.mention(fix)
            pick.label(pick.opened_at, "do-not-merge/cherry-pick-not-approved")
            if goal is Mark.MERGED:
                cleared = self._ago(6)
                pick.label(cleared, "cherry-pick-approved")
                pick.unlabel(cleared, "do-not-merge/cherry-pick-not-approved")
            pick.advance(pick.opened_at, self._ago(5), goal)

    def _approved_with_no_milestone(self) -> None:
        pull = self._pull(15)
        pull.advance(pull.opened_at, self._ago(3), Mark.APPROVED)
        job = "pull-orbit-node-e2e"
        pull.report_checks(CheckState.FAILURE, f"Not mergeable. Job {job} has not succeeded.", job)

    def _approved_with_no_lgtm(self) -> None:
        pull = self._pull(19)
        pull.set_milestone(self._ago(16), CURRENT.milestone)
        pull.advance(pull.opened_at, self._ago(4), Mark.APPROVED)
        pull.label(self._ago(4.5), "needs-rebase")
        pull.push(self._ago(2))

    def _emeritus_assignee(self, days_old: int) -> None:
        pull = self._pull(days_old)
        pull.advance(pull.opened_at, self._ago(days_old - 2), Mark.TRIAGED)
        pull.say(self._ago(days_old - 3), pull.author, f"/assign @{NODE.emeritus[0]}")
        pull.say(self._ago(days_old / 3), pull.author, "Could someone take a look at this?")

    def _unassigned_reviewer(self) -> None:
        pull = self._pull(16)
        pull.advance(pull.opened_at, self._ago(14), Mark.TRIAGED)
        pull.submit_review(self._ago(9), NODE.reviewers[-1], ReviewState.COMMENTED)
        pull.reply(self._ago(8), pull.author)
        pull.reply(self._ago(2), REVIEW_APP)

    def _other_sigs_approval(self, other: Team, folder: str, title: str) -> None:
        files = ("pkg/kubelet/kubelet_pods.go", f"{folder}/util/util.go")
        pull = self._pull(27, Patch(title, "cleanup", files, 130))
        pull.label(pull.opened_at, f"sig/{other.sig}")
        pull.advance(pull.opened_at, self._ago(13), Mark.LGTM)
        at, tree = self._ago(11), f"https://github.com/{CODE_REPO}/blob/master"
        pull.say(at, pull.approver, "For the kubelet:\n\n/approve")
        notice = (
            "[APPROVALNOTIFIER] This PR is **NOT APPROVED**\n\n"
            "Needs approval from an approver in each of these files:\n\n"
            f"- ~~[pkg/kubelet/OWNERS]({tree}/pkg/kubelet/OWNERS)~~ [{pull.approver}]\n"
            f"- **[{folder}/OWNERS]({tree}/{folder}/OWNERS)**"
        )
        pull.say(at, PROW, notice)

    def _api_reviews(self) -> None:
        """Open features with no KEP, in the states of API review that the KEPs leave out."""

        def option(days_old: int, title: str) -> PullRequest:
            return self._pull(days_old, Patch(title, "feature", _KUBELET_CONFIG, 190, f"{title}."))

        option(9, "Add a kubelet option to cap parallel sandbox creation").keep_as_draft()

        disputed = option(29, "Make the lease renewal interval configurable")
        disputed.advance(disputed.opened_at, self._ago(18), Mark.ANSWERED)
        disputed.ask_for_api_review(self._ago(24))
        disputed.start_api_review(self._ago(8), ReviewState.CHANGES_REQUESTED)

        settled = option(34, "Allow reserving PIDs as a percentage")
        settled.ask_for_api_review(self._ago(33))
        settled.start_api_review(self._ago(20))
        settled.advance(settled.opened_at, self._ago(3), Mark.API_APPROVED)

    def _reopened(self) -> None:
        pull = self._pull(31)
        pull.advance(pull.opened_at, self._ago(25), Mark.REVIEWED)
        pull.withdraw(self._ago(18), "I have no time for this at the moment.")
        at = self._ago(0.5)
        pull.say(at, pull.author, "I am back on this.\n\n/reopen")
        pull.push(at + HOUR)

    def _relabelled(self) -> None:
        files = ("pkg/kubelet/volumemanager/reconciler.go", "pkg/volume/csi/csi_mounter.go")
        change = Patch("Wait for mounts before starting static pods", "bug", files, 58)
        pull = PullRequest(self._hub, STORAGE, self._ago(16), CONTRIBUTORS[0], change)
        pull.say(self._ago(0.7), STORAGE.chair, "Most of this is in the kubelet.\n\n/sig node")

    def _handed_over(self) -> None:
        title = "Pods keep a stale address after their sandbox restarts"
        issue = Thread(self._hub, NETWORK, self._ago(26), CONTRIBUTORS[1], title)
        issue.label(issue.opened_at, "kind/bug")
        issue.accept(self._ago(24), "backlog")
        issue.say(self._ago(3), NETWORK.chair, "The kubelet reports it.\n\n/sig node")

    def _answered_question(self) -> None:
        title = "The kubelet reports a negative amount of allocatable memory"
        issue = Thread(self._hub, NODE, self._ago(12), CONTRIBUTORS[2], title)
        issue.label(issue.opened_at, "kind/bug")
        issue.say(self._ago(10), NODE.reviewers[1], "Which flags?\n\n/triage needs-information")
        issue.say(self._ago(7), issue.author, "Here is the whole configuration.")
