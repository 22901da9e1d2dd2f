"""Polling TestGrid. Each dashboard is a source, and a step makes one request."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.domain.ci.jobs import POLL_EVERY, JobState, release_dashboards, role_in_release
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.times import FOREVER
from sigtrack.domain.wording import counted
from sigtrack.sources import testgrid
from sigtrack.sources.testgrid import NoDashboardError, TestGridError
from sigtrack.store import ci
from sigtrack.store.files import releases
from sigtrack.store.models import Source
from sigtrack.sync import outcomes
from sigtrack.sync.leases import Lease

_LIST_EVERY = timedelta(days=1)
_AFTER_A_FAILURE = timedelta(minutes=10)
_WHILE_ABSENT = timedelta(hours=6)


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
    """The cursor has the tabs whose tables are `left`, and the last run `read` of each."""
    try:
        if source.name == ci.LISTING:
            _read_listing(source, lease, now)
        elif source.cursor.get("left") and now < datetime.fromisoformat(source.cursor["until"]):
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
        source.cursor = {name: x for name, x in groups.items() if x.startswith(("sig-", "wg-"))}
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
    read: dict[str, str] = source.cursor.get("read", {})
    wanted = {x.tab: _last_run(x) for x in states if x.status != "passing" and x.last_run_at}
    source.findings = []
    source.cursor = {
        "left": [tab for tab in wanted if read.get(tab) != wanted[tab]],
        "read": {tab: read[tab] for tab in wanted if tab in read},
        "until": (now + POLL_EVERY).isoformat(),
        "tabs": len(states),
    }
    with lease.commit():
        ci.save_summary(source.name, states, now)
        _go_on(source, now)


def _read_table(source: Source, lease: Lease, now: datetime) -> None:
    tab = source.cursor["left"].pop(0)
    state = ci.latest_states(source.name, tab)[tab]
    # Even if it fails: the next run brings another try, and the summary has what matters.
    source.cursor["read"][tab] = _last_run(state)
    try:
        table = testgrid.read_runs(settings.SIGTRACK.testgrid_url, source.name, tab)
        state = replace(state, job=table.job or state.job, runs=table.runs, flaky=table.flaky)
    except TestGridError as error:
        source.findings.append(f"The runs of {tab} were not read. {error}")
        if isinstance(error, testgrid.OutageError):
            source.cursor["left"] = []
    with lease.commit():
        ci.save_state(state)
        _go_on(source, now)


def _last_run(state: JobState) -> str:
    return str(state.last_run_at)


def _go_on(source: Source, now: datetime) -> None:
    if left := source.cursor["left"]:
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
