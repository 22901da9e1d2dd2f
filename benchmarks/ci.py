"""The CI page beside the meeting page, for a SIG with very many jobs."""

from argparse import Namespace
from itertools import chain
from random import Random
from statistics import median

from django.test import Client

from benchmarks import project
from benchmarks.invented import jobs, world
from benchmarks.measuring import print_table
from benchmarks.pages import random_moments, view
from sigtrack.domain.times import format_instant
from sigtrack.store import models

_PAGES = {"CI": "/sig/node/ci/", "Meeting": "/sig/node/"}


def run(options: Namespace) -> None:
    random, client = Random(options.seed), Client(headers={"host": "localhost"})
    project.fill(options.seed, options.items)
    project.load(chain(jobs.issues(random, first_number=20 * options.items), jobs.history(random)))
    moments = [world.NOW, *random_moments(random, options.samples, jobs.START)]
    # Turn about, so that a machine's changing speed touches both alike.
    views = [
        [view(client, f"{path}?as_of={format_instant(at)}") for path in _PAGES.values()]
        for at in moments
    ][1:]  # imports and templates load once
    times = [median(x.seconds for x in samples) for samples in zip(*views, strict=True)]
    print_table(
        f"Uncached pages in ms, with {len(jobs.TABS):,} tabs and "
        f"{models.JobState.objects.count():,} states. The ratio is {times[0] / times[1]:.2f}.",
        [{"Page": x, "p50": f"{p50 * 1000:.0f}"} for x, p50 in zip(_PAGES, times, strict=True)],
    )
