"""List what is failing, with one row for each problem, and whether anyone is on it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from django.conf import settings

from sigtrack.domain.ci.jobs import FailingRow, Health, JobState, Run, role_in_release
from sigtrack.domain.items import State
from sigtrack.domain.wording import Labelled, count, first_few
from sigtrack.reports.ci.jobs import SigJobs
from sigtrack.reports.ci.links import Match
from sigtrack.reports.coverage import Coverage
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import UNKNOWN, Column, Link, Medium, Table, item_name, known, listed

RUNS_SHOWN = 12


class Attention(Labelled):
    """What most needs attention comes first."""

    NO_ISSUE = "no_issue"
    UNKNOWN = "unknown"  # no issue is known, but the issues have not been read up to that date
    NO_OWNER = "no_owner"
    OWNED = "owned"


@dataclass(frozen=True, slots=True)
class IssueRow:
    repo: str
    number: int
    url: str
    title: str
    state: State
    evidence: str
    owners: tuple[str, ...]  # the assignees who are active


@dataclass(frozen=True, slots=True)
class JobLink:
    dashboard: str
    tab: str
    url: str
    job: str | None  # its name in Prow


@dataclass(frozen=True)
class Failure:
    """A row groups the failures that have the same jobs and the same issues.

    Each is a test in a job, or a job.
    """

    title: str
    health: Health
    tests: tuple[str, ...]
    jobs: tuple[JobLink, ...]
    since: datetime | None
    is_new: bool | None  # it began in this cycle
    blocks_release: bool | None
    last_run_at: datetime | None
    runs: tuple[Run, ...]  # the runs of its first job, oldest first
    issues: tuple[IssueRow, ...]  # the open ones that are about it
    perhaps: tuple[IssueRow, ...]  # the open issues that may be about it, and so own nothing
    attention: Attention
    sigs: tuple[str, ...]  # the SIGs that its tests' tags name
    failed_runs: int | None  # counted for the test that fails most, or else for the job
    runs_read: int | None
    is_whole_job: bool  # no other failure is in its jobs
    fails_before_tests: bool  # its runs show that it fails before any test does

    @property
    def name(self) -> str:
        """Return the title with a test, since one job can have several rows."""
        if not self.tests:
            return self.title
        tests = first_few(self.tests, 1)
        return tests if self.title == self.tests[0] else f"{self.title}: {tests}"

    @property
    def owners(self) -> list[str]:
        return list(dict.fromkeys(login for issue in self.issues for login in issue.owners))

    @property
    def places(self) -> list[str]:
        return [f"{job.dashboard}#{job.tab}" for job in self.jobs]

    @property
    def key(self) -> str:
        """Return a name for these very failures, which a page or a form can refer to."""
        return sha256(repr((self.places, sorted(self.tests))).encode()).hexdigest()[:16]

    @property
    def rate(self) -> float:
        return _rate(self.failed_runs, self.runs_read)


def _yes_or_no(value: bool | None) -> str:
    return {True: "yes", False: "no", None: "unknown"}[value]


def _issue(row: Failure) -> Link | str | None:
    if not (shown := row.issues or row.perhaps):
        return UNKNOWN if row.attention is Attention.UNKNOWN else None
    names = listed(item_name(each.repo, each.number) for each in shown)
    return Link(names if row.issues else f"perhaps {names}", shown[0].url)


FAILURE_COLUMNS: tuple[Column[Failure], ...] = (
    Column("What", lambda row: Link(row.name, row.jobs[0].url)),
    Column("Since", lambda row: row.since.date() if row.since else known(None)),
    Column("Blocks the release", lambda row: _yes_or_no(row.blocks_release)),
    Column("Began in this cycle", lambda row: _yes_or_no(row.is_new), Medium.SPREADSHEET),
    Column("Issue", _issue),
    Column("Owner", lambda row: listed(row.owners)),
    Column("Jobs", lambda row: first_few([job.tab for job in row.jobs]), Medium.PROSE),
    Column("Jobs", lambda row: listed(row.places), Medium.SPREADSHEET),
    Column("Tests", lambda row: "; ".join(row.tests), Medium.SPREADSHEET),
    Column(
        "Failed runs",
        lambda row: known(row.failed_runs),
        Medium.SPREADSHEET,
        is_number=True,
        sort_key=lambda row: row.rate,
    ),
    Column("Runs read", lambda row: known(row.runs_read), Medium.SPREADSHEET, is_number=True),
)


@dataclass(frozen=True)
class TestStatus:
    """This is the little that other reports say of the tests."""

    coverage: Coverage
    counts: dict[Health, int] | None  # the jobs of each health; None if TestGrid had not been read
    issues_known: bool
    failures: tuple[Failure, ...]

    @property
    def summary(self) -> str:
        if self.counts is None:
            return f"Unknown: {' '.join(self.coverage.gaps)}"
        said = (f"{count(n)} {x}" for x, n in self.counts.items() if n or x is Health.FAILING)
        return " ".join((f"Jobs: {', '.join(said)}.", *self.coverage.gaps))

    @property
    def table(self) -> Table[Failure]:
        is_unknown = not self.coverage.is_complete
        return Table("tests", "Failing tests", FAILURE_COLUMNS, self.failures, is_unknown)


def status_of_tests(scope: Scope, jobs: SigJobs | None = None) -> TestStatus:
    jobs = jobs or SigJobs(scope)
    return TestStatus(
        coverage=jobs.coverage,
        counts=jobs.counts,
        issues_known=jobs.are_issues_known,
        failures=tuple(sorted(rows_of(grouped(jobs, Health.FAILING), jobs), key=_by_urgency)),
    )


class _Failing(NamedTuple):
    """This is one test in one job, or the job itself, with the open issues on it."""

    tabs: list[JobState]
    state: JobState
    row: FailingRow | None
    matches: list[Match]


Group = list[_Failing]


def grouped(jobs: SigJobs, *healths: Health) -> list[Group]:
    """Group into rows the failures of the jobs whose worst tab has one of those healths."""
    by_test, order = defaultdict(list), {health: place for place, health in enumerate(Health)}
    for same in jobs.by_job:
        worst = min((state.health for state in same), key=order.__getitem__)
        if worst in healths:
            tabs = [state for state in same if state.health is worst]
            for each in _in_job(tabs, jobs):
                issues = frozenset((x.item.ref, x.is_sure) for x in each.matches)
                by_test[each.row.test if each.row else tabs[0].key, issues].append(each)
    together: dict[object, Group] = defaultdict(list)
    for (_, issues), found in by_test.items():
        places = tuple(each.tabs[0].key for each in found)
        # On a job of the release, each SIG's tests are a matter of their own.
        is_shared = any(role_in_release(x.dashboard) for each in found for x in each.tabs)
        sigs = tuple(found[0].row.sigs) if is_shared and found[0].row else ()
        together[places, issues, sigs] += found
    return list(together.values())


def most_often_first(group: Group) -> tuple[float, str]:
    return -_rate(*_worst(group)), group[0].tabs[0].tab


def rows_of(groups: Sequence[Group], jobs: SigJobs) -> Iterator[Failure]:
    lacking = Attention.NO_ISSUE if jobs.are_issues_known else Attention.UNKNOWN
    sure = (x for each in groups for one in each for x in one.matches if x.is_sure)
    active = jobs.scope.triage.last_active(
        {x for each in sure for x in each.item.snapshot.assignees}
    )
    return (_row(found, jobs, lacking, active.keys()) for found in groups)


def _in_job(tabs: list[JobState], jobs: SigJobs) -> Iterator[_Failing]:
    tests = {row.test: (state, row) for state in reversed(tabs) for row in state.tests}
    for state, row in tests.values() or [(tabs[0], None)]:
        yield _Failing(tabs, state, row, [x for x in jobs.links.of(state, row) if x.item.is_open])


def _row(
    found: Sequence[_Failing], jobs: SigJobs, lacking: Attention, active: Collection[str]
) -> Failure:
    states = list({state.key: state for each in found for state in each.tabs}.values())
    rows, first = [each.row for each in found if each.row], states[0]
    tests = tuple(dict.fromkeys(row.test for row in sorted(rows, key=lambda x: -(x.failures or 0))))
    since = min(
        (x.since for x in rows or (y for x in states for y in x.failing) if x.since), default=None
    )
    matches = [match for each in found for match in each.matches]
    issues = _issue_rows((x for x in matches if x.is_sure), active)
    blocks = {jobs.blocks_release(state) for state in states}
    failed, read = _worst(found)
    attention = Attention.OWNED if any(x.owners for x in issues) else Attention.NO_OWNER
    return Failure(
        title=tests[0] if len({id(each.tabs) for each in found}) > 1 else first.tab,
        health=first.health,
        tests=tests,
        jobs=tuple(
            JobLink(x.dashboard, x.tab, x.key.url(settings.SIGTRACK.testgrid_url), x.job)
            for x in states
        ),
        since=since,
        is_new=since >= jobs.cycle_start if since and jobs.cycle_start else None,
        blocks_release=True if True in blocks else None if None in blocks else False,
        last_run_at=max(filter(None, (x.last_run_at for x in states)), default=None),
        runs=next((x.runs for x in states if x.runs), ())[:RUNS_SHOWN][::-1],
        issues=issues,
        perhaps=_issue_rows((x for x in matches if not x.is_sure), ()),
        attention=attention if issues else lacking,
        sigs=tuple(dict.fromkeys(sig for row in rows for sig in row.sigs)),
        failed_runs=failed,
        runs_read=read,
        is_whole_job=all(
            len(state.tests) <= len(tests) and not role_in_release(state.dashboard)
            for state in states
        ),
        fails_before_tests=not tests and any(state.fails_before_tests for state in states),
    )


def _rate(failed: int | None, read: int | None) -> float:
    return (failed or 0) / (read or 1)


def _worst(group: Sequence[_Failing]) -> tuple[int | None, int | None]:
    return max(map(_failed_runs, group), key=lambda runs: _rate(*runs))


def _failed_runs(one: _Failing) -> tuple[int | None, int | None]:
    if not (runs := one.state.runs):
        return None, None
    if one.row and one.row.failures is not None:
        return one.row.failures, len(runs)
    return one.state.failed_runs, len(runs)


def _issue_rows(matches: Iterable[Match], active: Collection[str]) -> tuple[IssueRow, ...]:
    def row(match: Match) -> IssueRow:
        item, ref, now = match.item, match.item.ref, match.item.snapshot
        # With no timeline, nobody seems to have done anything.
        owners = (x for x in sorted(now.assignees) if x.lower() in active or item.estimated)
        about = (ref.repo, ref.number, ref.url, now.title, now.state, match.evidence)
        return IssueRow(*about, tuple(owners) if match.is_sure else ())

    by_ref = {match.item.ref: match for match in matches}
    return tuple(row(by_ref[ref]) for ref in sorted(by_ref, reverse=True))


def _by_urgency(row: Failure) -> tuple[int, bool, float, str]:
    newest_first = -row.since.timestamp() if row.since else 0
    return list(Attention).index(row.attention), not row.blocks_release, newest_first, row.name
