"""Find a subproject's releases in its tags, its milestones, its plans and what people said."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.config import ReleaseSettings
from sigtrack.domain.entries import Entry, ReleasePlan, SoftFreeze
from sigtrack.domain.keps.public_record import PublicRecord
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Schedule
from sigtrack.domain.subprojects import dates
from sigtrack.domain.subprojects.dates import Due
from sigtrack.domain.subprojects.milestones import Milestone, of_releases
from sigtrack.domain.subprojects.refs import MAIN, GitRef, Merge, minor_tags
from sigtrack.domain.times import format_day
from sigtrack.reports.releases import Releases
from sigtrack.store import entries
from sigtrack.store.subprojects import git, keps, milestones, plans

_LATELY = timedelta(days=30)
_SOON = timedelta(days=180)
_CLOSED_TOGETHER = timedelta(days=1)  # milestones that were tidied up, with no cycle between


@dataclass(frozen=True)
class SubprojectReleases(Releases):
    @property
    def repo(self) -> str:
        return self.project.roles.code

    @cached_property
    def tags(self) -> dict[Release, GitRef]:
        """Return the tag of each minor release that was out, oldest first."""
        return {x: tag for x, tag in self._all_tags.items() if tag.at <= self.as_of}

    @cached_property
    def _all_tags(self) -> dict[Release, GitRef]:
        return minor_tags(git.refs(self.repo))

    @cached_property
    def _out(self) -> dict[Release, datetime]:
        """Return when each release came out: by its tag, or else when its milestone was closed."""
        if self._all_tags:
            return {x: tag.at for x, tag in self.tags.items()}
        closed = {x: each.closed_at for x, each in self._milestones.items() if each.closed_at}
        # One that is closed while an earlier one is still due was given up.
        due = (x for x in self._milestones.keys() - closed if self._is_ahead(x))
        first = min(due, default=None)
        return {x: at for x, at in closed.items() if not (self._said(x) or (first and x > first))}

    @cached_property
    def published(self) -> dict[Release, Schedule]:
        found: dict[Release, Schedule] = {}
        began: datetime | None = None
        for release in sorted({*self._named, *filter(None, [self.running])}):
            ended = self._out.get(release)
            out = ended or (None if self._is_overdue(release) else self.due(release))
            if began and ended and not self._all_tags and ended - began < _CLOSED_TOGETHER:
                began = None
            found[release] = dates.schedule(release, began, self._code_freeze(release), out)
            if out or not self.is_passed_over(release):
                began = out.at if isinstance(out, Due) else out
        return found

    @cached_property
    def running(self) -> Release | None:
        """Return the release after the last that is out, or else the one most worked on."""
        dated = [x for x in self._named if self._given(x)]
        passed = (x for x in dated if not (self._is_ahead(x) or self._awaits_its_end(x)))
        if last := max([*self._out, *passed], default=None):
            # Without tags, nothing speaks for a number that no one has named.
            later = () if self._all_tags else (x for x in self._named if x > last)
            return min(later, default=None) or dates.following(last, self._named, self._begun)
        planned = [*self._plan_issues, *self._entered, *self._configured]
        return (
            min(dated, default=None) or self._busiest or max(planned or self._named, default=None)
        )

    @property
    def _begun(self) -> set[Release]:
        """Return the releases that are due soon, or whose milestone is the one most worked on."""
        soon = self.as_of + _SOON
        due = {x for x in self._named if (given := self._given(x)) and given.at <= soon}
        return due.union(filter(None, [self._busiest]))

    @cached_property
    def _busiest(self) -> Release | None:
        return milestones.busiest(self.repo, self.as_of - _LATELY, self.as_of)

    @cached_property
    def soft_freezes(self) -> dict[tuple[str, Release], Entry[SoftFreeze]]:
        return {}

    @cached_property
    def public_record(self) -> PublicRecord:
        return keps.public_record(self.repo, max(self.tags, default=None))

    def source_of(self, release: Release) -> str | None:
        return None

    def is_estimated(self, release: Release) -> bool:
        return bool((due := self.due(release)) and due.is_estimate)

    def overdue_since(self, release: Release) -> date | None:
        due = self.due(release)
        return due.day if due and self._is_overdue(release) else None

    def remark_on(self, release: Release) -> str | None:
        if release not in self.published:
            return f"No tag, milestone or plan of {self.project.name} names {release}."
        if release in self._out.keys() - self.tags:
            day = format_day(self._out[release])
            return f"No tag has been read, so it ends on {day}, when its milestone was closed."
        if not (due := self.due(release)):
            return None if release in self.tags else "Its release day is not known."
        return due.in_words(is_overdue=self._is_overdue(release))

    def is_coming(self, release: Release) -> bool:
        """Tell whether the release is known not to be out yet."""
        if release in self._out or self.is_passed_over(release):
            return False
        if self._awaits_its_end(release):
            return True
        due = self.due(release)
        return due.at > self.as_of if due else bool(self.running and release >= self.running)

    def before(self, release: Release) -> Release | None:
        earlier = (x for x in self.published if x < release and not self.is_passed_over(x))
        return max(earlier, default=None)

    def after(self, release: Release) -> Release | None:
        later = (x for x in self.published if x > release and not self.is_passed_over(x))
        return min(later, default=None)

    def due(self, release: Release) -> Due | None:
        """Return when a release is expected, unless it is out."""
        due, freeze = self._due(release), self._code_freeze(release)
        if due and freeze and due.day < freeze:
            return Due(freeze, "estimated to be no sooner than its code freeze", is_estimate=True)
        return due

    def _due(self, release: Release) -> Due | None:
        if release in self._out or not self.running:
            return None
        if release not in (known := {*self._named, self.running}):
            return None
        if (given := self._given(release)) or release < self.running or not self._out:
            return given
        ahead = 1 + sum(self.running <= x < release for x in known)
        return dates.estimate(self._out, ahead)

    def chosen_plan(self, release: Release) -> int | None:
        """Return the plan issue that an editor or the settings name."""
        entry, table = self._entered.get(release), self._configured.get(release)
        return (entry and entry.content.plan) or (table and table.plan) or None

    def titled_plans(self, release: Release) -> list[int]:
        return self._plan_issues.get(release, [])

    def merges(self, release: Release) -> tuple[Merge, ...] | None:
        """Return the pull requests that git had in a release by then, or None if it cannot say."""
        if not (release in self.tags or (release == self.running and git.refs(self.repo))):
            return None
        branches = [x for x in git.refs(self.repo) if not x.is_tag]
        own = sorted((x for x in branches if x.release == release), key=lambda x: len(x.name))
        refs = (self._all_tags.get(release), *own, *(x for x in branches if x.name == MAIN))
        found = git.merges(self.repo, next(filter(None, refs)))
        return found if release in self.tags else tuple(x for x in found if x.at <= self.as_of)

    @cached_property
    def _named(self) -> dict[Release, None]:
        on_github = (*self._milestones, *milestones.in_use(self.repo, self.as_of))
        sources = (self.tags, on_github, self._plan_issues, self._entered, self._configured)
        return dict.fromkeys(release for source in sources for release in source)

    @cached_property
    def _milestones(self) -> dict[Release, Milestone]:
        return of_releases(milestones.versions(self.repo), self.as_of)

    @cached_property
    def _plan_issues(self) -> dict[Release, list[int]]:
        found: dict[Release, list[int]] = {}
        for each in plans.plan_issues(self.repo):
            if each.created_at <= self.as_of:
                found.setdefault(each.release, []).append(each.number)
        return found

    @cached_property
    def _entered(self) -> dict[Release, Entry[ReleasePlan]]:
        entered = entries.holding(self.as_of, ReleasePlan, repo=self.repo)
        return {entry.content.release: entry for entry in entered}

    @property
    def _configured(self) -> dict[Release, ReleaseSettings]:
        return settings.SIGTRACK.of_repo(self.repo).releases

    def _given(self, release: Release) -> Due | None:
        due_on = (milestone := self._milestones.get(release)) and milestone.due_on
        on_github = Due(due_on.date(), "the due date of its milestone") if due_on else None
        return self._said(release) or on_github

    def _said(self, release: Release) -> Due | None:
        entry, table = self._entered.get(release), self._configured.get(release)
        if entry and entry.content.day:
            return Due(entry.content.day, f"set by {entry.author}")
        if table and table.release:
            return Due(table.release, "from the settings")
        return None

    def _code_freeze(self, release: Release) -> date | None:
        entry, table = self._entered.get(release), self._configured.get(release)
        return (entry and entry.content.code_freeze) or (table and table.code_freeze) or None

    def _is_ahead(self, release: Release) -> bool:
        return bool((due := self._given(release)) and due.at > self.as_of)

    def _is_overdue(self, release: Release) -> bool:
        due = self.due(release)
        is_past = bool(due and due.at <= self.as_of)
        return is_past and (self.is_estimated(release) or self._awaits_its_end(release))

    def _awaits_its_end(self, release: Release) -> bool:
        """Where releases are tagged, or milestones closed, a day that passes is no release."""
        if self._all_tags:
            return True
        is_open = release in self._milestones and not self._milestones[release].closed_at
        is_custom = self._out or release == max(self._named, default=None)
        return is_open and bool(is_custom) and not self.is_passed_over(release)

    def is_passed_over(self, release: Release) -> bool:
        """Tell whether it is not out, though a later release is."""
        return release not in self._out and any(x > release for x in self._out)
