"""Group the open cherry-picks by the fix that they carry, against the live branches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from django.conf import settings

from sigtrack.domain.backports.picks import Lineage
from sigtrack.domain.items import Ref, State
from sigtrack.domain.releases import Release
from sigtrack.domain.subprojects.refs import branch_release
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Cell, Column, Table, item_link, item_name, listed
from sigtrack.reports.triage.branches import live_names
from sigtrack.reports.triage.open_items import OpenItems
from sigtrack.reports.triage.rows import ItemRow, rows_by_urgency
from sigtrack.store.files.releases import next_patches
from sigtrack.store.items import backports
from sigtrack.store.items.by_ref import headlines, items_as_of


@dataclass(frozen=True)
class Fix:
    parents: tuple[Ref, ...]  # empty if the cherry-pick does not name them
    title: str
    picks: tuple[ItemRow | None, ...]  # the first for each branch
    other_picks: tuple[ItemRow, ...]

    @property
    def by_branch(self) -> list[list[ItemRow]]:
        return [
            [first, *(x for x in self.other_picks if x.cherry_pick_to == first.cherry_pick_to)]
            if first
            else []
            for first in self.picks
        ]


@dataclass(frozen=True)
class CherryPicks:
    branches: tuple[str, ...]  # the live ones, newest first, then any other that has a pick
    fixes: tuple[Fix, ...]
    # Each branch's next deadline, if the website's schedule has one.
    deadlines: dict[str, date | None]
    scheduled: tuple[str, ...]  # the branches that are Kubernetes', since no other has deadlines

    def table(self, *, unknown: bool) -> Table[Fix]:
        def on(place: int) -> Column[Fix]:
            return Column(self.branches[place], lambda fix: _cell(fix.by_branch[place]))

        columns = (Column[Fix]("Fix", lambda fix: fix.title), *map(on, range(len(self.branches))))
        return Table("cherry-picks", "Fixes with an open cherry-pick", columns, self.fixes, unknown)


def is_scheduled(repo: str) -> bool:
    return settings.SIGTRACK.project_of(repo).has_release_managers


def cherry_picks(open_items: OpenItems) -> CherryPicks:
    scope = open_items.scope
    waiting = open_items.awake_pulls(lambda pull: pull.is_cherry_pick)
    groups = dict(_groups(waiting, scope))
    rows = [row for picks in groups.values() for row in picks]
    code = scope.project.roles.code
    shows_live = scope.subproject or not rows or any(is_scheduled(row.repo) for row in rows)
    live = live_names(code, scope) if shows_live else ()
    others = sorted({row.cherry_pick_to or "" for row in rows}, key=_newness, reverse=True)
    branches = tuple(dict.fromkeys((*live, *others)))

    ours = {row.cherry_pick_to for row in rows if is_scheduled(row.repo)}
    scheduled = tuple(x for x in branches if x in ours or (x in live and is_scheduled(code)))
    patches = next_patches(scope.as_of, scope.releases.days) if scheduled else ()
    due = {f"release-{patch.release}": patch.cherry_pick_deadline for patch in patches}
    deadlines = {branch: due.get(branch) if branch in scheduled else None for branch in branches}

    originals = headlines([parents[0] for parents in groups], scope.as_of)
    fixes = []
    for parents, picks in groups.items():
        firsts = {row.cherry_pick_to: row for row in reversed(picks)}
        fixes.append(
            Fix(
                parents=() if parents == (picks[0].ref,) else parents,
                title=originals.get(parents[0], picks[0]).title,
                picks=tuple(map(firsts.get, branches)),
                other_picks=tuple(row for row in picks if row is not firsts[row.cherry_pick_to]),
            )
        )
    return CherryPicks(branches, tuple(fixes), deadlines, scheduled)


def _groups(
    waiting: Sequence[ItemRow], scope: Scope
) -> Iterator[tuple[tuple[Ref, ...], list[ItemRow]]]:
    """Yield each fix's pull requests, with its open picks and then its merged ones."""
    lineages = {
        repo: Lineage(
            backports.related(repo, [x.number for x in waiting if x.repo == repo], scope.as_of)
        )
        for repo in {row.repo for row in waiting}
    }
    groups: dict[tuple[Ref, ...], list[ItemRow]] = defaultdict(list)
    for row in waiting:
        originals = sorted(lineages[row.repo].originals(row.number))
        groups[tuple(Ref(row.repo, number) for number in originals)].append(row)
    merged = {
        parents: {
            Ref(first.repo, pick.number)
            for pick in lineages[first.repo].repeats(first.number)
            if pick.state is State.MERGED
        }
        for parents, (first, *_) in groups.items()
    }
    items = items_as_of({ref for refs in merged.values() for ref in refs}, scope.as_of).values()
    done = rows_by_urgency((item for item in items if item.is_cherry_pick), scope) if items else ()
    for parents, rows in groups.items():
        yield parents, [*rows, *(row for row in done if row.ref in merged[parents])]


def _newness(branch: str) -> tuple[Release, str]:
    return branch_release(branch) or Release(0, 0), branch


def _cell(picks: Sequence[ItemRow]) -> Cell:
    if len(picks) == 1:
        return item_link(picks[0].repo, picks[0].number)
    return listed(item_name(pick.repo, pick.number) for pick in picks) or None
