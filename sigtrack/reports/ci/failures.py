"""What is failing, one row for each problem, and whether anyone is on it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from sigtrack.domain.ci.jobs import Health, JobState, Run
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import State
from sigtrack.domain.wording import Labelled, count, first_few
from sigtrack.reports.ci.jobs import Match, SigJobs, by_job
from sigtrack.reports.coverage import Coverage, repos_read
from sigtrack.reports.scope import Scope
from sigtrack.reports.tables import Column, Link, Medium, Table, item_name, known, listed

RUNS_SHOWN = 12


class Attention(Labelled):
    """Most wanting first."""

    NO_ISSUE = "no_issue"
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
    tabs: str  # those that it was matched to, each on a line


@dataclass(frozen=True, slots=True)
class JobLink:
    dashboard: str
    tab: str
    url: str


@dataclass(frozen=True)
class Failure:
    """A job, or tests that fail in the same several jobs."""

    title: str
    health: Health
    tests: tuple[str, ...]
    jobs: tuple[JobLink, ...]
    since: datetime | None
    is_new: bool | None  # it began in this cycle
    blocks_release: bool | None
    last_run_at: datetime | None
    runs: tuple[Run, ...]  # of its first job, oldest first
    issues: tuple[IssueRow, ...]  # the open ones
    attention: Attention

    @property
    def places(self) -> str:
        return "\n".join(f"{job.dashboard}#{job.tab}" for job in self.jobs)


def _yes_or_no(value: bool | None) -> str:
    return {True: "yes", False: "no", None: "unknown"}[value]


def _issue(row: Failure) -> Link | None:
    names = listed(item_name(each.repo, each.number) for each in row.issues)
    return Link(names, row.issues[0].url) if row.issues else None


FAILURE_COLUMNS: tuple[Column[Failure], ...] = (
    Column("What", lambda row: Link(row.title, row.jobs[0].url)),
    Column("Since", lambda row: row.since.date() if row.since else known(None)),
    Column("Blocks the release", lambda row: _yes_or_no(row.blocks_release)),
    Column("Began in this cycle", lambda row: _yes_or_no(row.is_new), Medium.SPREADSHEET),
    Column("Issue", _issue),
    Column("Owner", lambda row: listed(dict.fromkeys(x for i in row.issues for x in i.owners))),
    Column("Jobs", lambda row: first_few([job.tab for job in row.jobs]), Medium.PROSE),
    Column("Jobs", lambda row: listed(row.places.splitlines()), Medium.SPREADSHEET),
    Column("Tests", lambda row: "; ".join(row.tests), Medium.SPREADSHEET),
)


@dataclass(frozen=True)
class TestStatus:
    """The little that other reports say of the tests."""

    coverage: Coverage
    counts: dict[Health, int] | None  # of jobs; None if TestGrid had not been read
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
    failing = [state for state in jobs.states if state.health is Health.FAILING]
    rows = (failure(each, tests, jobs) for each, tests in _problems(failing))
    return TestStatus(
        coverage=jobs.coverage,
        counts=jobs.counts,
        issues_known=any(map(scope.all_repos_selection.includes, repos_read())),
        failures=tuple(sorted(rows, key=_by_urgency)),
    )


def _problems(failing: Sequence[JobState]) -> Iterator[tuple[list[JobState], list[str]]]:
    """The tabs and the tests of each."""
    jobs, where = by_job(failing), defaultdict(set)
    for place, same in enumerate(jobs):
        for row in (row for state in same for row in state.failing if not row.is_a_step):
            where[row.test].add(place)
    together = defaultdict(list)
    for test, places in where.items():
        together[tuple(sorted(places))].append(test)
    with_tests = {place for places in together for place in places}
    for key, tests in together.items():
        yield [state for place in key for state in jobs[place]], tests
    yield from ((same, []) for place, same in enumerate(jobs) if place not in with_tests)


def failure(states: Sequence[JobState], tests: Sequence[str], jobs: SigJobs) -> Failure:
    scope, first, base = jobs.scope, states[0], settings.SIGTRACK.testgrid_url
    is_shared = len(by_job(states)) > 1
    rows = [row for x in states for row in x.failing if not is_shared or row.test in tests]
    own = [row for row in rows if row.is_a_step or row.test in tests]
    since = min((row.since for row in own if row.since), default=None)
    starts = scope.schedule_of(scope.running_release).starts if scope.running_release else None
    found = (x for state in states for x in jobs.matches(state) if x.item.is_open)
    issues = issue_rows([x for x in found if x.test is None or x.test in tests], scope)
    blocks = {jobs.blocks_release(state) for state in states}
    return Failure(
        title=tests[0] if is_shared else first.tab,
        health=first.health,
        tests=tuple(tests),
        jobs=tuple(JobLink(x.dashboard, x.tab, x.key.url(base)) for x in states),
        since=since,
        is_new=since >= starts if since and starts else None,
        blocks_release=True if True in blocks else None if None in blocks else False,
        last_run_at=max(filter(None, (x.last_run_at for x in states)), default=None),
        runs=next((x.runs for x in states if x.runs), ())[:RUNS_SHOWN][::-1],
        issues=issues,
        attention=_attention(issues),
    )


def issue_rows(matches: Sequence[Match], scope: Scope) -> tuple[IssueRow, ...]:
    active = scope.last_active({x for each in matches for x in each.item.snapshot.assignees})

    def owners(item: ItemAsOf) -> tuple[str, ...]:
        """With no timeline, nobody seems to have done anything."""
        return tuple(
            x for x in sorted(item.snapshot.assignees) if x.lower() in active or item.estimated
        )

    first = {each.item.ref: each for each in reversed(matches)}
    return tuple(
        IssueRow(
            ref.repo,
            ref.number,
            ref.url,
            now.title,
            now.state,
            x.evidence,
            owners(x.item),
            "\n".join(dict.fromkeys(str(y.tab) for y in matches if y.item is x.item)),
        )
        for ref, x in sorted(first.items(), reverse=True)
        for now in [x.item.snapshot]
    )


def _attention(issues: Sequence[IssueRow]) -> Attention:
    if not issues:
        return Attention.NO_ISSUE
    return Attention.OWNED if any(each.owners for each in issues) else Attention.NO_OWNER


def _by_urgency(row: Failure) -> tuple[int, bool, float, str]:
    newest_first = -row.since.timestamp() if row.since else 0
    return list(Attention).index(row.attention), not row.blocks_release, newest_first, row.title
