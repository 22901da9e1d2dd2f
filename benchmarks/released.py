"""Every uncached page beside the same page of the last release, from two real servers."""

import subprocess
import sys
from argparse import Namespace
from http import HTTPStatus
from random import Random
from statistics import geometric_mean, median

import requests
from django.conf import settings

from benchmarks import project
from benchmarks.invented import world
from benchmarks.measuring import print_table, timed
from benchmarks.pages import addresses, random_moments
from sigtrack.sync import archives
from tests.commands.installation import MANAGE, Installation
from tests.released.test_upgrade import RELEASES


def run(options: Namespace) -> None:
    keps = project.fill(options.seed, options.items)
    config, folder = settings.SIGTRACK, settings.SIGTRACK.data_dir
    archives.dump(backup := folder / "backup.jsonl", world.NOW)
    subprocess.run(["git", "clone", "-q", MANAGE.parent, folder / "code"], check=True)
    subprocess.run(
        ["git", "-C", folder / "code", "checkout", "-q", [*RELEASES.values()][-1].commit],
        check=True,
    )
    variables = {
        "SIGTRACK_REPOS": world.CODE_REPO,
        "SIGTRACK_ENHANCEMENTS_REPO": world.ENHANCEMENTS_REPO,
        "SIGTRACK_ENHANCEMENTS_GIT": config.enhancements_git,
        "SIGTRACK_RELEASE_GIT": config.release_git,
        "SIGTRACK_COMMUNITY_GIT": config.community_git,
    }
    old, new = (Installation(folder / name, **variables) for name in ("old", "new"))
    old.program = [sys.executable, folder / "code" / MANAGE.name]
    for installation in (old, new):
        installation.run("load", backup).check_returncode()
        installation.run("sync", "--only", "git").check_returncode()
    moments = random_moments(Random(options.seed), options.samples)
    with old.serving("up", "--no-sync") as before, new.serving("up", "--no-sync") as after:
        compare(before, after, _in_both(before, addresses(keps, moments)))


def compare(before: str, after: str, pages: dict[str, list[str]]) -> None:
    rows, ratios = [], []
    for name, paths in pages.items():
        # Turn about, so that a machine's changing speed touches both alike.
        pairs = [(_seconds(before + path), _seconds(after + path)) for path in paths]
        old, new = (median(times) * 1000 for times in zip(*pairs, strict=True))
        ratios.append(ratio := new / old)
        rows.append(
            {"Page": name, "Released": f"{old:.0f}", "Now": f"{new:.0f}", "Ratio": f"{ratio:.2f}"}
        )
    print_table(f"Median ms. The ratios' geometric mean is {geometric_mean(ratios):.2f}.", rows)


def _in_both(before: str, pages: dict[str, list[str]]) -> dict[str, list[str]]:
    def is_old(path: str) -> bool:
        return requests.get(before + path, timeout=120).status_code != HTTPStatus.NOT_FOUND

    # Asked without its date, so that no timed address is cached.
    return {name: paths for name, paths in pages.items() if is_old(paths[0].partition("?")[0])}


def _seconds(url: str) -> float:
    with timed() as timing:
        requests.get(url, timeout=120).raise_for_status()
    return timing.wall
