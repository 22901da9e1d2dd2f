"""Who has room for more reviews. It is in order of name: it ranks nobody."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.domain.bandwidth import RESPONSE_EVENTS, first_responses, suggest, weight
from sigtrack.domain.items import ItemType
from sigtrack.domain.lanes import Side
from sigtrack.domain.statistics import Duration, Percentile, percentile
from sigtrack.reports.base import Report
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.scope import Scope
from sigtrack.reports.triage.desk import Desk
from sigtrack.reports.triage.queues import unassigned, unattended
from sigtrack.reports.triage.rows import ItemRow
from sigtrack.store import history, trails
from sigtrack.store.named import changed_files

RESPONSE_WINDOW = timedelta(days=90)
_FEWEST_RESPONSES = 3


@dataclass(frozen=True, slots=True)
class Reviewer:
    login: str
    role: str | None  # approver, reviewer or emeritus, by OWNERS
    assigned: int  # open pull requests of this SIG
    their_turn: int
    load: float  # across SIGs, weighted by size
    last_active_at: datetime | None  # None if not lately, or if no timeline tells
    inactive: bool
    first_response: Percentile | None  # the median
    times_asked: int


@dataclass(frozen=True, kw_only=True)
class ReviewersReport(Report):
    sig: str
    coverage: Coverage
    reviewers: tuple[Reviewer, ...]
    need_a_reviewer: tuple[ItemRow, ...]  # each with a suggestion as its reason, if there is one


def reviewers_report(scope: Scope) -> ReviewersReport:
    desk, is_robot = Desk(scope, kind=ItemType.PR), settings.SIGTRACK.file.activity.is_robot
    pulls = desk.pull_rows
    assignees = [login for row in pulls for login in row.assignees if login != row.author]
    assigned = Counter(login.lower() for login in assignees)
    turns = Counter(x.lower() for row in pulls for x in row.waiting_on if x != row.author)
    roles = _roles(desk)
    spelling = {login: login for login in roles} | {login.lower(): login for login in assignees}
    active, loads, responses = desk.last_active(spelling), _loads(scope), _responses(scope)
    return ReviewersReport(
        as_of=scope.as_of,
        sig=scope.sig.name,
        coverage=desk.coverage,
        reviewers=tuple(
            Reviewer(
                login=spelling[login],
                role="emeritus" if desk.absent.get(login) == "emeritus" else roles.get(login),
                assigned=assigned[login],
                their_turn=turns[login],
                load=loads[login],
                last_active_at=active.get(login),
                inactive=bool(active) and login not in active,
                first_response=(percentile(waits, 50) if len(waits) >= _FEWEST_RESPONSES else None),
                times_asked=len(waits),
            )
            for login in sorted(spelling)
            if not is_robot(login)
            for waits in [responses.get(login, [])]
        ),
        need_a_reviewer=tuple(_with_suggestions(desk, loads)),
    )


def _roles(desk: Desk) -> dict[str, str]:
    return {
        login: role
        for owners in desk.owners.values()
        for role in ("reviewer", "approver")
        for login in owners.aliases.get(f"sig-{desk.scope.sig.name}-{role}s", ())
    }


def _loads(scope: Scope) -> dict[str, float]:
    loads: dict[str, float] = defaultdict(float)
    for labels, logins in history.open_assignments(scope.as_of):
        for login in logins:
            loads[login.lower()] += weight(labels)
    return loads


def _responses(scope: Scope) -> dict[str, list[Duration]]:
    since = scope.as_of - RESPONSE_WINDOW
    authors = history.pull_authors(scope.selection, since, scope.as_of)
    events = trails.timelines(authors, RESPONSE_EVENTS, since, scope.as_of)
    waits, activity = defaultdict(list), settings.SIGTRACK.file.activity
    for ref, timeline in events.items():
        for login, wait in first_responses(authors[ref], timeline, scope.as_of, activity):
            waits[login].append(wait)
    return waits


def _with_suggestions(desk: Desk, loads: dict[str, float]) -> Iterator[ItemRow]:
    lacking = [*unattended(desk), *unassigned(desk)]
    rows = [row for row in lacking if row.side is not Side.AUTHOR]
    files = changed_files([row.ref for row in rows])
    nearest = {
        (ref.repo, desk.owners[ref.repo].of(x).nearest) for ref in files for x in files[ref].paths
    }
    candidates = {login for repo, names in nearest for login in desk.owners[repo].expand(names)}
    idle_for = {login: desk.scope.as_of - at for login, at in desk.last_active(candidates).items()}
    handed_out: dict[str, float] = defaultdict(float)
    for row in rows:
        owners, paths = desk.owners[row.repo], files[row.ref].paths
        available = idle_for.keys() - {(row.author or "").lower(), *owners.emeritus}
        found = suggest(paths, owners, available, loads, idle_for, handed_out)
        if not found:
            why = "no active owner of its files is known" if paths else "its files are not known"
            yield row.because(f"{row.reason}; {why}")
            continue
        first, other = found[0], f" Or {found[1].login}." if found[1:] else ""
        handed_out[first.login] += weight(row.labels)
        reason = f"{row.reason}. Try {first.login} ({first.reason}).{other}"
        yield row.because(reason, f"/assign @{first.login}")
