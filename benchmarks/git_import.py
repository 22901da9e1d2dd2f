"""Time the import of Kubernetes' real git history, and a poll when nothing is new."""

from argparse import Namespace

from benchmarks.measuring import print_table, timed
from benchmarks.scratch import configure, sync
from sigtrack.store.models import FileRevision, Source
from tests.shared_data import DATA

BUNDLES = {
    "enhancements_git": DATA / "git" / "enhancements.bundle",
    "release_git": DATA / "git" / "sig-release.bundle",
    "community_git": DATA / "git" / "community.bundle",
    "website_git": DATA / "git" / "website.bundle",
}


def use_real_bundles() -> bool:
    if not all(path.is_file() for path in BUNDLES.values()):
        print("\nSkipped: SIGTRACK_TEST_DATA names no folder with git/*.bundle.")
        return False
    configure(**{name: str(path) for name, path in BUNDLES.items()})
    return True


def run(_: Namespace) -> None:
    if not use_real_bundles():
        return
    rows = []
    for name in ("Whole history", "No new commit"):
        with timed() as timing:
            sync(Source.Kind.GIT)
        rows.append({"Poll": name, "Wall": f"{timing.wall:.2f}", "CPU": f"{timing.cpu:.2f}"})
    print_table(f"Git sources in seconds: {FileRevision.objects.count():,} file versions", rows)
