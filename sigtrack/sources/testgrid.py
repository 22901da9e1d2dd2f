"""Asking TestGrid, and reading its replies."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, islice, repeat
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import requests
from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from sigtrack.domain.ci.jobs import STOPPED_AFTER, FailingRow, JobState, Result, Run, is_noise
from sigtrack.domain.times import YEARS
from sigtrack.sources.json_text import load_json

MAX_BYTES = 30_000_000
MAX_TABS = 2000
MAX_FAILING = 200  # rows kept of one tab
TIMEOUT_SECONDS = 20
_RUNS_READ, _FLAKY_KEPT = 30, 5
_RESULTS = (
    dict.fromkeys((1, 2, 3, 15), Result.PASSED)
    | dict.fromkeys((9, 10, 11, 12, 14), Result.FAILED)
    | dict.fromkeys((4, 5, 6, 7, 8), Result.OTHER)
    | {13: Result.FLAKED}
)
_WORST_FIRST = (Result.FAILED, Result.FLAKED, Result.OTHER, Result.PASSED)

T = TypeVar("T")


class TestGridError(Exception):
    """The message is fit for the status page."""


class NoDashboardError(TestGridError):
    pass


class OutageError(TestGridError):
    """Other requests would fare no better just now."""


def _instant(value: Any) -> datetime | None:
    """Seconds and milliseconds come mixed, and zero means none."""
    number = float(value) if isinstance(value, int | float | str) and value else 0
    seconds = number / 1000 if number > 1e11 else number
    is_a_time = 0 < seconds < datetime(YEARS[-1], 1, 1, tzinfo=UTC).timestamp()
    return datetime.fromtimestamp(int(seconds), UTC) if is_a_time else None


Instant = Annotated[datetime | None, BeforeValidator(_instant)]
Name = Annotated[str, BeforeValidator(lambda text: text[:500] if isinstance(text, str) else text)]


class _Alert(BaseModel):
    test_name: Name = ""
    display_name: Name = ""
    fail_timestamp: Instant = None
    pass_timestamp: Instant = None


class _TabSummary(BaseModel):
    overall_status: Name | None
    last_run_timestamp: Instant = None
    last_update_timestamp: Instant = None
    tests: list[_Alert] | None = None


class _Cells(BaseModel):
    count: int = Field(ge=0, le=1_000_000)
    value: int


class _Row(BaseModel):
    name: Name
    statuses: list[_Cells]


class _Table(BaseModel):
    query: Name = ""
    timestamps: list[Instant]
    tests: list[_Row] | None = None


class _Listed(BaseModel):
    name: Name
    dashboard_group_name: Name = ""


class _Listing(BaseModel):
    dashboards: list[_Listed]


@dataclass(frozen=True)
class Runs:
    job: str | None
    runs: tuple[Run, ...]
    flaky: tuple[FailingRow, ...]


def list_dashboards(api_url: str) -> dict[str, str]:
    """Each one's group. One that has none is a group by itself."""
    listing = _checked(_Listing, _get(f"{api_url}/api/v1/dashboards"))
    return {each.name: each.dashboard_group_name or each.name for each in listing.dashboards}


def read_summary(
    url: str, dashboard: str, before: Mapping[str, JobState], now: datetime
) -> list[JobState]:
    """A tab that cannot be read is there, with an unknown status."""
    tabs = _checked(dict[str, Any], _get(f"{url}/{quote(dashboard, safe='')}/summary"))
    if len(tabs) > MAX_TABS:
        raise TestGridError(f"The dashboard has more than {MAX_TABS:,} tabs.")
    summaries: dict[str, _TabSummary | None] = {}
    for tab, fields in tabs.items():
        try:
            summaries[tab[:500]] = _TabSummary.model_validate(fields)
        except ValidationError:
            summaries[tab[:500]] = None
    if not any(summaries.values()):
        raise TestGridError("TestGrid’s reply held no tab.")
    return [
        _state(JobState(dashboard, tab, now, "unknown"), summary, before.get(tab))
        for tab, summary in summaries.items()
        if not is_noise(tab)
    ]


def read_runs(url: str, dashboard: str, tab: str) -> Runs:
    query = f"tab={quote(tab, safe='')}&exclude-non-failed-tests="
    table = _checked(_Table, _get(f"{url}/{quote(dashboard, safe='')}/table?{query}"))
    times, columns = table.timestamps[:_RUNS_READ], [set[Result]() for _ in range(_RUNS_READ)]
    failures, first_failed = Counter[str](), {}
    for row in table.tests or ():
        cells = chain.from_iterable(repeat(x.value, x.count) for x in row.statuses)
        for at, column, value in zip(times, columns, islice(cells, _RUNS_READ), strict=False):
            if result := _RESULTS.get(value):
                column.add(result)
            if result in (Result.FAILED, Result.FLAKED) and not FailingRow(row.name, at).is_a_step:
                failures[row.name] += 1
                first_failed[row.name] = at
    return Runs(
        job=table.query.rstrip("/").rpartition("/")[2] or None,
        runs=tuple(
            Run(at, min(column, key=_WORST_FIRST.index, default=Result.OTHER))
            for at, column in zip(times, columns, strict=False)
            if at
        ),
        flaky=tuple(FailingRow(x, first_failed[x]) for x, _ in failures.most_common(_FLAKY_KEPT)),
    )


def _state(blank: JobState, summary: _TabSummary | None, before: JobState | None) -> JobState:
    if summary is None:
        return blank
    status, ran = (summary.overall_status or "unknown").lower(), summary.last_run_timestamp
    if status == "passing" and (
        not ran or ran + STOPPED_AFTER < (summary.last_update_timestamp or ran)
    ):
        status = "stale"
    known = {row.name: row.since for row in before.failing} if before else {}
    rows = {row.name: row for each in summary.tests or () if (row := _failing(each, known)).name}
    earliest = sorted(rows.values(), key=lambda row: (row.since or blank.seen_at, row.name))
    own = (name.removesuffix(".Overall") for name in rows if name.endswith(".Overall"))
    return JobState(
        blank.dashboard,
        blank.tab,
        blank.seen_at,
        status,
        is_stopped=ran is not None and ran + STOPPED_AFTER < blank.seen_at,
        failing=tuple(earliest[:MAX_FAILING]),
        job=next(own, None),
        last_run_at=ran,
    )


def _failing(alert: _Alert, known: Mapping[str, datetime | None]) -> FailingRow:
    """TestGrid forgets old runs, so the first failure that it names keeps moving up."""
    name = alert.test_name or alert.display_name
    since, passed = known.get(name), alert.pass_timestamp
    is_unbroken = since is not None and (passed is None or passed < since)
    return FailingRow(name, since if is_unbroken else alert.fail_timestamp)


def _checked(kind: type[T], value: Any) -> T:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError:
        raise TestGridError("TestGrid’s reply has an unknown shape.") from None


def _get(url: str) -> Any:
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
    text = body.decode(errors="replace").strip()
    # Only the words tell: the status of this reply varies, and a 404 may be an outage.
    if text.startswith("Dashboard ") and text.rstrip(".").endswith(" not found"):
        raise NoDashboardError("TestGrid has no such dashboard.")
    if not reply.ok:
        raise TestGridError(f"TestGrid answered {reply.status_code}.")
    try:
        return load_json(text)
    except ValueError:
        raise TestGridError("TestGrid’s reply is not JSON.") from None
