"""The requests that a poll of GitHub costs when nothing has changed."""

from argparse import Namespace
from random import Random

from django.conf import settings

from benchmarks.invented import items, world
from benchmarks.measuring import print_table
from benchmarks.scratch import configure, sync
from sigtrack.demo.cycles import HOUR
from sigtrack.sources.archive import write_archive
from sigtrack.store.models import Item, Source
from tests.fakehub import FakeHub

# More than a page of each list. The stand-in is too slow to backfill the full size every run.
_ITEMS = 600


def run(options: Namespace) -> None:
    archive = settings.SIGTRACK.data_dir / "items.jsonl"
    write_archive(archive, items.recent_items(Random(options.seed), _ITEMS, 1), "Invented")
    rows = []
    with FakeHub.from_archives([archive]) as hub:
        configure(
            github_api_url=hub.url, github_token="invented", repos=(world.CODE_REPO,), sigs="all"
        )
        for hours, name in enumerate(("Backfill", "Idle poll", "Next idle poll"), 1):
            hub.now, hub.requests, hub.points = world.NOW + hours * HOUR, 0, 0
            sync(Source.Kind.GITHUB)
            rows.append({"Poll": name, "Requests": str(hub.requests), "Points": str(hub.points)})
    repos = len(settings.SIGTRACK.polled_repos)
    print_table(f"GitHub stand-in: {Item.objects.count():,} items, {repos} repositories", rows)
