"""Work out how far the sources of a report have been read."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

from django.conf import settings
from django.utils.text import capfirst

from sigtrack.domain.project import Project
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import format_day
from sigtrack.domain.wording import first_few
from sigtrack.reports.scope import Scope
from sigtrack.store import sources
from sigtrack.store.files.kinds import COMMUNITY, ENHANCEMENTS, GIT_REPOSITORIES, RELEASE, WEBSITE
from sigtrack.store.items import by_sig, visibility
from sigtrack.store.items.selection import Selection
from sigtrack.store.models import Source
from sigtrack.store.repos import sigs_to_fetch
from sigtrack.store.subprojects import git

_STALE_AFTER = timedelta(hours=1)
_LONGEST_LULL = timedelta(weeks=2)  # with nothing open or active; a longer one is missing data

NEEDED_EVERY_WEEK = (RELEASE.name, ENHANCEMENTS.name, COMMUNITY.name)
WITHOUT_KEPS = (RELEASE.name, COMMUNITY.name)
WITH_THE_WEBSITE = (*NEEDED_EVERY_WEEK, WEBSITE.name)
_PRIVATE = "private or deleted, so it is left out."
_UNREAD = "the open items have not all been fetched yet."
_OLD_PARSERS = "not read again since sigtrack was upgraded, so details may be missing or wrong."
_NO_ITEMS = "No pull requests or issues have been read yet."


class Completeness(StrEnum):
    COMPLETE = "complete"
    PARTIAL = "partial"
    UNKNOWN = "unknown"  # there is no data for that time, so an empty list does not mean "none"


@dataclass(frozen=True)
class Coverage:
    state: Completeness
    gaps: tuple[str, ...] = ()
    is_settled: bool = True  # no gap is one that polling can close
    is_past_the_end: bool = False  # nothing that happened in the report's time has been read
    repos: tuple[str, ...] = ()  # the repositories that are counted
    lacks_a_repo: bool = False  # polling has yet to bring the open items of one of them

    @property
    def is_unknown(self) -> bool:
        return self.state is Completeness.UNKNOWN

    @property
    def is_a_hole(self) -> bool:
        """Tell whether this time is unknown, though other times have been read."""
        return self.is_unknown and _NO_ITEMS not in self.gaps

    @property
    def is_unread(self) -> bool:
        """Tell whether the period's events are unknown, though what was open may be known."""
        return self.is_unknown or self.is_past_the_end

    @property
    def is_complete(self) -> bool:
        return self.state is Completeness.COMPLETE

    @property
    def is_provisional(self) -> bool:
        """What rests on it must give way once the sources have been read."""
        return not self.is_settled or self.is_unread

    def known(self, count: int) -> int | None:
        """What was last seen still counts, but finding nothing in an unread time proves nothing."""
        is_unread = self.is_past_the_end or self.lacks_a_repo
        return None if self.is_unknown or (is_unread and not count) else count


_NOTHING_READ = Coverage(Completeness.UNKNOWN, (_NO_ITEMS,), is_settled=False)


class CoverageIndex:
    """The index reads what the sources have covered once, and answers for many selections."""

    def __init__(self) -> None:
        self._rows = sources.covered()
        self._polled = sources.polled_repos()
        self._hidden = visibility.hidden()
        self._to_be_read = sources.repos_to_be_read()
        self._set_aside = sources.repos_of_items_set_aside()

    def repos(self, selection: Selection) -> list[str]:
        held = {*self._polled, *(row.repo for row in self._rows)}
        return sorted(filter(selection.includes, held))

    def of(self, selection: Selection, start: datetime, end: datetime) -> Coverage:
        known = self._of_sources(selection, start, end)
        of_any_sig = replace(selection, sig=ALL_SIGS, own_repos=())
        if known.state is Completeness.PARTIAL and not by_sig.holds_any_between(
            of_any_sig, start - _LONGEST_LULL, end
        ):
            known = replace(known, state=Completeness.UNKNOWN)
        return self._less_those_set_aside(selection, known)

    def of_every_source(self, scope: Scope) -> Coverage:
        """Count git and the KEPs' repositories too, since what is stored or sent rests on them."""
        selection, start, end = scope.selection, scope.since, scope.as_of
        own = self.of(selection, start, end)
        if settings.SIGTRACK.demo:
            return own
        others = [
            x for x in scope.project.side_repos if x not in own.repos and scope.is_of_kubernetes
        ]
        by_repo = {repo: self._gaps_in(repo, selection, start, end) for repo in others}
        in_git = gaps_for(scope, NEEDED_EVERY_WEEK)
        if scope.subproject and scope.subproject in git.locations():
            in_git += gaps_in_git(scope.subproject, end)
        gaps = (*in_git, *own.gaps, *([] if own == _NOTHING_READ else _by_cause(by_repo)))
        return replace(
            own,
            state=Completeness.PARTIAL if own.is_complete and gaps else own.state,
            gaps=gaps,
            is_settled=own.is_settled and not in_git and self._is_settled(selection, by_repo),
        )

    def comparable(self, selection: Selection, at: datetime, count: int) -> int | None:
        """Return the count, or None if a gap would pass for a rise or a fall from another time."""
        # A time with something open is no hole, so that query is spared.
        known = self._less_those_set_aside(selection, self._of_sources(selection, at, at))
        is_being_read = not known.is_settled and any(map(selection.includes, self._polled))
        is_read = not is_being_read and not known.is_unread and count > 0
        return count if known.is_complete or is_read else None

    def _of_sources(self, selection: Selection, start: datetime, end: datetime) -> Coverage:
        rows = [row for row in self._rows if selection.includes(row.repo)]
        if not rows and not by_sig.holds_any(selection):
            return _NOTHING_READ
        repos = tuple(self.repos(selection))
        if settings.SIGTRACK.demo:
            return Coverage(Completeness.COMPLETE, repos=repos)
        by_repo = {repo: self._gaps_in(repo, selection, start, end) for repo in repos}
        gaps = _by_cause(by_repo)
        if not rows and not gaps:
            gaps.append("The sync or load did not finish.")
        is_settled = self._is_settled(selection, by_repo)
        state = Completeness.PARTIAL if gaps else Completeness.COMPLETE
        is_past_the_end = bool(rows) and all(
            row.through <= start and row.through + _STALE_AFTER < end for row in rows
        )
        unread = (repo for repo in self._to_be_read if by_repo.get(repo) in ([_PRIVATE], [_UNREAD]))
        counted = tuple(repo for repo in repos if repo not in self._hidden)
        return Coverage(state, tuple(gaps), is_settled, is_past_the_end, counted, any(unread))

    def _gaps_in(
        self, repo: str, selection: Selection, start: datetime, end: datetime
    ) -> list[str]:
        if repo in self._hidden:
            return [_PRIVATE]
        return list(_gaps(selection, repo, [x for x in self._rows if x.repo == repo], start, end))

    def _is_settled(self, selection: Selection, gaps: dict[str, list[str]]) -> bool:
        return not any(gaps.get(repo) and _is_fetched(selection, repo) for repo in self._to_be_read)

    def _less_those_set_aside(self, selection: Selection, known: Coverage) -> Coverage:
        count = sum(map(selection.includes, self._set_aside))
        if not count or known == _NOTHING_READ:
            return known
        gaps = (*known.gaps, f"{count:,} of the items could not be fetched.")
        state = Completeness.PARTIAL if known.is_complete else known.state
        return replace(known, state=state, gaps=gaps)


def coverage(selection: Selection, start: datetime, end: datetime) -> Coverage:
    """Return the coverage of a report that looks at [start, end]."""
    return CoverageIndex().of(selection, start, end)


def source_gaps(names: Collection[str], as_of: datetime) -> tuple[str, ...]:
    """Say which of the sources are unread, read by older parsers, or last read too long before."""
    if settings.SIGTRACK.demo or not names:
        return ()
    holds = {name: repository.holds for name, repository in GIT_REPOSITORIES.items()}
    read = {
        source.name: (source.last_success_at, _expected_at(source, source.last_success_at))
        for source in sources.every_source()
        if source.last_success_at and source.kind != Source.Kind.ARCHIVE
        if source.kind == Source.Kind.GIT or source.name not in holds
    }
    stale = {x: read[x][0] for x in names if x in read and read[x][1] + _STALE_AFTER < as_of}
    unread = [name for name in names if name not in read]
    causes = {"not read from git yet." if set(unread) <= set(holds) else "not read yet.": unread}
    causes[_OLD_PARSERS] = [name for name in names if name in sources.read_by_other_parsers()]
    if stale:
        causes[_known_until(min(stale.values()))] = list(stale)
    return tuple(
        f"{capfirst(', '.join(holds.get(name, name) for name in found))}: {cause}"
        for cause, found in causes.items()
        if found
    )


def gaps_for(scope: Scope, names: Collection[str]) -> tuple[str, ...]:
    """Return the gaps in those sources. Of them, a subproject rests on sigs.yaml alone."""
    needed = [name for name in names if scope.is_of_kubernetes or name == COMMUNITY.name]
    return source_gaps(needed, scope.as_of)


def release_gaps(project: Project, names: Collection[str], as_of: datetime) -> tuple[str, ...]:
    """Return the gaps in what a project's releases rest on. Kubernetes' rest on those `names`."""
    if project.is_subproject:
        return gaps_in_git(project.roles.code, as_of)
    return source_gaps(names, as_of)


def gaps_in_git(repo: str, as_of: datetime) -> tuple[str, ...]:
    """Say why a subproject's tags are unknown at that moment, or may be out of date."""
    found = (x for x in sources.every_source() if x.name == git.source_name(repo))
    source, what = next(found, None), f"The git of {repo}"
    if repo in visibility.hidden():
        return (f"{what}: {_PRIVATE}",)
    if source is None:
        return (f"{what} is not read, so its tags are unknown. Give its address in the settings.",)
    if not source.last_success_at:
        return (f"{what}: not read yet. {source.last_error}".strip(),)
    is_on_time = source.state == Source.State.CURRENT and source.due_at
    expected = source.due_at if is_on_time and source.due_at else source.last_success_at
    is_stale = expected + _STALE_AFTER < as_of and not settings.SIGTRACK.demo
    return (f"{what}: {_known_until(source.last_success_at)}",) if is_stale else ()


def _expected_at(source: sources.SourceState, read_at: datetime) -> datetime:
    """Return when the source should have been read next.

    One that is failing is due much sooner than that.
    """
    if source.kind != Source.Kind.GIT and source.state == Source.State.CURRENT and source.due_at:
        return source.due_at
    return read_at + timedelta(seconds=settings.SIGTRACK.file.polling.git_seconds)


def is_read_through(repo: str, sig: str, moment: datetime) -> bool:
    """Tell whether a SIG's items that were open in a repository at that moment are held."""
    rows = (x for x in sources.covered() if x.repo == repo and x.sig in (sig, ALL_SIGS))
    is_read = any((x.since or moment) <= moment <= x.through + _STALE_AFTER for x in rows)
    return bool(settings.SIGTRACK.demo) or (is_read and repo not in visibility.hidden())


def repos_read() -> set[str]:
    """Return the repositories whose open items we hold, by poll or from an archive."""
    return {row.repo for row in sources.covered()}


def is_from_git_alone(project: Project) -> bool:
    """Tell whether no tracking issue, and no pull request on a KEP, has been read."""
    return project.roles.enhancements not in repos_read()


def _by_cause(gaps: dict[str, list[str]]) -> list[str]:
    """A SIG can have dozens of repositories, most with the same gap. A private one is not named."""
    repos = defaultdict(list)
    for repo, causes in gaps.items():
        for cause in causes:
            repos[cause].append(repo)
    return [
        f"A repository is {cause}" if cause == _PRIVATE else f"{first_few(names, 3)}: {cause}"
        for cause, names in repos.items()
    ]


def _gaps(
    selection: Selection, repo: str, rows: Sequence[sources.Covered], start: datetime, end: datetime
) -> Iterator[str]:
    sig = ALL_SIGS if repo in selection.own_repos else selection.sig
    relevant = [row for row in rows if row.sig in (sig, ALL_SIGS)]
    if not relevant:
        if not _is_fetched(selection, repo):
            sig = selection.sig
            yield f"older items are not fetched, because SIGTRACK_SIGS does not include {sig}."
        else:
            yield _UNREAD
        return
    through = max(row.through for row in relevant)
    since = min((row.since for row in relevant if row.since), default=None)
    if since is None:
        yield f"from an archive that ends on {format_day(through)} and may not hold every item."
        return
    if start < since:
        yield f"history before {format_day(since)} has not all been fetched yet."
    if through + _STALE_AFTER < end:
        yield _known_until(through)


def _is_fetched(selection: Selection, repo: str) -> bool:
    sig = ALL_SIGS if repo in selection.own_repos else selection.sig
    return not {sig, ALL_SIGS}.isdisjoint(sigs_to_fetch(repo))


def _known_until(moment: datetime) -> str:
    return f"nothing is known after {format_day(moment)}, {moment:%H:%M} UTC."
