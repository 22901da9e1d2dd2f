"""Time the CI page beside the meeting page, for a SIG with very many jobs."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from statistics import median

from django.test import Client

from benchmarks import project
from benchmarks.measuring import print_table
from benchmarks.pages import random_moments, view
from sigtrack.demo import testgrid
from sigtrack.demo.cycles import DAY
from sigtrack.demo.hub import Hub
from sigtrack.domain.ci.jobs import JobState, Reading
from sigtrack.domain.times import format_instant
from sigtrack.store import models

_PAGES = {"CI": "/sig/node/ci/", "Meeting": "/sig/node/"}
_DASHBOARDS = [f"sig-node-board-{number}" for number in range(20)]
_TABS_EACH = 100


def run(options: Namespace) -> None:
    random, client = Random(options.seed), Client(headers={"host": "localhost"})
    project.fill(options.seed, options.items)
    project.load(_history(random))
    moments = [project.NOW, *random_moments(random, options.samples)]
    # Turn about, so that a machine's changing speed touches both alike.
    views = [
        [view(client, f"{path}?as_of={format_instant(at)}") for path in _PAGES.values()]
        for at in moments
    ][1:]  # imports and templates load once
    times = [median(x.seconds for x in samples) for samples in zip(*views, strict=True)]
    print_table(
        f"Uncached pages in ms, with {len(_DASHBOARDS) * _TABS_EACH:,} tabs and "
        f"{models.JobState.objects.count():,} states. The ratio is {times[0] / times[1]:.2f}.",
        [{"Page": x, "p50": f"{p50 * 1000:.0f}"} for x, p50 in zip(_PAGES, times, strict=True)],
    )


def _history(random: Random) -> Iterator[Reading | JobState]:
    """Give each tab the state of one of the demo's jobs, and another every week."""
    yield from (Reading(name, project.START, project.NOW, "sig-node") for name in _DASHBOARDS)
    for week in range((project.NOW - project.START).days // 7 + 1):
        at = project.START + 7 * week * DAY
        states = [x for x in testgrid.records(Hub(at)) if isinstance(x, JobState) and x.last_run_at]
        for dashboard in _DASHBOARDS:
            for number in range(_TABS_EACH):
                tab = f"{dashboard}-job-{number}"
                yield replace(
                    random.choice(states), dashboard=dashboard, tab=tab, seen_at=at, job=f"ci-{tab}"
                )
