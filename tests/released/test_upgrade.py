"""What a released sigtrack stored opens whole in this one. The release's own code stores it."""

import re
import shutil
import subprocess
import sys
from base64 import b64decode
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

import pytest

from tests.commands.installation import MANAGE, Installation
from tests.fakehub.archive import read_archive
from tests.feature import kep_files
from tests.invented import write_archive
from tests.released import world
from tests.released.test_archive import VERSION_1, lost_records
from tests.released.world import RETRACTED, STANDING
from tests.servers import PostgreSQL

pytestmark = pytest.mark.slow


class Release(NamedTuple):
    commit: str
    entries: Callable
    others: list
    reports_module: str  # where its `store_due_reports` is
    dumps_proposals: bool


RELEASES = {
    "0.1.0": Release("3259109", world.entries_of_0_1, [], "exports.keeping", False),
    "0.2.0": Release(
        "fb74b4e", world.entries_of_0_2, world.OTHERS_OF_0_2, "jobs.meeting_reports", True
    ),
}


@pytest.fixture(scope="module", params=RELEASES.values(), ids=RELEASES.keys())
def release(request):
    return request.param


@pytest.fixture(scope="module")
def code(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    git = ["git", "-C", MANAGE.parent, "archive", "-o", folder / "code.tar", release.commit]
    if subprocess.run(git, capture_output=True, check=False).returncode:
        pytest.skip("This checkout lacks the released commit.")
    shutil.unpack_archive(folder / "code.tar", folder)
    return folder


@pytest.fixture(params=["sqlite", "postgresql"])
def install(request, tmp_path):
    with ExitStack() as servers:

        def make(name, variables):
            url = servers.enter_context(PostgreSQL()).url if request.param == "postgresql" else ""
            return Installation(tmp_path / name, DATABASE_URL=url, **variables)

        yield make


def run(installation, *commands):
    for command in commands:
        result = installation.run(*command)
        assert result.returncode == 0, result.stderr
    return result.stdout


def records_of(release):
    _, *samples = read_archive(VERSION_1)
    return [
        *(record for record in samples if record["record"] != "entry"),
        *world.ITEMS,
        *(record for record, *_ in release.others),
        *(
            world.as_record(x, made)
            for made in (RETRACTED, STANDING)
            for x in release.entries(made)
        ),
    ]


def store_a_report(release):
    script = (
        "from datetime import UTC, datetime\n"
        f"import sigtrack.{release.reports_module} as job\n"
        "job.store_due_reports(datetime(2021, 6, 15, 16, 30, tzinfo=UTC))\n"
        "print(job.__file__)"
    )
    return ["shell", "--command", script]


def not_shown(release, url):
    """Name what is missing from its page or report, or shows although it was retracted."""

    def matches(address, pattern, made=STANDING):
        query = f"{'&' if '?' in address else '?'}release=1.22&as_of={made.read_at}"
        with urlopen(url + address + query) as page:  # it follows redirects
            return bool(re.search(pattern, page.read().decode(), re.DOTALL))

    for made in (RETRACTED, STANDING):
        for entry in release.entries(made):
            if not matches(entry.address, entry.pattern, made):
                yield f"{made.word} {entry.name}"
            if made is RETRACTED and matches(entry.address, entry.pattern):
                yield f"the retraction of {entry.name}"
    yield from (record["record"] for record, *where in release.others if not matches(*where))
    if not matches("/items/example/orbit/71/", "Add warm pools"):
        yield "item"
    if not matches(f"{world.API}/reviewers", "olga_owner"):
        yield "file"
    if release.dumps_proposals and not matches(f"{world.API}/keps", "should be beta"):
        yield "proposal"


def test_a_database_and_its_backup_open_whole(release, code, install, tmp_path):
    project, variables = world.git_sources(tmp_path / "git")
    upgraded, restored = install("old", variables), install("new", variables)
    given, backup = tmp_path / "given.jsonl", tmp_path / "old.jsonl.gz"
    current, upgraded.program = upgraded.program, [sys.executable, code / MANAGE.name]
    write_archive(given, records_of(release))
    run(upgraded, ["migrate"], ["load", given], ["sync", "--only", "git"])
    assert str(code) in run(upgraded, store_a_report(release))  # so it is the release that ran
    run(upgraded, ["dump", backup])
    assert lost_records(given, backup) == []
    reports = [record for record in read_archive(backup) if record.get("record") == "report"]
    assert max(len(report["files"]) for report in reports) == 5
    # A force push, after which git no longer has the version that was read.
    project.enhancements.propose(7, "2021-06-20", kep_files(stage="stable"))

    upgraded.program = current
    run(restored, ["migrate"], ["load", backup])
    for site in (upgraded, restored):
        run(site, ["migrate"], ["sync", "--only", "git"])
        with site.serving("up", "--no-sync") as url:
            assert list(not_shown(release, url)) == []
            for report in reports:
                address = f"{url}/sig/node/reports/{report['meeting_at']}/"
                with urlopen(address) as page:
                    assert page.status == 200
                for name, data in report["files"].items():
                    with urlopen(f"{address}?format={name}") as download:
                        assert download.read() == b64decode(data)
        run(site, ["dump", nightly := Path(shutil.copy(backup, site.folder))])
        assert lost_records(backup, nightly) == []
