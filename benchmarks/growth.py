"""Load ten times the history item by item, and time the pages that look for duplicates.

The demo has few patterns for its titles, so each issue shares words with very many others.
"""

from argparse import Namespace
from random import Random
from statistics import median

from django.test import Client

from benchmarks import pages, project
from benchmarks.measuring import print_table, seconds_to_count, timed
from benchmarks.scratch import second_database, use_database
from sigtrack.demo.hub import CODE_REPO
from sigtrack.domain.items import ItemType
from sigtrack.store import models


def run(options: Namespace) -> None:
    random, count = Random(options.seed), options.items
    project.fill(options.seed, count)
    moments = pages.random_moments(random, options.samples)
    issues = models.Item.objects.filter(repo=CODE_REPO, type=ItemType.ISSUE)
    newest = issues.order_by("-created_at").values_list("number", flat=True)[: options.samples]
    every_page = pages.addresses(pages.DEMO, moments)
    paths = {name: every_page[name] for name in ("Triage", "Triage, all SIGs")}
    paths["One issue"] = [f"/items/{CODE_REPO}/{number}/" for number in newest]
    with second_database() as (small, large):
        use_database(large)
        loads = [_load(random, count, share) for share in range(1, project.HISTORY_FACTOR)]
        print_table(f"Loading {count:,} more items", loads)
        for database in (small, large):
            pages.settle(database)
        rows = [{"Page": name} | _compared(small, large, each) for name, each in paths.items()]
    print_table(f"Median ms at {count:,} items, and at ten times as many", rows)


def _load(random: Random, count: int, share: int) -> dict[str, str]:
    old = project.old_items(random, count, project.UNUSED + share * count)
    with timed() as timing:
        project.load(old)
    return {
        "Held before": f"{share * count:,}",
        "Seconds": f"{timing.wall:.1f}",
        "CPU seconds": f"{timing.cpu:.1f}",
        "Yardstick ms": f"{median(seconds_to_count() for _ in range(9)) * 1000:.0f}",
    }


def _compared(small: str, large: str, paths: list[str]) -> dict[str, str]:
    client = Client(headers={"host": "localhost"})

    def view(database: str, path: str) -> pages.Sample:
        use_database(database)
        pages.view(client, path)  # a new connection has an empty cache
        return pages.view(client, path)

    pairs = [(view(small, path), view(large, path)) for path in paths]
    return {
        "Small": f"{median(a.seconds for a, _ in pairs) * 1000:.0f}",
        "Large": f"{median(b.seconds for _, b in pairs) * 1000:.0f}",
        "Ratio": f"{median(b.seconds / a.seconds for a, b in pairs):.2f}",
        "Most queries": " / ".join(str(max(p[n].queries for p in pairs)) for n in (0, 1)),
    }
