"""Poll TestGrid. Each dashboard is a source, and a step makes one request."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TypedDict

from django.conf import settings

from sigtrack.domain.ci.jobs import (
    POLL_EVERY,
    JobState,
    Result,
    is_group_of,
    is_noisy_job,
    release_dashboards,
    role_in_release,
)
from sigtrack.domain.ci.updates import Table, after_table
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import FOREVER
from sigtrack.domain.wording import counted
from sigtrack.sources import testgrid
from sigtrack.sources.json_text import REPLACEMENT
from sigtrack.sources.testgrid import NoDashboardError, TestGridError
from sigtrack.store import ci
from sigtrack.store.files import releases
from sigtrack.store.models import Source
from sigtrack.sync import outcomes
from sigtrack.sync.leases import Lease

_LIST_EVERY = timedelta(days=1)
_AFTER_A_FAILURE = timedelta(minutes=10)
_WHILE_ABSENT = timedelta(hours=6)
_WHILE_GREEN, _WHILE_FLAKED = timedelta(days=1), timedelta(hours=6)  # between tables that pass
_LONG_RUN = timedelta(hours=6)
_TRIES = 3  # of a table, one in each poll


class _Read(TypedDict):
    """This records the last try at a tab's table."""

    at: str
    status: str | None
    run: str
    job: str | None  # as the summary named it
    has_rows: bool  # in the summary
    again: bool  # in the next poll, whatever its summary says
    failures: int  # in a row


def names() -> list[str]:
    config = settings.SIGTRACK
    if not config.uses_testgrid:
        return []
    # The next cycle's schedule is published while the branch of this one is still watched.
    recent: Sequence[Release | None] = sorted(releases.schedules(FOREVER))[-2:]
    of_releases = [name for release in recent or [None] for name in release_dashboards(release)]
    needs_the_list = any(config.of_sig(sig).dashboards is None for sig in config.sigs)
    return list(
        dict.fromkeys([ci.LISTING] * needs_the_list + ci.dashboards_of(ALL_SIGS) + of_releases)
    )


def step(source: Source, lease: Lease, now: datetime) -> None:
    """Make one request. The cursor has the tables `wanted` now, and the last try at `tables`."""
    try:
        if source.name == ci.LISTING:
            _read_listing(source, lease, now)
        elif source.cursor.get("wanted") and now < datetime.fromisoformat(source.cursor["until"]):
            _read_table(source, lease, now)
        else:
            _read_summary(source, lease, now)
    except TestGridError as error:
        _note_failure(source, now, error)
        with lease.commit():
            ci.save_failure(source.name, now)
            source.save()


def _read_listing(source: Source, lease: Lease, now: datetime) -> None:
    groups = testgrid.list_dashboards(settings.SIGTRACK.testgrid_api_url)
    with lease.commit():
        source.cursor = {
            name: x for name, x in groups.items() if is_group_of(ALL_SIGS, x) or x.startswith("wg-")
        }
        outcomes.caught_up(source, now, now + _LIST_EVERY, counted(len(groups), "dashboard"))
        source.save()
        wanted, sources = names(), Source.objects.filter(kind=source.kind)
        sources.exclude(name__in=wanted).update(state=Source.State.RETIRED, due_at=None)
        for name in wanted:
            sources.get_or_create(kind=source.kind, name=name)
        sources.filter(name__in=wanted, due_at=None).update(state=Source.State.SYNCING, due_at=now)


def _read_summary(source: Source, lease: Lease, now: datetime) -> None:
    before = ci.latest_states(source.name)
    states = testgrid.read_summary(settings.SIGTRACK.testgrid_url, source.name, before, now)
    tables: dict[str, _Read] = source.cursor.get("tables", {})
    wanted = []
    # What does not pass comes first, in case the poll runs out of time.
    for said in sorted(states, key=lambda x: x.status == "passing"):
        old, last = before.get(said.tab), tables.get(said.tab)
        if _needs_table(said, old if old and old.status else None, last):
            wanted.append((said.tab, _read_of(said, last["failures"] if last else 0)))
    source.findings = []
    source.cursor = {
        "wanted": wanted,
        "tables": {x.tab: tables[x.tab] for x in states if x.tab in tables},
        "until": (now + POLL_EVERY).isoformat(),
        "tabs": len(states),
    }
    with lease.commit():
        ci.save_summary(source.name, states, now)
        _go_on(source, now)


def _read_of(said: JobState, failures: int = 0) -> _Read:
    return _Read(
        at=said.seen_at.isoformat(),
        status=said.status,
        run=str(said.last_run_at),
        job=said.job,
        has_rows=bool(said.failing),
        again=False,
        failures=failures,
    )


def _needs_table(said: JobState, old: JobState | None, last: _Read | None) -> bool:
    if REPLACEMENT in said.tab:  # TestGrid has no tab of that name
        return False
    if old and old.is_left_out:
        # Only a sign that the tab now shows another job is worth a request.
        is_tried = last and last["job"] == said.job and not last["again"]
        return not (is_tried or said.job in (None, old.job) or is_noisy_job(said.job or ""))
    if not old or not last:
        return not is_noisy_job((old and old.job) or said.job or "")
    new = _read_of(said)
    if last["again"] or (last["status"], last["has_rows"]) != (new["status"], new["has_rows"]):
        return True
    if last["run"] == new["run"]:
        return False
    if said.status != "passing" or any(x.result is not Result.PASSED for x in old.runs[:1]):
        return True
    # A failure would show in the summary, so a passing tab's new runs can wait.
    return said.seen_at >= _time_of(last) + (_WHILE_FLAKED if old.verdict else _WHILE_GREEN)


def _read_table(source: Source, lease: Lease, now: datetime) -> None:
    tab, read = source.cursor["wanted"].pop(0)
    source.cursor["tables"][tab] = read
    old, table = ci.latest_states(source.name, tab)[tab], None
    try:
        table = testgrid.read_runs(settings.SIGTRACK.testgrid_url, source.name, tab)
    except TestGridError as error:
        source.findings.append(f"The runs of {tab} were not read. {error}")
        if isinstance(error, testgrid.OutageError):
            source.cursor["wanted"] = []
        read["failures"] += 1
        read["again"] = read["failures"] < _TRIES
        if not read["again"]:  # old runs must not overrule the summary for ever
            table = Table()
    else:
        read["failures"] = 0
    # A change dates from the summary, so that no state is left between the two.
    new = after_table(old, table, _time_of(read), keeps_rows=read["has_rows"]) if table else old
    if table and table.runs:
        read["again"] = _may_be_running(new, table, now)
    with lease.commit():
        if new != old:
            ci.save_state(new)
        if new.is_presubmit and not old.is_presubmit:
            ci.mark_presubmit(new)
        _go_on(source, now)


def _may_be_running(state: JobState, table: Table, now: datetime) -> bool:
    """Tell whether a run may be under way, though the table's filter can hide its row."""
    if state.is_stopped or not state.runs:
        return False
    newest = state.runs[0]
    return table.is_running or (newest.result is Result.OTHER and now < newest.at + _LONG_RUN)


def _time_of(read: _Read) -> datetime:
    return datetime.fromisoformat(read["at"])


def _go_on(source: Source, now: datetime) -> None:
    if left := source.cursor["wanted"]:
        outcomes.advanced(source, now, f"Reading runs, {counted(len(left), 'tab')} to go")
    else:
        next_poll = datetime.fromisoformat(source.cursor["until"])
        outcomes.caught_up(source, now, next_poll, counted(source.cursor["tabs"], "tab"))
    source.save()


def _note_failure(source: Source, now: datetime, error: TestGridError) -> None:
    is_missing = isinstance(error, NoDashboardError)
    if (
        is_missing
        and role_in_release(source.name)
        and source.name not in ci.dashboards_of(ALL_SIGS)
    ):
        source.state, source.progress = Source.State.ABSENT, str(error)
        source.due_at = now + _WHILE_ABSENT
    elif is_missing or source.failures:
        outcomes.failed(source, now, error, POLL_EVERY if is_missing else _AFTER_A_FAILURE)
    else:
        outcomes.stumbled(source, now, error)
