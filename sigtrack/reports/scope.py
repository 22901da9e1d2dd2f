"""A scope says what a report is about.

Pages, the API and the command line all ask through `resolve_scope`.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from difflib import get_close_matches
from typing import Any, Self

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.errors import InputError, NotFoundError
from sigtrack.domain.meeting.calendar import previous_meeting
from sigtrack.domain.project import Project
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase, Schedule
from sigtrack.domain.sigs import ALL_SIGS, Sig, unlisted_sig
from sigtrack.reports.meeting.series import MeetingSeries
from sigtrack.reports.query import STARTS_TOO_LATE, Options, Query, parse_query
from sigtrack.reports.releases import Releases
from sigtrack.reports.subprojects.releases import SubprojectReleases
from sigtrack.reports.triage.facts import TriageFacts
from sigtrack.store import repos
from sigtrack.store.cache import memoized
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.items import by_sig, visibility
from sigtrack.store.items.selection import Selection
from sigtrack.store.keps import keps


@dataclass(frozen=True)
class Scope:
    """A scope joins a query to what it names: a SIG, a project's releases and a meeting.

    Each part reads the store when it is first asked, and keeps the answer. A function that
    needs only one part takes that part.
    """

    query: Query
    releases: Releases
    triage: TriageFacts

    @classmethod
    def of(cls, query: Query, project: Project | None = None) -> Self:
        """The project is that of the query's repository, or else Kubernetes."""
        config = settings.SIGTRACK
        project = project or (config.project_of(query.repo) if query.repo else config.kubernetes)
        return cls(query, _releases(project, query.as_of), _triage(query.as_of))

    def but(self, **changes: Any) -> Self:
        """Return the scope of another query. At the same moment, it keeps what was read."""
        query = replace(self.query, **changes)
        if query == self.query:
            return self
        if query.repo != self.query.repo:
            return self.of(query)
        if query.as_of != self.as_of:
            return self.of(query, self.project)
        return replace(self, query=query)

    def in_kubernetes(self) -> Self:
        """Return the scope for a report that a subproject lacks. Its release would mislead."""
        if not self.project.is_subproject:
            return self
        return self.of(replace(self.query, release=None), settings.SIGTRACK.kubernetes)

    def for_sig(self, name: str | None) -> Self:
        is_other = name and name != self.query.sig
        return self.but(sig=name, meeting=None, repos=()) if is_other else self

    def for_meeting(self, key: str | None) -> Self:
        """A subproject's meeting brings its repositories, unless one has been chosen.

        Raise NotFoundError if the SIG has no such meeting.
        """
        meeting = self.meeting.sibling(key)
        if self.query.repo or not (own := meeting.subproject):
            return self.but(meeting=meeting.key, repos=())
        if len(own.repos) == 1:
            return self.but(meeting=meeting.key, repos=(), repo=own.repos[0])
        return self.but(meeting=meeting.key, repos=own.homes)

    def of_whole_sig(self) -> Self:
        """Return the scope of what people wrote, which is the same in each of a SIG's projects."""
        return self if self.is_of_kubernetes else self.but(repo=None, repos=(), release=None)

    @property
    def as_of(self) -> datetime:
        return self.query.as_of

    @property
    def project(self) -> Project:
        return self.releases.project

    @property
    def subproject(self) -> str | None:
        """Return the repository of the project, unless that is Kubernetes."""
        return self.project.roles.code if self.project.is_subproject else None

    @cached_property
    def is_of_kubernetes(self) -> bool:
        """Tell whether Kubernetes' releases apply. A meeting on several other projects has none."""
        repos = self.query.repos
        return not self.subproject and (not repos or any(x in self.project.repos for x in repos))

    @property
    def subproject_releases(self) -> SubprojectReleases:
        assert isinstance(self.releases, SubprojectReleases)
        return self.releases

    @cached_property
    def sig(self) -> Sig:
        return known_sigs().get(self.query.sig) or unlisted_sig(self.query.sig)

    def covers(self, sig_names: list[str]) -> bool:
        return self.query.sig == ALL_SIGS or self.query.sig in sig_names

    @cached_property
    def meeting(self) -> MeetingSeries:
        return MeetingSeries(self.sig, self.as_of).sibling(self.query.meeting)

    @cached_property
    def meeting_keys(self) -> list[str | None]:
        """List the project's meetings. A subproject that has none is discussed in its SIG's."""
        series = self.meeting
        listed = self.sig.meetings_by_key | series.ended
        keys = [None, *(k for k, x in listed.items() if not (self.subproject and x.subproject))]
        chosen = self.sig.meetings_on(self.subproject) or keys
        return list(dict.fromkeys([*map(series.own_key, chosen), series.key]))

    def meeting_option(self, key: str | None) -> str | None:
        """Return a meeting's name in an address, where none means the project's own meeting."""
        return key or (self.sig.main_key if self.sig.meetings_on(self.subproject) else None)

    @cached_property
    def since(self) -> datetime:
        if self.query.since and self.query.since > self.as_of:
            raise InputError(STARTS_TOO_LATE)
        return self.query.since or previous_meeting(self.meeting.calendar, self.as_of)

    @cached_property
    def release(self) -> Release | None:
        if not (self.subproject or self.is_of_kubernetes):
            return None
        return self.query.release or self.releases.running

    def release_for(self, repo: str) -> Release | None:
        """Return the release that an item is held against. Another project has its own."""
        if repo in self.project.repos:
            return self.release
        if repo not in self._running:
            self._running[repo] = self.but(repo=repo, repos=(), release=None).release
        return self._running[repo]

    @cached_property
    def _running(self) -> dict[str, Release | None]:
        return {}

    @cached_property
    def schedule(self) -> Schedule | None:
        """Return the release's schedule, with the SIG's soft freeze."""
        return self.releases.schedule_of(self.release, [self.query.sig]) if self.release else None

    @cached_property
    def all_repos_selection(self) -> Selection:
        """Return what the SIG has, whichever repository is chosen."""
        sig, owning = self.query.sig, self.triage.owning_sigs
        owners = {repo: owning[repo] for repo in repos.held() if repo in owning}
        own = {repo for repo in owners if sig in owners[repo]}
        # Another SIG's subproject must not count as data on this one, or as a gap in it.
        polled = set(settings.SIGTRACK.polled_repos)
        others = set() if sig == ALL_SIGS else owners.keys() - own - polled
        others -= by_sig.repos_with_label(sig, others)
        asked = self.query.filter.repos if self.query.filter else ()
        excluded = {*settings.SIGTRACK.kubernetes.side_repos, *others}.difference(own, asked)
        dropped = (x for x in visibility.dropped(self.as_of) if x not in (*asked, self.query.repo))
        return Selection(sig, (), tuple(sorted(excluded)), tuple(sorted(own)), tuple(dropped))

    @cached_property
    def selection(self) -> Selection:
        repo, whole = self.query.repo, self.all_repos_selection
        # A subproject that has no items with this SIG's label would seem to have none at all.
        if (own := self.subproject) and whole.sig != ALL_SIGS and own not in whole.own_repos:
            is_labelled = by_sig.repos_with_label(whole.sig, [own])
            whole = whole if is_labelled else replace(whole, own_repos=(own,))
        return replace(whole, repos=(repo,) if repo else self.query.repos)

    @cached_property
    def release_selection(self) -> Selection:
        """Return what goes by the project's releases. A subproject's are whole for any SIG."""
        if self.subproject:
            return Selection(ALL_SIGS, (self.subproject,))
        code = self.selection.repos or self.project.code_repos or (self.project.roles.code,)
        ended = self.schedule.at(Phase.RELEASE) if self.schedule else None
        then = visibility.dropped(min(ended or self.as_of, self.as_of))
        dropped = tuple(repo for repo in self.selection.dropped_repos if repo in then)
        return replace(self.selection, repos=code, dropped_repos=dropped)


@memoized
def _releases(project: Project, as_of: datetime) -> Releases:
    return (SubprojectReleases if project.is_subproject else Releases)(project, as_of)


@memoized
def _triage(as_of: datetime) -> TriageFacts:
    return TriageFacts(as_of)


def resolve_scope(sig: str | None, options: Options, now: datetime) -> Scope:
    """Raise InputError if an option cannot be used, or names no SIG or meeting that is known."""
    query = parse_query(sig, options, now)
    check_sig(query.sig)
    scope = Scope.of(query)
    own = scope.sig.meetings_on(scope.subproject)
    scope = scope.for_meeting(query.meeting or next(iter(own), None))
    if query.release and not query.release.major and scope.is_of_kubernetes:
        raise InputError(
            f"Kubernetes has no release {query.release}. For a subproject's, give its repo too."
        )
    return scope


def check_sig(name: str, *, trusts_settings: bool = True) -> None:
    known, is_followed = known_sigs(), trusts_settings and name in settings.SIGTRACK.sigs
    is_expected = name in known or name == ALL_SIGS or is_followed or not known
    if not (is_expected or by_sig.has_items(name) or keps.has_folder(name)):
        nearest = get_close_matches(name, known, n=1)
        hint = f" Did you mean {nearest[0]}?" if nearest else ""
        raise NotFoundError(
            f"There is no SIG called {name} in sigs.yaml, and no item has its label.{hint}"
        )
