"""Measure what syncing costs in requests and memory, with real commands against the stand-in."""

import math
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from random import Random

from django.conf import settings

from benchmarks.measuring import print_table, timed
from benchmarks.project import NOW, recent_items
from sigtrack.demo.cycles import HOUR, MINUTE
from sigtrack.demo.hub import CODE_REPO
from sigtrack.domain.items import Event, EventType, Item, ItemType
from sigtrack.sources.archive import write_archive
from sigtrack.sources.archive.records import to_json
from tests.commands.installation import Installation
from tests.fakehub import FakeHub

_CHANGED = 25
_REST_PAGE = 100
# A child's peak starts at its parent's size, so a small process starts each command.
_LAUNCHER = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def run(options: Namespace) -> None:
    for count in (options.items // 10, options.items):
        folder = settings.SIGTRACK.data_dir / str(count)
        folder.mkdir()
        _run(folder, recent_items(Random(options.seed), count, 1))


def polling_installation(folder: Path, hub: FakeHub) -> Installation:
    variables = {"GITHUB_API_URL": hub.url, "GITHUB_TOKEN": "invented", "SIGTRACK_SIGS": "all"}
    return Installation(folder, SIGTRACK_REPOS=CODE_REPO, **variables)


def _run(folder: Path, invented: list[Item]) -> None:
    archive = folder / "items.jsonl"
    write_archive(archive, invented, "Invented")
    with FakeHub.from_archives([archive], NOW + HOUR) as hub:
        hub.budget.limit *= 100  # points are counted, but a large run need not wait for them
        polled = polling_installation(folder / "polled", hub)

        def sync(name: str) -> dict[str, str]:
            hub.now += HOUR
            hub.requests, hub.points = 0, 0
            row = _command(name, polled, "sync", "--only", "github")
            return row | {"Requests": f"{hub.requests:,}", "Points": f"{hub.points:,}"}

        rows = [sync("Backfill"), sync("Idle poll")]
        for item in invented[-_CHANGED:]:
            said = Event(hub.now + MINUTE, EventType.COMMENTED, "person_1")
            hub.put(to_json(replace(item, updated_at=said.at, events=(*item.events, said))))
        rows.append(sync(f"Poll of {_CHANGED} changes"))
    rows.append(_command("Load", Installation(folder / "loaded"), "load", str(archive)))
    rows.append(_command("Dump", polled, "dump", str(folder / "dump.jsonl.gz")))
    rest, pulls = _rest_requests(invented), sum(item.type is ItemType.PR for item in invented)
    print_table(
        f"{len(invented):,} items. A REST walk would take {rest:,} requests, or {rest + pulls:,} "
        "with the one for each pull request that gives its branches and size.",
        rows,
    )


def _command(name: str, installation: Installation, *arguments: str) -> dict[str, str]:
    process = installation.process(arguments)
    process["args"] = [sys.executable, "-c", _LAUNCHER, *process["args"]]
    with timed() as timing:
        peak = int(subprocess.run(**process, capture_output=True, check=True).stdout)
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    figures = {"Seconds": f"{timing.wall:.0f}", "Peak MB": f"{megabytes:.0f}"}
    return {"Command": name, "Requests": "", "Points": "", **figures}


def _rest_requests(invented: Iterable[Item]) -> int:
    """Count the pages of the list, each timeline, and each pull request's files and reviews."""

    def pages(count: int) -> int:
        return max(math.ceil(count / _REST_PAGE), 1)

    listed = requests = 0
    for item in invented:
        listed += 1
        requests += pages(len(item.events))
        if item.type is ItemType.PR:
            reviews = sum(event.type is EventType.REVIEWED for event in item.events)
            requests += pages(len(item.files)) + pages(reviews)
    return pages(listed) + requests
