"""Ask TestGrid, and read its replies."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from heapq import nsmallest
from itertools import chain, islice, repeat
from urllib.parse import quote

import requests

from sigtrack.domain.ci.jobs import (
    RED_RUNS,
    RUNS_READ,
    STEADY,
    STOPPED_AFTER,
    FailingRow,
    JobState,
    Result,
    Run,
)
from sigtrack.domain.ci.updates import Streak, Table
from sigtrack.domain.times import YEARS
from sigtrack.sources.json_slices import NULL, elements, fields, members, number, text
from sigtrack.sources.json_text import REPLACEMENT

MAX_BYTES = 30_000_000
MAX_DASHBOARDS = 20_000
MAX_TABS = 2000
MAX_FAILING = 200  # rows kept of one tab
TIMEOUT_SECONDS = 20
_RUNS_SEARCHED = 500  # for the start of a failure
_ROWS_READ = 5000  # of those that failed
_FLAKY_KEPT = 10
_RUNNING = 4
_LONGEST_STATUS = 40
_LAST_SECOND = datetime(YEARS[-1], 1, 1, tzinfo=UTC).timestamp()
_NOT_FOUND = re.compile(rb"\s*+Dashboard .{1,1000} not found\.*\s*")
_OF_A_TAB = ("overall_status", "last_run_timestamp", "last_update_timestamp", "tests")
_OF_A_FAILURE = ("test_name", "display_name", "fail_timestamp", "pass_timestamp")
_RESULTS: dict[float, Result] = (
    dict.fromkeys((1, 2, 3, 15), Result.PASSED)
    | dict.fromkeys((9, 10, 11, 12, 14), Result.FAILED)
    | dict.fromkeys((4, 5, 6, 7, 8), Result.OTHER)
    | {13: Result.FLAKED}
)
_BAD = (Result.FAILED, Result.FLAKED)
_WORST_FIRST = (Result.FAILED, Result.FLAKED, Result.OTHER, Result.PASSED)


class TestGridError(Exception):
    """The message is fit for the status page."""


class NoDashboardError(TestGridError):
    pass


class OutageError(TestGridError):
    """Other requests would fare no better just now."""


@dataclass(frozen=True, slots=True)
class _Row:
    """This is a table's row that has failed. Its places are columns, and 0 is the newest."""

    flake: FailingRow
    last_failure: int
    streak: Streak
    in_a_row: int


def list_dashboards(api_url: str) -> dict[str, str]:
    """Return each dashboard's group. One that has none is a group by itself."""
    groups = {}
    with _reply(f"{api_url}/api/v1/dashboards") as reply:
        for each in elements(fields(reply, "dashboards")["dashboards"]):
            said = fields(each, "name", "dashboard_group_name")
            name = text(said["name"])
            groups[name] = text(said.get("dashboard_group_name", NULL)) or name
            if len(groups) > MAX_DASHBOARDS:
                raise TestGridError(f"TestGrid lists more than {MAX_DASHBOARDS:,} dashboards.")
    return groups


def read_summary(
    url: str, dashboard: str, before: Mapping[str, JobState], now: datetime
) -> list[JobState]:
    """A tab that cannot be read is there, with an unknown status."""
    with _reply(f"{url}/{quote(dashboard, safe='')}/summary") as reply:
        tabs = [(name or REPLACEMENT, tab) for name, tab in islice(members(reply), MAX_TABS + 1)]
    if len(tabs) > MAX_TABS:
        raise TestGridError(f"The dashboard has more than {MAX_TABS:,} tabs.")
    uses, holds_a_tab = Counter(name for name, _ in tabs), False
    states = {name: JobState(dashboard, name, now, "unknown") for name in uses}
    for name, tab in tabs:
        with suppress(KeyError, ValueError):
            said = fields(tab, *_OF_A_TAB)
            holds_a_tab |= "overall_status" in said
            # A name that is damaged or used twice does not tell whose verdict this is.
            if REPLACEMENT not in name and uses[name] == 1:
                states[name] = _state(states[name], said, before.get(name))
    if not holds_a_tab:
        raise TestGridError("TestGrid’s reply held no tab.")
    return list(states.values())


def read_runs(url: str, dashboard: str, tab: str) -> Table:
    query = f"tab={quote(tab, safe='')}&exclude-non-failed-tests="
    with _reply(f"{url}/{quote(dashboard, safe='')}/table?{query}") as reply:
        return _table(fields(reply, "query", "timestamps", "tests"))


def _table(table: Mapping[str, memoryview]) -> Table:
    times = [_instant(each) for each in islice(elements(table["timestamps"]), _RUNS_SEARCHED)]
    columns, rows = [set[float]() for _ in times[:RUNS_READ]], list[_Row]()
    with_failed_tests = set[int]()
    for each in elements(table.get("tests", NULL)):
        said = fields(each, "name", "statuses")
        cells = _cells(said["statuses"])
        recent = list(islice(cells, len(columns)))
        for column, cell in zip(columns, recent, strict=False):
            column.add(cell if cell in _RESULTS else 0)
        failed_in = [n for n, x in enumerate(recent) if _RESULTS.get(x) in _BAD]
        if failed_in:
            flake = FailingRow(text(said["name"]), times[failed_in[-1]], len(failed_in))
            with_failed_tests.update(() if flake.is_a_step else failed_in)
            if len(rows) < _ROWS_READ:
                rows.append(_Row(flake, failed_in[0], *_streak(flake, chain(recent, cells), times)))
    results = [
        min(filter(None, map(_RESULTS.get, column)), key=_WORST_FIRST.index, default=Result.OTHER)
        for column in columns
    ]
    finished = [place for place, result in enumerate(results) if result is not Result.OTHER]
    last = finished[0] if finished else 0
    is_in_a_step = finished and results[last] is Result.FAILED and last not in with_failed_tests
    path = text(table.get("query", NULL)).rstrip("/").split("/")
    tests = (row for row in rows if not row.flake.is_a_step)
    worst = nsmallest(_FLAKY_KEPT, tests, lambda x: (-(x.flake.failures or 0), x.last_failure))
    return Table(
        job=path[-1] or None,
        is_presubmit="pr-logs" in path,
        runs=tuple(Run(at, result) for at, result in zip(times, results, strict=False) if at),
        is_running=any(_RUNNING in column for column in columns),
        failing=_still_failing(rows, last),
        flaky=tuple(row.flake for row in worst),
        failures={row.flake.name: row.flake.failures or 0 for row in rows},
        only_steps_failed_at=times[last] if is_in_a_step else None,
    )


def _streak(
    row: FailingRow, cells: Iterator[float], times: Sequence[datetime | None]
) -> tuple[Streak, int]:
    since, passed_at, length = None, None, 0
    for at, result in zip(times, map(_RESULTS.get, cells), strict=False):
        if result is Result.FAILED:
            since, length = at, length + 1
        elif result in (Result.PASSED, Result.FLAKED):
            passed_at = at
            break
    return Streak(replace(row, since=since), passed_at), length


def _still_failing(rows: Sequence[_Row], last_run: int) -> tuple[Streak, ...]:
    """Return those that fail steadily. If no test does, add those of the last few runs."""
    found = [x for x in rows if x.in_a_row >= STEADY and x.last_failure < last_run + RED_RUNS]
    if all(row.flake.is_a_step for row in found):
        found += [x for x in rows if x.in_a_row < STEADY and x.last_failure < last_run + STEADY]
    longest = nsmallest(MAX_FAILING, found, lambda x: (-x.in_a_row, x.flake.name))
    return tuple(row.streak for row in longest)


def _cells(statuses: memoryview) -> Iterator[float]:
    """Yield a row's cells, which come as values with a count each."""
    for each in elements(statuses):
        said = fields(each, "count", "value")
        count = int(min(max(number(said["count"]), 0), _RUNS_SEARCHED))
        yield from repeat(number(said["value"]), count)


def _state(blank: JobState, said: Mapping[str, memoryview], before: JobState | None) -> JobState:
    status = text(said["overall_status"]).lower()[:_LONGEST_STATUS] or "unknown"
    ran = _instant(said.get("last_run_timestamp", NULL))
    updated = _instant(said.get("last_update_timestamp", NULL))
    if status == "passing" and (not ran or ran + STOPPED_AFTER < (updated or ran)):
        status = "stale"

    def earliest(rows: Mapping[str, FailingRow]) -> list[FailingRow]:
        return sorted(rows.values(), key=lambda x: (x.since or blank.seen_at, x.name))[:MAX_FAILING]

    known = {row.name: row.since for row in before.failing} if before else {}
    job, rows = None, dict[str, FailingRow]()
    for each in elements(said.get("tests", NULL)):
        if row := _failing(fields(each, *_OF_A_FAILURE), known):
            rows[row.name] = row
            if not job and row.name.endswith(".Overall"):
                job = row.name.removesuffix(".Overall")
            if len(rows) > 2 * MAX_FAILING:
                rows = {kept.name: kept for kept in earliest(rows)}
    return replace(
        blank,
        status=status,
        is_stopped=ran is not None and ran + STOPPED_AFTER < blank.seen_at,
        failing=tuple(earliest(rows)),
        job=job,
        last_run_at=ran,
    )


def _failing(
    said: Mapping[str, memoryview], known: Mapping[str, datetime | None]
) -> FailingRow | None:
    if not (name := text(said.get("test_name", NULL)) or text(said.get("display_name", NULL))):
        return None
    row = FailingRow(name, _instant(said.get("fail_timestamp", NULL)))
    return Streak(row, _instant(said.get("pass_timestamp", NULL))).continuing(known)


def _instant(value: memoryview) -> datetime | None:
    """Seconds and milliseconds come mixed, and zero means none."""
    given = number(value)
    seconds = given / 1000 if given > 1e11 else given
    if seconds >= _LAST_SECOND:
        raise ValueError("not a time")
    return datetime.fromtimestamp(int(seconds), UTC) if seconds > 0 else None


@contextmanager
def _reply(url: str) -> Iterator[memoryview]:
    """Fetch a reply. Reading it inside this block raises TestGridError if it is malformed."""
    body = _get(url)
    try:
        yield memoryview(body)
    except (KeyError, ValueError):
        raise TestGridError("TestGrid’s reply is not the JSON that was expected.") from None


def _get(url: str) -> bytearray:
    deadline, body = time.monotonic() + 3 * TIMEOUT_SECONDS, bytearray()
    headers = {"User-Agent": "sigtrack"}
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as reply:
            for chunk in reply.iter_content(64 * 1024):
                body += chunk
                if len(body) > MAX_BYTES:
                    raise TestGridError(f"TestGrid’s reply is larger than {MAX_BYTES:,} bytes.")
                if time.monotonic() > deadline:
                    raise TestGridError("TestGrid’s reply took too long.")
    except requests.Timeout:
        raise OutageError(f"TestGrid gave no answer in {TIMEOUT_SECONDS} s.") from None
    except requests.RequestException as error:
        raise TestGridError(f"Cannot read TestGrid ({type(error).__name__}).") from None
    # Only the words tell: the status of this reply varies, and a 404 may be an outage.
    if _NOT_FOUND.fullmatch(body):
        raise NoDashboardError("TestGrid has no such dashboard.")
    if not reply.ok:
        raise TestGridError(f"TestGrid answered {reply.status_code}.")
    return body
