"""Play a KEP's story: its tracking issue, its files, and its KEP, code and docs pull requests."""

from dataclasses import dataclass, field
from datetime import datetime

from sigtrack.demo.cycles import DAY, DOCS_FREEZE, DOCS_READY, HOUR, RELEASE_DAY
from sigtrack.demo.git import CommitLog
from sigtrack.demo.hub import ENHANCEMENTS_REPO, WEBSITE_REPO, Hub
from sigtrack.demo.kep_files import kep_files, prr_approver, sig_reviewers
from sigtrack.demo.owners import CRI, e2e_folder
from sigtrack.demo.people import DOCS, ENHANCEMENTS_LEAD
from sigtrack.demo.plot import Code, Part, Removal, Story, Try
from sigtrack.demo.prow import Thread
from sigtrack.demo.pulls import Mark, Patch, PullRequest
from sigtrack.domain.items import Ref, State
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from sigtrack.domain.keps.metadata import KepStatus, Stage

_CODE_TITLES = {
    Stage.ALPHA: "Implement {gate} behind a feature gate",
    Stage.BETA: "Promote {gate} to beta",
    Stage.STABLE: "Graduate {gate} to stable",
}


@dataclass(slots=True)
class Work:
    """These are the pull requests of one attempt."""

    story: Story
    attempt: Try
    proposal: PullRequest
    code: list[PullRequest] = field(default_factory=list)
    docs: list[PullRequest] = field(default_factory=list)

    @property
    def moves_its_gate(self) -> bool:
        return not self.attempt.forgets_the_gate

    @property
    def unmerged_code(self) -> list[PullRequest]:
        return [pull for pull in self.code if not pull.merged_at]


class KepPlayer:
    def __init__(self, hub: Hub, history: CommitLog, story: Story) -> None:
        self._hub, self._history, self._story = hub, history, story
        ref = Ref(ENHANCEMENTS_REPO, story.number)
        hub.taken.add(ref)
        team, at = story.issue_filed_under or story.team, hub.time_of(ref)
        self._issue = Thread(
            hub, team, at, story.author, story.title, repo=ref.repo, number=ref.number
        )
        self._issue.say(at, story.author, "/kind feature\n/assign")
        self._works: list[Work] = []

    def play(self) -> list[Work]:
        for attempt in self._story.attempts:
            self._works.append(self._attempt(attempt))
        last = self._works[-1]
        for pull in last.unmerged_code:
            pull.abandon()
        if last.attempt.stage is Stage.STABLE:
            self._finish(last.attempt)
        self._issue.describe(self._issue_body())
        return self._works

    def _on(self, attempt: Try, day: float) -> datetime:
        """Return some time in the working hours of that day."""
        midnight = self._hub.cycle.of(attempt.release).day(int(day))
        return self._hub.between(midnight + 13 * HOUR, midnight + 22 * HOUR)

    def _attempt(self, attempt: Try) -> Work:
        self._opt_in(attempt)
        work = Work(self._story, attempt, self._propose(attempt))
        if self._works:
            self._carry_over(self._works[-1], work)
        work.code += [self._write_code(attempt, code) for code in attempt.code]
        if attempt.has_docs and work.code:
            work.docs.append(self._write_docs(attempt))
        if attempt.removal:
            self._remove(work, attempt.removal)
        wipe = "The release is out.\n\n/remove-label lead-opted-in\n/milestone clear"
        self._issue.say(self._on(attempt, RELEASE_DAY + 12), ENHANCEMENTS_LEAD, wipe)
        return work

    def _opt_in(self, attempt: Try) -> None:
        at = self._on(attempt, self._hub.random.randint(7, 18))
        commands = ["/label lead-opted-in", f"/milestone {attempt.release.milestone}"]
        if self._works and (earlier := self._works[-1].attempt.stage) is not attempt.stage:
            commands.append(f"/remove-stage {earlier}")
        self._issue.say(
            at, self._story.team.chair, "\n".join([*commands, f"/stage {attempt.stage}"])
        )
        self._issue.unlabel(at, "tracked/no")

    def _propose(self, attempt: Try) -> PullRequest:
        story = self._story
        target = f"Target {attempt.stage} in {attempt.release} for {story.gate}"
        title = target if self._works else story.title
        pull = self._edit_kep(attempt, attempt.proposed, attempt.accepted, title)
        if attempt.has_prr_file:
            pull.say(pull.opened_at + HOUR, story.author, f"/assign @{prr_approver(story)}")
        if pull.merged_at:
            pull.say(pull.merged_at - 5 * HOUR, prr_approver(story), "For PRR:\n\n/approve")
        return pull

    def _finish(self, attempt: Try) -> None:
        title = f"Mark {self._story.gate} as implemented"
        self._edit_kep(attempt, RELEASE_DAY + 6, RELEASE_DAY + 9, title, KepStatus.IMPLEMENTED)
        self._issue.say(self._on(attempt, RELEASE_DAY + 14), self._story.author, "/close")

    def _edit_kep(
        self,
        attempt: Try,
        opened: int,
        merged: int | None,
        title: str,
        status: KepStatus = KepStatus.IMPLEMENTABLE,
    ) -> PullRequest:
        story = self._story
        files = kep_files(story, attempt, self._issue.opened_at.date(), status)
        change = Patch(
            f"KEP-{story.number}: {title}",
            "kep",
            tuple(files),
            lines=self._hub.random.randint(20, 90) if self._works else 240,
            description=f"- Issue link: {self._issue.url}",
            repo=ENHANCEMENTS_REPO,
        )
        pull = self._open(self._on(attempt, opened), change)
        if merged is None:
            pull.advance(pull.opened_at, self._on(attempt, opened + 8), Mark.REVIEWED)
        else:
            pull.advance(pull.opened_at, self._on(attempt, merged))
        self._history.propose(pull, files)
        return pull

    def _carry_over(self, earlier: Work, work: Work) -> None:
        attempt = work.attempt
        if not earlier.proposal.merged_at:
            successor = work.proposal
            earlier.proposal.withdraw(successor.opened_at, f"Replaced by #{successor.ref.number}.")
        if attempt.leftovers_merge is None:
            return
        for pull in earlier.unmerged_code:
            resumed = self._on(attempt, 14)
            pull.set_milestone(resumed, attempt.release.milestone)
            pull.advance(resumed, self._on(attempt, attempt.leftovers_merge))
            work.code.append(pull)

    def _write_code(self, attempt: Try, code: Code) -> PullRequest:
        story = self._story
        title = code.title or _CODE_TITLES[attempt.stage].format(gate=story.gate)
        gate_list = [GATE_LIST_PATH] * (Part.FEATURE in code.parts and not attempt.forgets_the_gate)
        change = Patch(
            f"KEP-{story.number}: {title}" if attempt.stage is Stage.ALPHA else title,
            "feature",
            (*(path for part in code.parts for path in _paths(story, part)), *gate_list),
            lines=self._hub.random.randint(90, 420) * len(code.parts),
            release_note=f"{story.title}: the `{story.gate}` feature gate is now {attempt.stage}.",
            description=f"- [KEP]: {self._issue.url}",
        )
        pull = self._open(self._on(attempt, code.opened), change)
        pull.priority = "important-soon"
        pull.set_milestone(pull.opened_at + DAY, attempt.release.milestone)
        ready, end = pull.opened_at, self._on(attempt, code.by)
        if code.wip_until:
            ready = self._on(attempt, code.wip_until)
            pull.keep_as_wip(ready)
        if code.api_asked:
            pull.ask_for_api_review(self._on(attempt, code.api_asked))
        if code.api_first_look:
            pull.start_api_review(self._on(attempt, code.api_first_look))
        if code.held_because:
            pull.say(end - HOUR, pull.approver, f"{code.held_because}\n\n/hold")
        pull.advance(ready, end, code.reaches)
        return pull

    def _write_docs(self, attempt: Try) -> PullRequest:
        story = self._story
        change = Patch(
            f"Document {story.gate} for {attempt.stage}",
            "documentation",
            (f"content/en/docs/reference/feature-gates/{story.gate}.md",),
            lines=self._hub.random.randint(8, 160),
            description=f"Documents {self._issue.url}",
            repo=WEBSITE_REPO,
            base=f"dev-{attempt.release}",
        )
        opened = self._on(attempt, self._hub.random.randint(44, 50))
        pull = PullRequest(self._hub, DOCS, opened, story.author, change)
        pull.mention(self._issue)
        pull.label(opened, f"sig/{story.team.sig}", "language/en")
        if attempt.removal:
            pull.keep_as_draft()
        else:
            ready = self._on(attempt, DOCS_READY - 3)
            pull.keep_as_draft(ready)
            pull.advance(ready, self._on(attempt, DOCS_FREEZE - 2))
        return pull

    def _remove(self, work: Work, removal: Removal) -> None:
        at = self._on(work.attempt, removal.day)
        if removal.by_sig:
            text = f"The SIG is deferring this. {removal.reason}\n\n/remove-label lead-opted-in"
            self._issue.say(at, self._story.team.chair, f"{text}\n/milestone clear")
        else:
            self._issue.say(at, ENHANCEMENTS_LEAD, f"{removal.reason}\n\n/milestone clear")
            self._issue.label(at, "tracked/no")
        for pull in work.unmerged_code:
            pull.say(at, ENHANCEMENTS_LEAD, "/milestone clear")
        for pull in work.docs:
            pull.withdraw(at + DAY, "The feature is out of this release.")

    def _open(self, at: datetime, change: Patch) -> PullRequest:
        pull = PullRequest(self._hub, self._story.team, at, self._story.author, change)
        pull.reviewer, pull.approver = sig_reviewers(self._story)
        pull.mention(self._issue)
        return pull

    def _issue_body(self) -> str:
        story = self._story
        lines = [
            "### Enhancement Description\n",
            f"- One-line enhancement description: {story.title}",
            "- Kubernetes Enhancement Proposal: "
            f"https://github.com/{ENHANCEMENTS_REPO}/tree/master/{story.folder}",
            "- PRs by stage and milestone:",
        ]
        for stage in _CODE_TITLES:
            works = [work for work in self._works if work.attempt.stage is stage]
            if not works:
                lines.append(f"<!--\n  - [ ] {stage.title()} - v1.xx\n-->")
                continue
            release = works[-1].attempt.release
            is_out = self._hub.cycle.of(release).day(RELEASE_DAY) < self._hub.now
            tick = "x" if is_out and not works[-1].attempt.removal else " "
            lines += [
                f"  - [{tick}] {stage.title()} - {release.milestone}",
                self._checkbox("KEP (`k/enhancements`)", [work.proposal for work in works]),
                self._checkbox("Code (`k/k`)", works[-1].code),
                self._checkbox("Docs (`k/website`)", works[-1].docs),
            ]
        return "\n".join(lines)

    def _checkbox(self, heading: str, pulls: list[PullRequest]) -> str:
        now = self._hub.now
        states = {pull.url: pull.script.as_of(now).state for pull in pulls if pull.opened_at <= now}
        listed = {url: state for url, state in states.items() if state is not State.CLOSED}
        tick = "x" if set(listed.values()) == {State.MERGED} else " "
        return f"    - [{tick}] {heading} update PR(s): {' and '.join(listed)}".rstrip()


def _paths(story: Story, part: Part) -> tuple[str, ...]:
    name = story.slug.replace("-", "_")
    return {
        Part.API: (
            "api/openapi-spec/swagger.json",
            "pkg/apis/core/types.go",
            "pkg/apis/core/validation/validation.go",
            "staging/src/k8s.io/api/core/v1/types.go",
        ),
        Part.CRI: (f"{CRI}/pkg/apis/runtime/v1/api.proto", f"{CRI}/pkg/apis/runtime/v1/api.pb.go"),
        Part.FEATURE: (
            "pkg/features/kube_features.go",
            f"{story.package}/{name}.go",
            f"{story.package}/{name}_test.go",
        ),
        Part.E2E: (f"{e2e_folder(story.team)}/{name}_test.go",),
    }[part]
