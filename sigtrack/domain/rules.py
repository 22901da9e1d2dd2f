"""The rules depend on these names, whose defaults are Kubernetes' own."""

import datetime as dt
import re
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from sigtrack.domain.errors import InputError
from sigtrack.domain.items import APP_SUFFIX, Event, EventType, Item
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import Meeting

_OF_LABELS = (EventType.LABELED, EventType.UNLABELED)
_OF_MILESTONES = (EventType.MILESTONED, EventType.DEMILESTONED)


class Settings(BaseModel):
    """Each subclass is a table of the configuration file."""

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
    priorities: tuple[str, ...] = (
        "priority/critical-urgent",
        "priority/important-soon",
        "priority/important-longterm",
        "priority/backlog",
        "priority/awaiting-more-evidence",
    )
    kinds: tuple[str, ...] = (
        "kind/bug",
        "kind/feature",
        "kind/cleanup",
        "kind/documentation",
        "kind/failing-test",
        "kind/flake",
        "kind/regression",
        "kind/deprecation",
        "kind/api-change",
    )
    release_blocker: str = "release-blocker"
    critical: str = "priority/critical-urgent"
    high_priority: tuple[str, ...] = ("priority/critical-urgent", "priority/important-soon")
    needs_information: tuple[str, ...] = ("triage/needs-information", "triage/not-reproducible")
    waiting_on_author: tuple[str, ...] = (
        "do-not-merge/work-in-progress",
        "do-not-merge/hold",
        "do-not-merge/blocked-paths",
        "needs-rebase",
        "cncf-cla: no",
        "dco-signoff: no",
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
    cherry_pick_unapproved: str = "do-not-merge/cherry-pick-not-approved"
    bug: str = "kind/bug"
    regression: str = "kind/regression"
    test_failures: tuple[str, ...] = ("kind/failing-test", "kind/flake")
    stale: str = "lifecycle/stale"
    rotten: str = "lifecycle/rotten"
    never_rots: tuple[str, ...] = (
        "lifecycle/frozen",
        "triage/accepted",
        "help wanted",
        "good first issue",
    )
    never_closed: tuple[str, ...] = (
        "priority/critical-urgent",
        "priority/important-soon",
        "priority/important-longterm",
    )
    stays_accepted: tuple[str, ...] = ("lifecycle/frozen", "help wanted")
    api_review: str = "api-review"
    needs_api_review: tuple[str, ...] = ("kind/api-change", "kind/deprecation")
    stage_prefix: str = "stage/"
    opted_in: str = "lead-opted-in"
    tracked: str = "tracked/yes"
    not_tracked: str = "tracked/no"
    # Before this release the release team's `tracked` label did the opt-in label's job.
    opted_in_since: Release = Release(1, 26)

    def opt_in_for(self, release: Release) -> str:
        return self.opted_in if release >= self.opted_in_since else self.tracked


class Activity(Settings):
    robots: tuple[str, ...] = (
        "k8s-ci-robot",
        "k8s-triage-robot",
        "fejta-bot",
        "kubernetes-prow",
        "k8s-github-robot",
        "k8s-infra-cherrypick-robot",
        "linux-foundation-easycla",
        "netlify",
        "dependabot",
        "github-actions",
    )
    inactive_days: int = Field(default=60, ge=1, le=3650)

    def is_robot(self, login: str | None) -> bool:
        name = (login or "").lower()
        return name.endswith(APP_SUFFIX) or name in self._robots

    @cached_property
    def _robots(self) -> frozenset[str]:
        return frozenset(map(str.lower, self.robots))


class ApiRules(Settings):
    # Besides the members of the aliases in OWNERS_ALIASES.
    approvers: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    proto_folders: tuple[str, ...] = ("staging/src/k8s.io/cri-api/",)
    fallback_folders: tuple[str, ...] = (
        "api/",
        "pkg/api/",
        "pkg/apis/",
        "pkg/kubelet/apis/config/",
        "staging/src/k8s.io/api/",
    )
    warn_weeks: int = Field(default=6, ge=0, le=52)
    alarm_weeks: int = Field(default=3, ge=0, le=52)


_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def _weekday(name: str) -> str:
    if found := [
        day for day in _WEEKDAYS if len(name) > 2 and day.startswith(name.lower().rstrip("s"))
    ]:
        return found[0]
    raise InputError("must be a day of the week, like Tuesday")


def _zone(name: str) -> str:
    if found := [zone for zone in available_timezones() if zone.lower() == name.lower()]:
        return found[0]
    raise InputError("must be a time zone's name, like America/Los_Angeles")


def _two_digit_hour(value: object) -> object:
    return re.sub(r"^(?=\d:)", "0", value.strip()) if isinstance(value, str) else str(value)


class MeetingSettings(Settings):
    """Each key overrides what sigs.yaml says."""

    day: Annotated[str, AfterValidator(_weekday)] | None = None
    time: Annotated[dt.time, BeforeValidator(_two_digit_hour)] | None = None
    zone: Annotated[str, AfterValidator(_zone)] | None = None
    every_weeks: int | None = Field(default=None, ge=1, le=12)
    anchor: dt.date | None = None

    def over(self, listed: Meeting | None) -> Meeting:
        listed = listed or Meeting("", None, None, "UTC", None)
        return replace(
            listed,
            weekday=_WEEKDAYS.index(self.day) if self.day else listed.weekday,
            starts=self.time or listed.starts,
            zone=self.zone or listed.zone,
            every_weeks=self.every_weeks or listed.every_weeks,
            anchor=self.anchor or listed.anchor,
            monthly=None if self.every_weeks else listed.monthly,
        )


class Spelling:
    """Spell labels and milestones as the rules do, since GitHub ignores their letter case.

    A name that no rule knows stays as it is.
    """

    def __init__(self, labels: Labels) -> None:
        values = (value if isinstance(value, tuple) else (value,) for _, value in labels)
        self._names = {x.lower(): x for each in values for x in each if isinstance(x, str)}
        self._prefixes = (labels.blocks_merge_prefix, labels.priority_prefix, labels.stage_prefix)
        self.label = lru_cache(maxsize=4096)(self._label)

    def item(self, item: Item) -> Item:
        return replace(
            item,
            labels=tuple(dict.fromkeys(map(self.label, item.labels))),
            milestone=item.milestone and spelt_milestone(item.milestone),
            events=tuple(map(self._event, item.events)),
        )

    def _label(self, name: str) -> str:
        lowered = name.lower()
        under = (x + lowered[len(x) :] for x in self._prefixes if lowered.startswith(x.lower()))
        return self._names.get(lowered) or next(under, name)

    def _event(self, event: Event) -> Event:
        subject = event.subject
        if event.type in _OF_LABELS:
            subject = self.label(subject)
        elif event.type in _OF_MILESTONES:
            subject = spelt_milestone(subject)
        return event if subject == event.subject else replace(event, subject=subject)


def spelt_milestone(title: str) -> str:
    release = Release.match(title)
    return release.milestone if release else title
