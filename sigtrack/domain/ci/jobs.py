"""These types record what TestGrid says of a job, and for how long it has said so."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby, takewhile
from typing import NamedTuple
from urllib.parse import quote

from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.wording import Labelled

PUBLIC_URL = "https://testgrid.k8s.io"
POLL_EVERY = timedelta(minutes=30)
TRUSTED_FOR = timedelta(hours=2)  # how long a read of a dashboard is believed
STOPPED_AFTER = timedelta(days=8)  # some jobs run weekly

RUNS_READ = 30
RED_RUNS = 10  # so many failures in a row make a job failing, whatever TestGrid says
STEADY = 3  # failures in a row, from which TestGrid too calls a row failing and not flaky

_GROUPS = {"architecture": "sig-arch", "contributor-experience": "sig-contribex"}
_SUBPROJECT_GROUPS = {
    "api-machinery": ("kubernetes-clients",),
    "cloud-provider": ("provider",),
    "cluster-lifecycle": ("cluster-api", "kops", "minikube"),
}
_NOISY_DASHBOARD = re.compile(r"presubmit|image-push|^pull-", re.IGNORECASE)
_NOISY_JOB = re.compile(
    r"^pull-|^(?!ci-|periodic-).*presubmit"
    r"|\b(?:images?-push(?:es|ing)?|push-images?|push-to-staging)\b"
    r"|^post-.*-(?:push\b|images?$)",
    re.IGNORECASE,
)
_OF_A_RELEASE = re.compile(r"sig-release-(?:master|\d\.\d+)-(blocking|informing)")
_STEP = re.compile(
    r"(?:.*\.)?(?:Overall|Pod)|(?:kubetest2?|step graph)\..*|Build|Up|Down|Test|Node Tests|Timeout"
    r"|Extract|TearDown|DumpClusterLogs|Deferred TearDown",
    re.DOTALL,
)
_RUNS_THE_TESTS = re.compile(r"\bTests?$")  # a step that fails because tests did
_SUITE = re.compile(r"^[^\[\]]{0,80}?\.(?=\[)(?:\[It\] )?")
_SIG_TAG = re.compile(r"\[sig-([a-z-]{1,40})\]")


class Health(Labelled):
    """The worst health comes first."""

    FAILING = "failing"
    FLAKY = "flaky"
    STALE = "stale"
    UNKNOWN = "unknown"
    PASSING = "passing"


_HEALTH = {x.value: x for x in Health} | {"broken": Health.FAILING, "acceptable": Health.FLAKY}


class Result(Labelled):
    PASSED = "passed"
    FAILED = "failed"
    FLAKED = "flaked"
    OTHER = "other"  # still running, or cut short


class Tab(NamedTuple):
    dashboard: str
    name: str

    def __str__(self) -> str:
        return f"{self.dashboard}#{self.name}"

    def url(self, base: str) -> str:
        return f"{base}/{quote(self.dashboard, safe='')}#{quote(self.name, safe='')}"


@dataclass(frozen=True, slots=True)
class Run:
    at: datetime
    result: Result


@dataclass(frozen=True, slots=True)
class FailingRow:
    """A failing row is a test, or one of the job's own steps."""

    name: str
    since: datetime | None
    failures: int | None = None  # how many of the runs that were read it failed in

    @property
    def is_a_step(self) -> bool:
        return bool(_STEP.fullmatch(self.name))

    @property
    def test(self) -> str:
        """Return the name without its suite, which differs between the jobs that run the test."""
        return _SUITE.sub("", self.name)

    @property
    def sigs(self) -> list[str]:
        return _SIG_TAG.findall(self.name)


@dataclass(frozen=True)
class JobState:
    """A tab has this state from `seen_at` until something that `is_like` compares changes."""

    dashboard: str
    tab: str
    seen_at: datetime
    status: str | None  # TestGrid's, in lower case; None once the tab has gone
    is_stopped: bool = False
    failing: tuple[FailingRow, ...] = ()
    job: str | None = None  # its name in Prow
    last_run_at: datetime | None = None
    runs: tuple[Run, ...] = ()  # newest first
    flaky: tuple[FailingRow, ...] = ()  # the rows that failed most of late, worst first
    verdict: Health | None = None  # what the runs show, where they overrule `status`
    is_presubmit: bool = False  # judged by where its results are kept, not by its name
    only_steps_failed_at: datetime | None = None  # the last finished run, if no test failed in it

    @cached_property
    def key(self) -> Tab:
        return Tab(self.dashboard, self.tab)

    @cached_property
    def health(self) -> Health:
        health = self.verdict or self._by_runs() or _HEALTH.get(self.status or "", Health.UNKNOWN)
        return Health.STALE if self.is_stopped and health is not Health.FAILING else health

    @cached_property
    def tests(self) -> tuple[FailingRow, ...]:
        """Return the tests that fail, or that flake if the job only flakes."""
        health = self.health
        rows = (
            self.failing
            if health is Health.FAILING
            else self.flaky
            if health is Health.FLAKY
            else ()
        )
        return tuple(row for row in rows if not row.is_a_step)

    @cached_property
    def failed_runs(self) -> int:
        bad = (Result.FAILED, Result.FLAKED)
        return sum(run.result in bad for run in self.runs)

    @property
    def failing_since(self) -> datetime | None:
        return min((row.since for row in self.failing if row.since), default=None)

    @property
    def fails_before_tests(self) -> bool:
        """Tell whether the latest run's table was read, and showed that no test failed."""
        last = next((run.at for run in self.runs if run.result is not Result.OTHER), None)
        return (
            last is not None
            and last == self.only_steps_failed_at
            and self.runs[0].at >= (self.last_run_at or last)
            and all(row.is_a_step and not _RUNS_THE_TESTS.search(row.name) for row in self.failing)
        )

    @property
    def is_left_out(self) -> bool:
        return self.is_presubmit or is_noisy_job(self.job or "")

    def is_like(self, other: "JobState") -> bool:
        mine, theirs = (
            (x.status, x.verdict, x.is_stopped, [(row.name, row.since) for row in x.failing])
            for x in (self, other)
        )
        return mine == theirs

    def judged(self) -> "JobState":
        """Store the verdict, since a past date has too few of the runs to reach it again."""
        return replace(self, verdict=self._by_runs())

    def as_of(self, moment: datetime) -> "JobState":
        times = (self.last_run_at, *(x.at for x in self.runs), *(x.since for x in self.flaky))
        if all(at and at <= moment for at in times):
            return self._settled()
        runs = tuple(run for run in self.runs if run.at <= moment)
        ran = (self.last_run_at, *(run.at for run in runs[:1]))
        failing, flaky = self.failing, tuple(x for x in self.flaky if x.since and x.since <= moment)
        if len(runs) < len(self.runs):  # the counts include later runs
            failing, flaky = _uncounted(failing), _uncounted(flaky)
        last = max((at for at in ran if at and at <= moment), default=None)
        return replace(self, runs=runs, last_run_at=last, failing=failing, flaky=flaky)._settled()

    def phases(self) -> list["JobState"]:
        """A state that was stored with no verdict is split where its runs came to overrule it."""
        last = self._settled()
        if last.seen_at == self.seen_at:
            return [last]
        runs = tuple(run for run in self.runs if run.at < last.seen_at)
        return [*replace(self, runs=runs).phases(), last]

    def _by_runs(self) -> Health | None:
        if not self.runs or self.status is None or _HEALTH.get(self.status) is Health.FAILING:
            return None
        if len(_red_streak(self.runs)) >= RED_RUNS:
            return Health.FAILING
        return Health.FLAKY if self.status == "passing" and _has_flaked(self.runs) else None

    def _settled(self) -> "JobState":
        """Work out from the runs what a poll would have stored."""
        if self.verdict or not (verdict := self._by_runs()):
            return self
        failing = self.failing
        if verdict is Health.FLAKY:
            start = min(x.at for x in self.runs if x.result in (Result.FAILED, Result.FLAKED))
        else:
            streak = _red_streak(self.runs)
            start, first = streak[-RED_RUNS].at, streak[-1].at
            tests = (replace(x, since=max(x.since or first, first)) for x in self.flaky)
            failing = failing or (FailingRow("Overall", first), *tests)
        return replace(self, verdict=verdict, seen_at=max(self.seen_at, start), failing=failing)


def _uncounted(rows: tuple[FailingRow, ...]) -> tuple[FailingRow, ...]:
    return tuple(FailingRow(row.name, row.since) for row in rows)


def _red_streak(runs: Sequence[Run]) -> list[Run]:
    finished = (run for run in runs if run.result is not Result.OTHER)
    return list(takewhile(lambda run: run.result is Result.FAILED, finished))


def _has_flaked(runs: Sequence[Run]) -> bool:
    """One breakage that has been mended is no flake."""
    results = [run.result for run in runs if run.result is not Result.OTHER]
    spells = [len(list(same)) for result, same in groupby(results) if result is Result.FAILED]
    if Result.FLAKED in results or len(spells) > 1:
        return True
    if not spells or results[0] is Result.FAILED:
        return bool(spells)
    is_cut_off = results[-1] is Result.FAILED and len(runs) >= RUNS_READ
    return spells[0] < STEADY and not is_cut_off


@dataclass(frozen=True)
class Reading:
    """A reading is a stretch of time through which a dashboard was read with no break."""

    dashboard: str
    since: datetime
    through: datetime
    group: str | None = None  # the dashboard's group in TestGrid
    failed_at: datetime | None = None  # the first try after `through`, if it failed

    @property
    def trusted_until(self) -> datetime:
        return min(filter(None, (self.failed_at, self.through + TRUSTED_FOR)))


@dataclass(frozen=True, slots=True)
class Change:
    at: datetime
    is_red: bool


def group_of(sig: str) -> str:
    return _GROUPS.get(sig) or (sig if sig.startswith("wg-") else f"sig-{sig}")


def is_group_of(sig: str, group: str) -> bool:
    """A group counts with those whose names go on from its own, as `provider-aws` does."""
    if sig == ALL_SIGS:
        stems = ["sig", *(stem for each in _SUBPROJECT_GROUPS.values() for stem in each)]
    else:
        stems = [group_of(sig), *_SUBPROJECT_GROUPS.get(sig, ())]
    return any(f"{group}-".startswith(f"{stem}-") for stem in stems)


def is_noisy_dashboard(name: str) -> bool:
    return bool(_NOISY_DASHBOARD.search(name))


def is_noisy_job(name: str) -> bool:
    """Tell whether the job tests unmerged code, or only pushes images."""
    return bool(_NOISY_JOB.search(name))


def release_dashboards(release: Release | None) -> list[str]:
    branches = ("master", *([str(release)] if release else []))
    return [f"sig-release-{x}-{kind}" for x in branches for kind in ("blocking", "informing")]


def role_in_release(dashboard: str) -> str | None:
    """Return "blocking" or "informing" for a release's own dashboard, and None for any other."""
    found = _OF_A_RELEASE.fullmatch(dashboard)
    return found[1] if found else None


def last_news(changes: Sequence[Change], as_of: datetime) -> Change | None:
    """Return the last change that was worth telling. Of a job that flaps, that is one that lasts.

    The changes alternate, and the first is to red.
    """
    told, lasting, lately = None, timedelta(hours=6), timedelta(days=1)
    ends = [*(each.at for each in changes[1:]), as_of]
    for place, (change, end) in enumerate(zip(changes, ends, strict=False)):
        is_again = place >= 2 and change.at - changes[place - 2].at < lately
        is_news = change.is_red != (told.is_red if told else False)
        if is_news and (not is_again or end - change.at >= lasting):
            told = change
    return told


def health_by_day(
    states: Sequence[JobState], readings: Sequence[Reading], start: datetime, end: datetime
) -> Iterator[Health]:
    """Yield a tab's worst health on each UTC day that it was read, given states oldest first."""
    worst: dict[int, Health] = {}
    order = list(Health)
    for state, until in zip(states, [*(x.seen_at for x in states[1:]), end], strict=True):
        for reading in readings if state.status is not None else ():
            first, last = max(state.seen_at, reading.since, start), min(until, reading.through, end)
            days = range(first.toordinal(), last.toordinal() + 1) if first <= last else ()
            for day in days:
                worst[day] = min(worst.get(day, state.health), state.health, key=order.index)
    return iter(worst.values())
