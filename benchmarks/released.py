"""Time the first import and each uncached page beside the last release's, on real data."""

import subprocess
import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from random import Random
from statistics import geometric_mean, mean, median

import requests
from django.conf import settings

from benchmarks import kueue
from benchmarks.git_import import BUNDLES
from benchmarks.measuring import Timing, print_table, timed
from benchmarks.pages import addresses, random_moments
from tests.commands.installation import MANAGE, Installation
from tests.released.test_upgrade import RELEASES

_NAMES = {"sig": "scheduling", "kep": "1287", "person": "mimowo", "words": "preemption"}
# Kueue's threads and the bundles both cover these two years.
_START, _END = datetime(2023, 12, 18, tzinfo=UTC), datetime(2025, 12, 18, tzinfo=UTC)
_SESSION = requests.Session()


def run(options: Namespace) -> None:
    if not all(path.is_file() for path in (kueue.ARCHIVE, *BUNDLES.values())):
        print("\nSkipped: SIGTRACK_TEST_DATA names no folder with Kueue and git/*.bundle.")
        return
    folder, commit = settings.SIGTRACK.data_dir, [*RELEASES.values()][-1].commit
    released = folder / "code"
    subprocess.run(["git", "clone", "-q", "--no-checkout", MANAGE.parent, released], check=True)
    subprocess.run(["git", "-C", released, "checkout", "-q", commit], check=True)
    codes = (released, MANAGE.parent)
    # As an installation does, so that neither command's time includes it.
    subprocess.run(
        [sys.executable, "-m", "compileall", "-q", *(x / "sigtrack" for x in codes)], check=True
    )

    imports: list[list[Timing]] = [[], []]
    for turn in range(min(options.samples, 2)):
        old, new = (_installation(folder / f"{turn}-{n}", code) for n, code in enumerate(codes))
        for installation, timings in zip((old, new), imports, strict=True):
            with timed() as timing:
                _run(installation, "sync", "--only", "git")
            timings.append(timing)
    rows = [
        {"Time": name} | _compared(*(mean(getattr(x, key) for x in each) for each in imports), 1)
        for name, key in (("Wall", "wall"), ("CPU", "cpu"))
    ]
    print_table(f"The first import of the git sources in seconds, beside {commit}", rows)

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda each: _run(each, "load", kueue.ARCHIVE), (old, new)))
    moments = random_moments(Random(options.seed), options.samples + 1, _START, _END)
    with old.serving("up", "--no-sync") as before, new.serving("up", "--no-sync") as after:
        _compare_pages(before, after, addresses(_NAMES, moments))


def _installation(folder: Path, code: Path) -> Installation:
    variables = {f"SIGTRACK_{name.upper()}": path for name, path in BUNDLES.items()}
    installation = Installation(folder, SIGTRACK_CONFIG=folder / "sigtrack.toml", **variables)
    (folder / "sigtrack.toml").write_text(f'[repos."{kueue.REPO}"]\nsigs = ["scheduling"]\n')
    installation.program = [sys.executable, code / MANAGE.name]
    return installation


def _run(installation: Installation, *arguments: object) -> None:
    """Run a command in a process of its own. One that failed would look fast."""
    process = installation.process(arguments)
    result = subprocess.run(**process, capture_output=True, text=True, check=False)
    if result.returncode:
        raise SystemExit(result.stderr)


def _compare_pages(before: str, after: str, pages: dict[str, list[str]]) -> None:
    """Ask for each address once, so that none comes from the cache of pages."""
    rows, ratios = [], []
    for name, (first, *paths) in pages.items():
        # The first view is not timed, since it loads imports and templates.
        if requests.get(before + first, timeout=120).status_code == HTTPStatus.NOT_FOUND:
            print(f"\n{name} is left out, since the release does not have it.")
            continue
        _seconds(after + first)
        # Turn about, so that a machine's changing speed touches both alike.
        pairs = [(_seconds(before + path), _seconds(after + path)) for path in paths]
        old, new = (median(times) * 1000 for times in zip(*pairs, strict=True))
        ratios.append(new / old)
        rows.append({"Page": name} | _compared(old, new, 0))
    rows.append({"Page": "Geometric mean", "Released": "", "Now": ""})
    rows[-1]["Ratio"] = f"{geometric_mean(ratios):.2f}"
    print_table("Uncached pages on Kueue, median ms", rows)


def _compared(old: float, new: float, digits: int) -> dict[str, str]:
    return {
        "Released": f"{old:.{digits}f}",
        "Now": f"{new:.{digits}f}",
        "Ratio": f"{new / old:.2f}",
    }


def _seconds(url: str) -> float:
    """Time a page on a connection that stays open, as a browser's does."""
    request = _SESSION.prepare_request(requests.Request("GET", url))
    with timed() as timing:
        _SESSION.send(request, timeout=120, proxies={}).raise_for_status()
    return timing.wall
