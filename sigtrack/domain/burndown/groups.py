"""Choose the one list in which the burndown shows an open item."""

from datetime import datetime
from enum import StrEnum

from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.rules import Labels
from sigtrack.domain.schedule import Schedule
from sigtrack.domain.triage.lanes import is_release_blocker


class Group(StrEnum):
    """The most urgent group comes first."""

    BLOCKERS = "release_blockers"
    REGRESSIONS = "regressions"
    NEW_FAILURES = "new_failures"
    OLD_FAILURES = "old_failures"
    LGTM_AND_APPROVED = "lgtm_and_approved"
    HELD = "held"
    LGTM_ONLY = "lgtm_only"
    APPROVED_ONLY = "approved_only"
    OTHER_PULLS = "other_pull_requests"
    OTHER_ISSUES = "other_issues"
    NO_MILESTONE = "approved_without_milestone"


def group_of(
    item: ItemAsOf, schedule: Schedule, labels: Labels, *, is_planned: bool
) -> Group | None:
    """Return the item's group, or None if the release team has no reason to watch it."""
    now = item.snapshot
    if is_release_blocker(now, labels, schedule.release):
        return Group.BLOCKERS
    if is_planned or now.milestone == schedule.release.milestone:
        if item.is_pull:
            return _of_pull(now.labels, labels)
        return _of_issue(item, schedule.starts, labels)
    is_stray = item.is_pull and now.milestone is None and not item.is_cherry_pick
    return Group.NO_MILESTONE if is_stray and labels.approved in now.labels else None


def _of_pull(names: frozenset[str], labels: Labels) -> Group:
    if labels.lgtm in names and labels.approved in names:
        is_held = any(name.startswith(labels.blocks_merge_prefix) for name in names)
        return Group.HELD if is_held else Group.LGTM_AND_APPROVED
    if labels.lgtm in names:
        return Group.LGTM_ONLY
    return Group.APPROVED_ONLY if labels.approved in names else Group.OTHER_PULLS


def _of_issue(item: ItemAsOf, cycle_start: datetime | None, labels: Labels) -> Group:
    names = item.snapshot.labels
    if labels.regression in names:
        return Group.REGRESSIONS
    if cycle_start and not names.isdisjoint(labels.test_failures):
        return Group.OLD_FAILURES if item.created_at < cycle_start else Group.NEW_FAILURES
    return Group.OTHER_ISSUES
