"""Work out what a pull request that has lgtm and approval still waits for."""

import re
from dataclasses import dataclass

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import CheckState
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import Labels
from sigtrack.domain.triage.lanes import meaning
from sigtrack.domain.wording import first_few, sentence

PROW, RELEASE_MANAGERS, MILESTONE_MAINTAINER = "Prow", "Release managers", "A milestone maintainer"
REVIEWER, MAINTAINER = "A reviewer", "A maintainer"

# Tide's own words, from its status on the pull request.
_IN_POOL = "In merge pool"
_NOT_IN_POOL = "Not mergeable."
_JOBS = re.compile(r"Jobs? (.+) ha(?:s|ve) not succeeded")
_LABELS = re.compile(r"Needs (.+) labels?")
_MILESTONE = re.compile(r"Must be in milestone ([\w.-]*\w)")
# By how a verdict begins: who can change it, and how.
_NEEDS_A_PERSON = {
    "PullRequest is missing sufficient approving": (REVIEWER, "Approve it in a GitHub review"),
    "Needs ": (MAINTAINER, "Add the label"),
    "Should not have ": (MAINTAINER, "Remove the label"),
    "Merging is blocked by": (MAINTAINER, "Resolve what blocks the branch"),
    "Merging to branch": (MAINTAINER, "Merge it by hand, or change its base"),
    "Must be by author": (MAINTAINER, "Merge it by hand"),
    "Blocked by GitHub": (MAINTAINER, "See what the branch’s rules require"),
}


@dataclass(frozen=True, slots=True)
class Obstacle:
    reason: str
    command: str | None = None
    authors_step: str | None = None  # set if the obstacle is the author's to remove
    role: str = PROW  # who removes it otherwise
    step: str | None = None  # and how


def obstacle(item: ItemAsOf, labels: Labels, frozen_for: Release | None) -> Obstacle:
    """`frozen_for` is the release in code freeze, when only its milestone merges."""
    now = item.snapshot
    if blocks := sorted(name for name in now.labels if name.startswith(labels.blocks_merge_prefix)):
        reason = sentence(map(meaning, blocks))
        if labels.cherry_pick_unapproved in blocks:
            return Obstacle(reason, role=RELEASE_MANAGERS)
        return Obstacle(reason, authors_step=f"Clear {blocks[0]}")
    if item.tide:
        return _by_tide(item.tide, sorted(item.failing_jobs), now.labels)
    if frozen_for and not item.is_cherry_pick and now.milestone != frozen_for.milestone:
        return _frozen(frozen_for.milestone)
    match item.checks:
        case CheckState.FAILURE:
            return _failing(sorted(item.failing_jobs))
        case CheckState.PENDING:
            return Obstacle("Waits for checks to finish")
        case CheckState.SUCCESS:
            return Obstacle("Waits in the merge queue")
    return Obstacle("Waits to merge; check state unknown")


def _by_tide(verdict: str, failing: list[str], carried: frozenset[str]) -> Obstacle:
    if verdict.startswith(_IN_POOL):
        optional = f"; only optional jobs fail: {first_few(failing)}" if failing else ""
        return Obstacle(f"Waits in the merge queue{optional}")
    why = verdict.removeprefix(_NOT_IN_POOL).strip().rstrip(".")
    if milestone := _MILESTONE.match(why):
        return _frozen(milestone[1])
    if jobs := _JOBS.fullmatch(why):
        # Tide names only required jobs, running ones too, and cuts its sorted list short.
        named = jobs[1].split(", ")
        if required := [job for job in failing if job in named]:
            return _failing(required)
        unnamed = [job for job in failing if job > named[-1]]
        doubt = f"; {first_few(unnamed)} failed, and may be optional" if unnamed else ""
        return Obstacle(f"Waits for {first_few(named)} to finish{doubt}")
    if "merge conflict" in why:
        return Obstacle("Has a merge conflict", authors_step="Rebase it")
    if (wanted := _LABELS.fullmatch(why)) and carried >= set(wanted[1].split(", ")):
        return Obstacle("Tide has yet to see its labels")
    if why.startswith("Retesting"):
        return Obstacle("Tide is running the tests again")
    role, step = next(
        (x for start, x in _NEEDS_A_PERSON.items() if why.startswith(start)), (PROW, None)
    )
    return Obstacle(f"Tide says: {why or 'not mergeable'}", role=role, step=step)


def _frozen(milestone: str) -> Obstacle:
    reason = "Code freeze: waits for the milestone or the thaw"
    return Obstacle(reason, f"/milestone {milestone}", role=MILESTONE_MAINTAINER)


def _failing(jobs: list[str]) -> Obstacle:
    reason = f"Failing: {first_few(jobs)}" if jobs else "Waits for passing checks"
    return Obstacle(reason, "/retest", "Mend the failure, or run the tests again")
