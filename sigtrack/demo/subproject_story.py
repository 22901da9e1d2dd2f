"""Invent the subproject's releases, with the untidiness of real ones. Times are in days ago."""

from collections.abc import Mapping
from datetime import datetime
from random import Random

from sigtrack.demo.cycles import DAY, HOUR, MINUTE
from sigtrack.demo.git import CommitLog
from sigtrack.demo.hub import SUBPROJECT_REPO, Hub
from sigtrack.demo.people import CONTRIBUTORS, PICK_ROBOT, THERMAL
from sigtrack.demo.prow import Thread
from sigtrack.demo.pulls import Patch, PullRequest
from sigtrack.demo.subproject import SubprojectTraffic
from sigtrack.demo.subproject_files import FANS, METRICS, PROPOSALS, THROTTLE, Proposal, gate_list
from sigtrack.domain.items import EventType, Ref
from sigtrack.domain.subprojects.milestones import Milestone

_SEED = 6
_TAGGED = {2: 270, 3: 195, 4: 122, 5: 50}  # by minor version
_SQUASHES_SINCE = 150
_CODE = "pkg/agent/agent.go"
_LEAD = THERMAL.chair


class SubprojectStory:
    """Play this last, since it gives the hub a random generator of its own."""

    def __init__(self, hub: Hub, recent: SubprojectTraffic) -> None:
        self._hub, self._recent = hub, recent
        self.git = CommitLog("main")

    def play(self) -> None:
        self._hub.random = Random(_SEED)
        self._hub.taken |= {Ref(SUBPROJECT_REPO, each.number) for each in PROPOSALS}
        self._refs()
        self._merged(288, 281, "Read the sensors of hwmon")
        self._merged(279, 274, "Run as a DaemonSet")
        self._under_way(self._fifth(self._fourth(self._third())))
        self._backports()

    def milestones(self) -> list[Milestone]:
        """0.3 was due before it came out, and 0.7 is due. Only 0.6's day is estimated."""
        ago, repo = self._ago, SUBPROJECT_REPO
        return [
            Milestone(repo, 1, ago(265), "v0.3", ago(265), ago(202)),
            Milestone(repo, 1, ago(194), "v0.3", ago(265), ago(202), ago(194)),
            Milestone(repo, 2, ago(2), "v0.7", ago(2), ago(-90)),
        ]

    def _refs(self) -> None:
        self.git.commit(self._ago(300), _LEAD, "Initial commit", {"README.md": "# thermal-agent\n"})
        for minor, day in _TAGGED.items():
            branch, version = f"release-0.{minor}", f"v0.{minor}.0"
            self.git.commit(self._ago(day + 0.3), _LEAD, f"Prepare {version}", {}, branch)
            self.git.tag(self._ago(day + 0.2), _LEAD, f"{version}-rc.1", branch)
            self.git.tag(self._ago(day), _LEAD, version, branch)
            self.git.tag(self._ago(day - 1), _LEAD, f"v0.{minor + 1}.0-devel")
        self.git.commit(self._ago(122.4), _LEAD, "Prepare v0.4.0", {}, "release-4.0")  # mistyped
        self.git.tag(self._ago(90), _LEAD, "test/v1.0.0")

    def _third(self) -> Thread:
        """A milestone plans 0.3. Return the issue that it leaves over."""
        metrics = self._proposed(METRICS, 258, alpha="v0.3")
        arm, hot = self._issue(262, "Run on arm64"), self._issue(250, "Label nodes that run hot")
        self._merged(244, 226, "Export temperatures", metrics, gate_list("0.3"))
        self._merged(221, 206, "Build images for arm64", arm)
        chart = self._merged(232, 214, "Publish a Helm chart")
        self._merged(204, 201, "Stop logging every reading", kind="cleanup")
        for item in (metrics, arm, hot, chart):
            item.set_milestone(item.opened_at + 2 * HOUR, "v0.3")
        hot.set_milestone(self._ago(199), "clear")
        return hot

    def _fourth(self, hot: Thread) -> Thread:
        throttle = self._proposed(THROTTLE, 220, alpha="v0.4")
        drives = self._issue(193, "Read the sensors of NVMe drives")
        windows = self._issue(192, "Support Windows nodes")
        plan = self._issue(190, "Release 0.4 Plan", _plan([hot, throttle, drives], [windows]))
        self._replan(plan, 150, _plan([hot, throttle, drives], []))
        windows.say(self._ago(110), _LEAD, "Nobody has the hardware to test this.\n\n/close")
        self._merged(181, 168, "Set a label on hot nodes", hot)
        self._merged(163, 123, "KEP-7723: throttle hot pods", throttle, gate_list("0.4"), wip=126)
        self._merged(146, 131, "Add a dry-run mode")
        plan.say(self._ago(121), _LEAD, "/close")
        return drives

    def _fifth(self, drives: Thread) -> Thread:
        fans = self._proposed(FANS, 116, alpha="v0.5.0")
        docs = self._issue(115, "Document the thresholds", kind="documentation")
        plan = self._issue(112, "Requirements for v0.5", _plan([drives, fans], [docs]))
        alert = self._issue(92, "Raise an event when a sensor fails")
        self._replan(plan, 90, _plan([drives, fans, alert], [docs]))
        self._merged(108, 84, "Read NVMe temperatures", drives)
        late = self._merged(88, 51, "Set fan speeds by zone", fans, gate_list("0.5"), wip=54)
        self._merged(79, 66, "Reload thresholds without a restart")
        docs.say(self._ago(70), _LEAD, "The website has this now.\n\n/close")
        steps = f"- [x] Wait for #{late.ref.number}\n- [x] Push the tag\n- [x] Publish the chart"
        checklist = self._issue(53, "Release v0.5.0", f"## Release checklist\n{steps}")
        for issue in (plan, checklist):
            issue.say(self._ago(49), _LEAD, "/close")
        return alert

    def _under_way(self, alert: Thread) -> None:
        *merged, _, beta, speeds, _, rounding = self._recent.pulls
        _, bmc, unplugged = self._recent.issues
        for pull in merged:
            self.git.squash(pull, {})
        metrics = self._issue(47, "Graduate temperature metrics to beta")
        plan = self._issue(45, "☂️ Release 0.6 plan", _plan([alert, metrics], []))
        self._replan(plan, 10, _plan([alert, metrics, unplugged, beta], [bmc]))
        self._replan(plan, 7, _plan([alert, metrics, unplugged, beta], [bmc, speeds]))
        self._replan(plan, 1.5, _plan([alert, metrics, unplugged, beta], [speeds, rounding], bmc))
        bmc.set_milestone(self._ago(1.5), "v0.7")
        self._merged(42, 27, "Raise an event for a failed sensor", alert)
        promoted = METRICS.files(alpha="v0.3", beta="v0.6") | gate_list("0.6")
        self._merged(33, 21, "KEP-7685: graduate to beta", metrics, promoted)
        aimed = THROTTLE.files(alpha="v0.4", beta="v0.6")
        self._merged(39, 34, "KEP-7723: add the criteria for beta", None, aimed, "documentation")
        # Its title does not say that it is a plan, so only an editor can make it one.
        self._issue(6, "What we must finish first", _plan([alert, unplugged], [speeds]))

    def _backports(self) -> None:
        """One fix is in a patch release, one waits for the next, and one would not apply."""
        leak = self._merged(43, 40, "Close each sensor's file after reading it", kind="bug")
        self._pick(leak, 40, "release-0.5")
        self.git.tag(self._ago(36), _LEAD, "v0.5.1", "release-0.5")
        sign = self._merged(17, 14, "Keep the sign of temperatures below zero", kind="bug")
        self._pick(sign, 14, "release-0.5")
        stuck = self._merged(9, 5, "Stop throttling once a node has cooled", kind="bug")
        for branch in ("release-0.4", "release-0.5"):
            stuck.say(self._ago(5) - HOUR, _LEAD, f"/cherrypick {branch}")
            failure = f'#{stuck.ref.number} failed to apply on top of branch "{branch}":'
            stuck.say(self._ago(5) + MINUTE, PICK_ROBOT, f"@{_LEAD}: {failure}")

    def _pick(self, fix: PullRequest, day: float, branch: str) -> None:
        at, title = self._ago(day) + MINUTE, f"[{branch}] {fix.title}"
        body = f"This is an automated cherry-pick of #{fix.ref.number}\n\n/assign {_LEAD}"
        change = Patch(title, "bug", (_CODE,), 12, "", body, SUBPROJECT_REPO, branch)
        pick = PullRequest(self._hub, THERMAL, at, PICK_ROBOT, change)
        fix.say(at - HOUR, _LEAD, f"/cherrypick {branch}")
        fix.say(at, PICK_ROBOT, f"@{_LEAD}: new pull request created: #{pick.ref.number}")
        pick.say(at + 3 * HOUR, _LEAD, "/lgtm\n/approve")
        pick.label(at + 3 * HOUR, "approved")
        pick.merge(at + 4 * HOUR)
        self.git.squash(pick, {})

    def _proposed(self, kep: Proposal, day: float, alpha: str) -> Thread:
        issue = self._issue(day, kep.title, kep=kep)
        title, files = f"KEP-{kep.number}: {kep.title.lower()}", kep.files(alpha=alpha)
        design = self._merged(day - 2, day - 12, title, None, files, "documentation")
        design.describe(f"Part of #{kep.number}")
        return issue

    def _merged(
        self,
        opened: float,
        merged: float,
        title: str,
        fixes: Thread | None = None,
        files: Mapping[str, str] | None = None,
        kind: str = "feature",
        wip: float | None = None,
    ) -> PullRequest:
        files, random = files or {}, self._hub.random
        paths = (*files, *[_CODE] * (kind != "documentation"))
        body = f"Fixes #{fixes.ref.number}" if fixes else ""
        change = Patch(
            title, kind, paths, random.randint(20, 600), "", body, SUBPROJECT_REPO, "main"
        )
        author = random.choice(CONTRIBUTORS)
        pull = PullRequest(self._hub, THERMAL, self._ago(opened), author, change)
        if wip:
            pull.keep_as_wip(self._ago(wip))
        pull.advance(self._ago(wip or opened), self._ago(merged))
        if fixes:
            pull.mention(fixes)
            fixes.record(self._ago(merged), EventType.CLOSED)
        (self.git.squash if merged < _SQUASHES_SINCE else self.git.propose)(pull, files)
        return pull

    def _issue(
        self,
        day: float,
        title: str,
        body: str = "",
        kind: str = "feature",
        kep: Proposal | None = None,
    ) -> Thread:
        at, author = self._ago(day), _LEAD if body else self._hub.random.choice(CONTRIBUTORS)
        author, number = (kep.author, kep.number) if kep else (author, None)
        issue = Thread(
            self._hub, THERMAL, at, author, title, repo=SUBPROJECT_REPO, number=number, body=body
        )
        issue.label(at, f"kind/{kind}")
        issue.say(at + HOUR, author if body else _LEAD, f"/assign @{author}")
        return issue

    def _replan(self, plan: Thread, day: float, body: str) -> None:
        plan.edit(self._ago(day), body)
        plan.say(self._ago(day), _LEAD, "I have updated the list.")

    def _ago(self, days: float) -> datetime:
        return self._hub.now - days * DAY


def _plan(needed: list[Thread], wanted: list[Thread], dropped: Thread | None = None) -> str:
    lines = ["## Must have", *(f"- [ ] #{item.ref.number}" for item in needed)]
    lines += ["", "## Nice to have", *(f"- [ ] {item.url}" for item in wanted)]
    return "\n".join([*lines, f"- ~~#{dropped.ref.number}~~" if dropped else ""])
