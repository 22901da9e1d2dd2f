"""List a SIG's subprojects and working groups through one year."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from sigtrack.domain.reviews.owners import is_unknown_alias
from sigtrack.domain.sigs import ALL_SIGS, WG_PREFIX, Sig, Subproject
from sigtrack.domain.wording import Labelled
from sigtrack.reports.coverage import CoverageIndex
from sigtrack.reports.scope import Scope
from sigtrack.store.files.owners import owners
from sigtrack.store.files.sigs import known_sigs, sigs_at
from sigtrack.store.items.selection import Selection
from sigtrack.store.items.sql import last_active

FEWEST_OWNERS = 2


class Continuity(Labelled):
    NEW = "new"
    RETIRED = "retired"
    CONTINUING = "continuing"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class GroupRow:
    name: str
    status: Continuity
    active_owners: tuple[str, ...]  # as far as is known
    has_too_few_owners: bool | None


def subprojects(scope: Scope, start: datetime, end: datetime) -> Iterator[GroupRow]:
    def of(sigs: dict[str, Sig]) -> dict[str, Subproject]:
        ours = (sig for sig in sigs.values() if scope.covers([sig.name]))
        return {each.name: each for sig in ours for each in sig.subprojects}

    before, after = sigs_at(start), sigs_at(end)
    earlier, later = of(before) if before else None, of(after or known_sigs())
    read = CoverageIndex()
    for name, each in sorted(((earlier or {}) | later).items()):
        files = [owners(repo).files.get(folder) for repo, folder in each.owners]
        people = {
            login
            for (repo, _), file in zip(each.owners, files, strict=True)
            for rule in (file.rules if file else ())
            for login in owners(repo).expand(rule.approvers)
        }
        is_listed = bool(files) and all(files) and not any(map(is_unknown_alias, people))
        is_read = is_listed and all(
            read.of(Selection(ALL_SIGS, (repo,)), start, end).is_complete for repo, _ in each.owners
        )
        status = _status(name, earlier, later)
        yield _row(name, status, people, (start, end), is_listed=is_listed, is_read=is_read)


def working_groups(scope: Scope, start: datetime, end: datetime) -> Iterator[GroupRow]:
    """A working group's chairs stand for its owners. They may be active where nothing is polled."""

    def of(sigs: dict[str, Sig]) -> dict[str, Sig]:
        groups = (sig for sig in sigs.values() if sig.name.startswith(WG_PREFIX))
        return {each.name: each for each in groups if scope.covers(list(each.stakeholders))}

    before, after = sigs_at(start), sigs_at(end)
    earlier, later = of(before) if before else None, of(after or known_sigs())
    for name, each in sorted(((earlier or {}) | later).items()):
        status, chairs = _status(name, earlier, later), {login.lower() for login in each.leads}
        yield _row(each.full_title, status, chairs, (start, end), is_listed=True, is_read=False)


def _status(name: str, earlier: Collection[str] | None, later: Collection[str]) -> Continuity:
    if earlier is None:
        return Continuity.UNKNOWN
    if name not in later:
        return Continuity.RETIRED
    return Continuity.CONTINUING if name in earlier else Continuity.NEW


def _row(
    name: str,
    status: Continuity,
    people: set[str],
    year: tuple[datetime, datetime],
    *,
    is_listed: bool,
    is_read: bool,
) -> GroupRow:
    """`is_listed` says that these are all its owners, and `is_read` that we would see them act."""
    logins = [x for x in people if not settings.SIGTRACK.file.activity.is_robot(x)]
    active = tuple(sorted(last_active(logins, *year))) if logins else ()
    if len(active) >= FEWEST_OWNERS or status is Continuity.RETIRED:
        return GroupRow(name, status, active, has_too_few_owners=False)
    is_sure = is_read or (is_listed and len(logins) < FEWEST_OWNERS)
    return GroupRow(name, status, active, has_too_few_owners=True if is_sure else None)
