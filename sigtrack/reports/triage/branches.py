"""List what has merged into each live release branch since it was last released."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import partial

from django.conf import settings

from sigtrack.domain.backports.branches import Unreleased, last_patch, live_branches
from sigtrack.domain.items import Ref
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import PACIFIC, end_of_day
from sigtrack.reports.releases import Releases
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Medium, Table, item_link, known
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import matching
from sigtrack.store.files.releases import scheduled_patches
from sigtrack.store.items import backports
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.subprojects import git

_SUPPORTED_FOR = timedelta(days=426)  # fourteen months
_ALWAYS_SUPPORTED = 3


@dataclass(frozen=True, slots=True)
class MergedPull:
    repo: str
    number: int
    url: str
    title: str
    branch: str
    merged_at: datetime


@dataclass(frozen=True, slots=True)
class LiveBranch:
    repo: str
    branch: str
    last_release: str | None = None
    released_on: date | None = None
    merged: tuple[MergedPull, ...] | None = None  # since then, oldest first; None if unknown


_BRANCH_COLUMNS: tuple[Column[LiveBranch], ...] = (
    Column("Repository", lambda row: row.repo),
    Column("Branch", lambda row: row.branch),
    Column("Last release", lambda row: known(row.last_release)),
    Column("Released", lambda row: known(row.released_on), Medium.EXPORT),
    Column("Merged since", lambda row: known(None if row.merged is None else len(row.merged))),
)
_MERGED_COLUMNS: tuple[Column[MergedPull], ...] = (
    Column("Item", lambda row: item_link(row.repo, row.number)),
    Column("Title", lambda row: row.title),
    Column("Branch", lambda row: row.branch),
    Column("Merged", lambda row: row.merged_at),
)


def branch_tables(branches: Sequence[LiveBranch]) -> tuple[Table[LiveBranch], Table[MergedPull]]:
    merged = [pull for branch in branches for pull in branch.merged or ()]
    unknown = not branches or any(branch.merged is None for branch in branches)
    return (
        Table("live-branches", "Live branches", _BRANCH_COLUMNS, branches, not branches),
        Table("unreleased", "Merged since the last release", _MERGED_COLUMNS, merged, unknown),
    )


def branches_of(open_items: OpenItems) -> tuple[LiveBranch, ...]:
    """Return Kubernetes' branches if its items are counted, and those of the SIG's subprojects."""
    scope = open_items.scope
    counts_kubernetes = settings.SIGTRACK.kubernetes.roles.code in open_items.coverage.repos
    found = list(_of_kubernetes(open_items)) if counts_kubernetes else []
    for repo in sorted(filter(scope.selection.includes, git.held())):
        owners = (ALL_SIGS, *scope.triage.owning_sigs.get(repo, ()))
        if scope.subproject or scope.query.sig in owners:
            found += (_of_subproject(repo, each, scope) for each in _in_git(repo, scope.as_of))
    return tuple(found)


def live_names(repo: str, scope: Scope) -> tuple[str, ...]:
    """Return the names of a repository's live branches, newest first, if they are known."""
    if settings.SIGTRACK.project_of(repo).is_subproject:
        return tuple(each.branch.name for each in _in_git(repo, scope.as_of))
    return tuple(f"release-{release}" for release in _supported(scope.in_kubernetes().releases))


def _in_git(repo: str, as_of: datetime) -> Iterator[Unreleased]:
    return live_branches(git.refs(repo), partial(git.merges, repo), as_of)


def _of_subproject(repo: str, live: Unreleased, scope: Scope) -> LiveBranch:
    merges, name = {Ref(repo, merge.number): merge for merge in live.merges}, live.branch.name
    if scope.query.filter:
        kept = {item.ref for item in matching(items_as_of(merges, scope.as_of).values(), scope)}
        merges = {ref: merge for ref, merge in merges.items() if ref in kept}
    merged = (MergedPull(*ref, ref.url, x.title, name, x.at) for ref, x in merges.items())
    return LiveBranch(repo, name, live.tag.name, live.tag.at.date(), tuple(merged))


def _of_kubernetes(open_items: OpenItems) -> Iterator[LiveBranch]:
    scope = open_items.scope
    repo, as_of = scope.project.roles.code, scope.as_of
    today = as_of.astimezone(PACIFIC).date()
    for release, out_at in _supported(scope.releases).items():
        branch = f"release-{release}"
        if not (last := last_patch(release, out_at.date(), scheduled_patches(), today)):
            yield LiveBranch(repo, branch)
            continue
        name, day = last
        since = end_of_day(day, PACIFIC)
        items = items_as_of(backports.merged_into(repo, branch, since, as_of), as_of).values()
        merged = [
            MergedPull(*item.ref, item.ref.url, item.snapshot.title, branch, at)
            for item in matching(filter(scope.selection.is_ours, items), scope)
            if (at := item.snapshot.closed_at) and at > since
        ]
        merged.sort(key=lambda pull: (pull.merged_at, pull.number))
        coverage = open_items.fetched.of(replace(scope.selection, repos=(repo,)), since, as_of)
        is_known = coverage.known(len(merged)) is not None
        yield LiveBranch(repo, branch, f"v{name}", day, tuple(merged) if is_known else None)


def _supported(releases: Releases) -> dict[Release, datetime]:
    out = [
        (release, at)
        for release in sorted(releases.published, reverse=True)
        if (at := releases.schedule_of(release).at(Phase.RELEASE)) and at <= releases.as_of
    ]
    return {
        release: at
        for index, (release, at) in enumerate(out)
        if index < _ALWAYS_SUPPORTED or releases.as_of < at + _SUPPORTED_FOR
    }
