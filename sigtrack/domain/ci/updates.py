"""Apply a new summary or table from TestGrid to what is known of a tab."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from sigtrack.domain.ci.jobs import FailingRow, Health, JobState, Run


@dataclass(frozen=True, slots=True)
class Streak:
    """A streak is a row's failures since it last passed."""

    row: FailingRow
    passed_at: datetime | None

    def continuing(self, known: Mapping[str, datetime | None]) -> FailingRow:
        """TestGrid forgets old runs, so the first failure that it names keeps moving up."""
        since = known.get(self.row.name)
        is_unbroken = since is not None and (self.passed_at is None or self.passed_at < since)
        return replace(self.row, since=since) if is_unbroken else self.row


@dataclass(frozen=True)
class Table:
    job: str | None = None
    is_presubmit: bool = False
    runs: tuple[Run, ...] = ()
    is_running: bool = False
    failing: tuple[Streak, ...] = ()
    flaky: tuple[FailingRow, ...] = ()
    failures: Mapping[str, int] = field(default_factory=dict)  # by the row's name
    only_steps_failed_at: datetime | None = None


def after_summary(old: JobState, said: JobState) -> JobState:
    """What the last table showed stands until the next is read."""
    if old.status is None or said.status is None:
        return said
    failures = {row.name: row.failures for row in old.failing}
    state = replace(
        old,
        status=said.status,
        is_stopped=said.is_stopped,
        failing=tuple(replace(row, failures=failures.get(row.name)) for row in said.failing),
        job=old.job or said.job,
        last_run_at=said.last_run_at,
    ).judged()
    if state.health is Health.FAILING and state.runs and not state.failing:
        state = replace(state, failing=old.failing)
    return state if state.is_like(old) else replace(state, seen_at=said.seen_at)


def after_table(old: JobState, table: Table, at: datetime, *, keeps_rows: bool) -> JobState:
    """The failing rows are kept if they came from the summary, and are otherwise the table's."""
    is_repointed = bool(old.job and table.job and old.job != table.job)
    flaked = {} if is_repointed else {row.name: row.since for row in old.flaky}
    known = {} if is_repointed else {row.name: row.since for row in old.failing}
    state = replace(
        old,
        job=table.job or old.job,
        is_presubmit=table.is_presubmit if table.job else old.is_presubmit,
        runs=table.runs,
        flaky=tuple(replace(x, since=flaked.get(x.name) or x.since) for x in table.flaky),
        only_steps_failed_at=table.only_steps_failed_at,
    ).judged()
    if keeps_rows:
        rows = [replace(row, failures=table.failures.get(row.name)) for row in old.failing]
    else:
        rows = [x.continuing(known) for x in table.failing if state.health is Health.FAILING]
        rows.sort(key=lambda row: (row.since or at, row.name))
    state = replace(state, failing=tuple(rows))
    if state.is_left_out or (state.status == "passing" and not state.verdict):
        # These tables are seldom read, so their runs would only grow stale.
        state = replace(state, runs=(), flaky=(), verdict=None)
    is_same = state.is_like(old) and not is_repointed
    return state if is_same else replace(state, seen_at=max(at, old.seen_at))
