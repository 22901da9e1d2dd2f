"""List the picks that were asked for, and are neither open nor merged."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.conf import settings
from django.utils.functional import cached_property

from sigtrack.domain.backports.picks import MAIN_BRANCHES, Lineage, Pick, bare_title, named_parents
from sigtrack.domain.backports.requests import Failure, Request, command_by_hand
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref, State
from sigtrack.domain.releases import Release
from sigtrack.domain.subprojects.refs import GitRef, Merge, branch_release
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Medium, Table, command, item_link, known
from sigtrack.reports.triage.branches import live_names
from sigtrack.reports.triage.rows import matching
from sigtrack.store.items import backports, by_ref
from sigtrack.store.subprojects import git

# How long a request stays current on a branch that is not live, and on one that we cannot judge.
_FRESH_IF_ENDED = timedelta(days=14)
_FRESH = timedelta(days=90)
_REASONS = {
    Failure.CONFLICT: "The robot could not apply it",
    Failure.ERROR: "The robot could not open the pick",
    Failure.NO_BRANCH: "There is no such branch",
}


@dataclass(frozen=True, slots=True)
class Backport:
    repo: str
    number: int
    url: str
    title: str
    author: str | None
    branch: str
    is_current: bool  # its branch is live, or it was asked for lately
    asked_by: str | None
    asked_at: datetime
    robot_failed: bool
    closed_pick: int | None  # the last that was closed without merging
    reason: str
    command: str | None  # a comment for the robot, or once that has failed, a line for a shell


BACKPORT_COLUMNS: tuple[Column[Backport], ...] = (
    Column("Item", lambda row: item_link(row.repo, row.number)),
    Column("Title", lambda row: row.title),
    Column("Branch", lambda row: row.branch),
    Column("Asked by", lambda row: known(row.asked_by), Medium.EXPORT),
    Column("Asked", lambda row: row.asked_at),
    Column("Why", lambda row: row.reason),
    Column("Robot failed", lambda row: "yes" if row.robot_failed else "no", Medium.SPREADSHEET),
    Column("Command", lambda row: command(row.command)),
)


def backport_tables(
    owed: Sequence[Backport], misdirected: Sequence[Backport], *, unknown: bool
) -> list[Table[Backport]]:
    lists = (
        ("backports-owed", "Backports owed", [row for row in owed if row.is_current]),
        ("older-backports", "Older backports owed", [row for row in owed if not row.is_current]),
        ("misdirected-backports", "Backports to a branch that does not exist", misdirected),
    )
    return [Table(key, title, BACKPORT_COLUMNS, rows, unknown) for key, title, rows in lists]


def backports_of(scope: Scope) -> tuple[tuple[Backport, ...], tuple[Backport, ...]]:
    """Return the picks that are owed, and the requests for a branch that does not exist."""
    asked = backports.unanswered(scope.selection, scope.as_of)
    items = by_ref.items_as_of({ref for ref, _ in asked}, scope.as_of)
    wanted = {item.ref for item in matching(items.values(), scope)}
    by_repo: dict[str, list[tuple[ItemAsOf, Request]]] = defaultdict(list)
    for ref, request in asked:
        by_repo[ref.repo].append((items[ref], request))
    rows = [
        row
        for repo, requests in by_repo.items()
        for row in _Repository(repo, requests, scope).rows()
        if Ref(repo, row.number) in wanted
    ]
    rows.sort(key=lambda x: (x.is_current, x.asked_at, x.repo, x.number, x.branch), reverse=True)
    return tuple(row for row in rows if row.command), tuple(row for row in rows if not row.command)


@dataclass(frozen=True)
class _Repository:
    repo: str
    asked: Sequence[tuple[ItemAsOf, Request]]
    scope: Scope

    def rows(self) -> Iterator[Backport]:
        for item, request, closed in self._with_relays_joined():
            if not self._exists(request):
                if self._was_corrected(item.ref, request):
                    continue
                request = replace(request, failure=Failure.NO_BRANCH)
            yield self._row(item, request, closed)

    def _with_relays_joined(self) -> Collection[tuple[ItemAsOf, Request, int | None]]:
        """Asked for several branches in a line, the robot asks for the next on its own pick."""
        found: dict[tuple[int, str], tuple[ItemAsOf, Request, int | None]] = {}
        is_robot = settings.SIGTRACK.file.activity.is_robot
        for item, request, closed in sorted(self._unmade(), key=lambda each: each[0].ref):
            key = min(self._lineage.originals(item.ref.number)), request.branch
            if key in found and is_robot(request.asked_by):
                original, first, its_closed = found[key]
                failure = first.failure or request.failure
                found[key] = original, replace(first, failure=failure), its_closed
            else:
                found[item.ref.number, request.branch] = item, request, closed
        return found.values()

    def _unmade(self) -> Iterator[tuple[ItemAsOf, Request, int | None]]:
        opened = {Ref(self.repo, request.opened) for _, request in self.asked if request.opened}
        # We have only the robot's word for these, and no sign that they were closed.
        unread = {ref.number for ref in opened - by_ref.held(opened)}
        for item, request in self.asked:
            repeats = self._lineage.repeats(item.ref.number, item.snapshot.title)
            picks = [pick for pick in repeats if pick.branch == request.branch]
            is_made = request.opened in unread or any(x.state is not State.CLOSED for x in picks)
            if not is_made and not self._came_with_the_branch(item.ref.number, request.branch):
                yield item, request, picks[-1].number if picks else None

    @cached_property
    def _lineage(self) -> Lineage:
        numbers = {item.ref.number for item, _ in self.asked}
        stored = backports.related(self.repo, numbers, self.scope.as_of, list(self._merges))
        return Lineage([*self._only_in_git(), *stored])

    def _only_in_git(self) -> Iterator[Pick]:
        for branch, merges in self._merges.items():
            for number in merges.keys() - backports.numbers_on(self.repo, branch):
                title = merges[number].title
                yield Pick(number, branch, State.MERGED, bare_title(title), named_parents(title))

    @cached_property
    def _merges(self) -> dict[str, dict[int, Merge]]:
        """Return what each branch has had since its first tag, or with no tag, since the last."""
        return {
            branch: {
                merge.number: merge
                for ref in self._refs.get(branch_release(branch), ())
                if ref.patch or ref.name == branch
                for merge in git.merges(self.repo, ref)
                if merge.at <= self.scope.as_of
            }
            for branch in {request.branch for _, request in self.asked}
        }

    def _came_with_the_branch(self, number: int, branch: str) -> bool:
        release = branch_release(branch)
        if not release or release not in self._refs:
            return False
        return number in self._merges[branch] or number in git.released_in(self.repo, release)

    @cached_property
    def _refs(self) -> dict[Release | None, list[GitRef]]:
        found = defaultdict(list)
        for ref in git.refs(self.repo):
            found[ref.release].append(ref)
        return dict(found)

    def _exists(self, request: Request) -> bool:
        if request.failure:
            return request.failure is not Failure.NO_BRANCH
        if request.branch in MAIN_BRANCHES or backports.numbers_on(self.repo, request.branch):
            return True
        release = branch_release(request.branch)
        return bool(release) and (not self._refs or release in self._refs)

    def _was_corrected(self, pull: Ref, mistake: Request) -> bool:
        others = backports.requests_on(self.repo, [pull.number], self.scope.as_of)
        return any(x.asked_at >= mistake.asked_at and self._exists(x) for _, x in others)

    @cached_property
    def _live(self) -> tuple[str, ...]:
        return live_names(self.repo, self.scope)

    def _row(self, item: ItemAsOf, request: Request, closed: int | None) -> Backport:
        branch, failure = request.branch, request.failure
        has_ended = self._live and branch_release(branch)
        age = self.scope.as_of - max(request.asked_at, item.snapshot.closed_at or request.asked_at)
        return Backport(
            repo=self.repo,
            number=item.ref.number,
            url=item.ref.url,
            title=item.snapshot.title,
            author=item.author,
            branch=branch,
            is_current=branch in self._live or age < (_FRESH_IF_ENDED if has_ended else _FRESH),
            asked_by=request.asked_by,
            asked_at=request.asked_at,
            robot_failed=failure in (Failure.CONFLICT, Failure.ERROR),
            closed_pick=closed,
            reason=_reason(request, closed),
            command=self._command(item.ref, request),
        )

    def _command(self, pull: Ref, request: Request) -> str | None:
        if not request.failure:
            return f"/cherrypick {request.branch}"
        if request.failure is Failure.NO_BRANCH:
            return None
        is_kubernetes = self.repo == settings.SIGTRACK.kubernetes.roles.code
        has_script = is_kubernetes or backports.has_script(self.repo)
        return command_by_hand(pull, request.branch, has_script=has_script)


def _reason(request: Request, closed: int | None) -> str:
    if request.failure:
        return _REASONS[request.failure]
    if closed:
        return f"Its pick #{closed} was closed"
    return "The robot ignores a request in a review" if request.in_review else "No pick was opened"
