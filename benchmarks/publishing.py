"""Publish Kueue with SIG Node's KEPs, and then the same with ten times the items."""

import resource
import shutil
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from multiprocessing import get_context

from django.conf import settings
from django.db import connection

from benchmarks import project
from benchmarks.git_import import use_real_bundles
from benchmarks.kueue import ARCHIVE, REPO
from benchmarks.measuring import print_table, timed
from benchmarks.scratch import configure, sync
from sigtrack import clock
from sigtrack.config import ConfigFile
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.publishing.writing import write_site
from sigtrack.store.items import by_sig
from sigtrack.store.items.selection import Selection
from sigtrack.sync import archives

NOW = datetime(2025, 11, 12, 17, tzinfo=UTC)


def run(_: Namespace) -> None:
    if not (ARCHIVE.is_file() and use_real_bundles()):
        print(
            "\nPublishing skipped: SIGTRACK_TEST_DATA names no folder with Kueue and the bundles."
        )
        return
    sync("git")
    rows = [{"Site": "SIG Node's KEPs"} | _in_a_new_process()]
    configure(sigs=(ALL_SIGS,))
    rows.insert(0, {"Site": "Every SIG's KEPs"} | _in_a_new_process())
    configure(sigs=("node",), file=ConfigFile(repos={REPO: {"sigs": ["scheduling"]}}))
    archives.load(ARCHIVE, clock.now())
    rows.append({"Site": "with Kueue"} | _in_a_new_process())
    project.repeat_items(0, 9, project.UNUSED)
    rows.append({"Site": "with ten times its items"} | _in_a_new_process())
    print_table("Publishing", rows)


def _in_a_new_process() -> dict[str, str]:
    """A process of its own has its own peak of memory."""
    connection.close()
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(_publish).result()


def _publish() -> dict[str, str]:
    (folder := settings.SIGTRACK.data_dir / "site").mkdir()
    with timed() as timing:
        write_site(folder, "https://example.org/site/", NOW)
    sizes = [x.stat().st_size for x in folder.rglob("*") if x.is_file()]
    shutil.rmtree(folder)
    return {
        "Open items": f"{len(by_sig.open_items(Selection(ALL_SIGS), NOW)):,}",
        "Files": f"{len(sizes):,}",
        "MB": f"{sum(sizes) / 1e6:.0f}",
        "Seconds": f"{timing.wall:.0f}",
        "Peak MB": f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f}",
    }
