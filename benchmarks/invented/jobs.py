"""A year of what TestGrid said of SIG Node's jobs, and issues about some of them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from random import Random

from benchmarks.invented import items, world
from sigtrack.demo.cycles import DAY, HOUR
from sigtrack.domain.ci.jobs import FailingRow, JobState, Reading, Result, Run, Tab
from sigtrack.domain.items import Item, ItemType

START = world.NOW - 365 * DAY
DASHBOARDS = [f"sig-node-board-{number}" for number in range(20)]
TABS = [Tab(name, f"{name}-job-{number}") for name in DASHBOARDS for number in range(100)]

_STATUS_SHARES = {"passing": 50, "flaky": 35, "failing": 12, "stale": 3}
_DAYS_IN_A_STATE = 7


def history(random: Random) -> Iterator[Reading | JobState]:
    tests = [f"Orbit suite.[It] [sig-node] {world.words(random, 9)}" for _ in range(1_000)]
    yield from (Reading(name, START, world.NOW, "sig-node") for name in DASHBOARDS)
    for tab in TABS:
        at = START
        while at < world.NOW:
            yield _state(random, tab, at, tests)
            at += int(random.expovariate(1 / _DAYS_IN_A_STATE) * 24 + 1) * HOUR


def issues(random: Random, first_number: int) -> Iterator[Item]:
    """Each links a tab."""
    for item in items.recent_items(random, 1_000, first_number):
        if item.type is ItemType.ISSUE:
            yield replace(item, body=random.choice(TABS).url("https://testgrid.example.com"))


def _state(random: Random, tab: Tab, at: datetime, tests: list[str]) -> JobState:
    [status] = random.choices(list(_STATUS_SHARES), list(_STATUS_SHARES.values()))
    state = JobState(*tab, at, status, job=f"ci-{tab.name}", last_run_at=at)
    if status == "passing":
        return state
    results = random.choices((Result.PASSED, Result.FAILED), k=30)
    runs = tuple(Run(at - place * 6 * HOUR, result) for place, result in enumerate(results))
    rows = tuple(FailingRow(name, at) for name in random.sample(tests, random.randint(1, 5)))
    if status == "failing":
        return replace(state, runs=runs, failing=(FailingRow(f"{state.job}.Overall", at), *rows))
    return replace(state, runs=runs, flaky=rows)
