"""Group the open cherry-picks by the fix that they carry, against the supported branches."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import starmap

from django.conf import settings

from sigtrack.domain.items import Ref
from sigtrack.domain.prow import cherry_pick_parents
from sigtrack.domain.schedule import Phase
from sigtrack.reports.releases import Releases
from sigtrack.reports.tables import Column, Table, item_link
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ItemRow, rows_by_urgency
from sigtrack.store.files.releases import next_patches
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import items_as_of

_SUPPORTED_FOR = timedelta(days=426)  # fourteen months
_ALWAYS_SUPPORTED = 3
_SIBLINGS_WITHIN = timedelta(days=60)


@dataclass(frozen=True)
class Fix:
    parents: tuple[Ref, ...]  # empty if the cherry-pick does not name them
    title: str
    picks: tuple[ItemRow | None, ...]  # one for each branch


@dataclass(frozen=True)
class CherryPicks:
    branches: tuple[str, ...]  # the supported ones, newest first, then any other that has a pick
    fixes: tuple[Fix, ...]
    # Each branch's next deadline, if the website's schedule has one.
    deadlines: dict[str, date | None]

    def table(self, *, unknown: bool) -> Table[Fix]:
        def on(place: int, branch: str) -> Column[Fix]:
            return Column(
                branch, lambda fix: item_link(x.repo, x.number) if (x := fix.picks[place]) else None
            )

        columns = (
            Column[Fix]("Fix", lambda fix: fix.title),
            *starmap(on, enumerate(self.branches)),
        )
        return Table("cherry-picks", "Fixes with an open cherry-pick", columns, self.fixes, unknown)


def cherry_picks(open_items: OpenItems) -> CherryPicks:
    scope = open_items.scope
    waiting = open_items.awake_pulls(lambda pull: pull.is_cherry_pick)
    if not waiting:
        return _with_deadlines(_supported(scope.releases), (), scope.releases)
    merged = by_sig.merged_picks(scope.selection, scope.as_of - _SIBLINGS_WITHIN, scope.as_of)
    done = {item.ref: item for item in merged}
    groups: dict[tuple[Ref, ...], dict[str, ItemRow]] = defaultdict(dict)
    for row in (*waiting, *rows_by_urgency(done.values(), scope)):
        item = done.get(row.ref) or open_items.items[row.ref]
        parents = tuple(Ref(row.repo, n) for n in sorted(cherry_pick_parents(row.title, item.head)))
        if item.is_open or parents in groups:
            groups[parents or (row.ref,)].setdefault(row.cherry_pick_to or "", row)

    others = sorted({branch for picks in groups.values() for branch in picks}, reverse=True)
    is_ours = any(settings.SIGTRACK.project_of(row.repo).has_release_managers for row in waiting)
    branches = tuple(dict.fromkeys((*(_supported(scope.releases) if is_ours else ()), *others)))
    originals = items_as_of([parents[0] for parents in groups], scope.as_of)
    fixes = []
    for parents, picks in groups.items():
        first, original = next(iter(picks.values())), originals.get(parents[0])
        fixes.append(
            Fix(
                parents=() if parents == (first.ref,) else parents,
                title=original.snapshot.title if original else first.title,
                picks=tuple(map(picks.get, branches)),
            )
        )
    return _with_deadlines(branches, tuple(fixes), scope.releases, is_ours=is_ours)


def _with_deadlines(
    branches: tuple[str, ...], fixes: tuple[Fix, ...], releases: Releases, *, is_ours: bool = True
) -> CherryPicks:
    patches = next_patches(releases.as_of, releases.days) if is_ours else ()
    due = {f"release-{patch.release}": patch.cherry_pick_deadline for patch in patches}
    return CherryPicks(branches, fixes, {branch: due.get(branch) for branch in branches})


def _supported(releases: Releases) -> tuple[str, ...]:
    out = [
        (release, at)
        for release in sorted(releases.published, reverse=True)
        if (at := releases.schedule_of(release).at(Phase.RELEASE)) and at <= releases.as_of
    ]
    return tuple(
        f"release-{release}"
        for index, (release, at) in enumerate(out)
        if index < _ALWAYS_SUPPORTED or releases.as_of < at + _SUPPORTED_FOR
    )
