"""The names that the rules depend on, with Kubernetes' values as defaults."""

from pydantic import BaseModel, ConfigDict

from sigtrack.domain.releases import Release


class Settings(BaseModel):
    """A table of the configuration file."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, str_min_length=1
    )


class Labels(Settings):
    lgtm: str = "lgtm"
    approved: str = "approved"
    blocks_merge_prefix: str = "do-not-merge"
    wip: str = "do-not-merge/work-in-progress"
    feature: str = "kind/feature"
    priority_prefix: str = "priority/"
    accepted: str = "triage/accepted"
    release_blocker: str = "release-blocker"
    critical: str = "priority/critical-urgent"
    high_priority: tuple[str, ...] = ("priority/critical-urgent", "priority/important-soon")
    needs_information: tuple[str, ...] = ("triage/needs-information", "triage/not-reproducible")
    waiting_on_author: tuple[str, ...] = (
        "do-not-merge/work-in-progress",
        "do-not-merge/hold",
        "needs-rebase",
        "cncf-cla: no",
        "do-not-merge/release-note-label-needed",
        "do-not-merge/contains-merge-commits",
        "do-not-merge/invalid-commit-message",
        "do-not-merge/invalid-owners-file",
    )
    needs_triage: tuple[str, ...] = (
        "needs-ok-to-test",
        "needs-triage",
        "needs-priority",
        "needs-kind",
        "do-not-merge/needs-kind",
    )
    stage_prefix: str = "stage/"
    opted_in: str = "lead-opted-in"
    tracked: str = "tracked/yes"
    not_tracked: str = "tracked/no"
    # Before this release the release team's `tracked` label did the opt-in label's job.
    opted_in_since: Release = Release(1, 26)

    def opt_in_for(self, release: Release) -> str:
        return self.opted_in if release >= self.opted_in_since else self.tracked
