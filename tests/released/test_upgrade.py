"""What a released sigtrack stored opens whole in this one. The release's own code stores it."""

import shutil
import subprocess
import sys
from contextlib import ExitStack
from urllib.request import urlopen

import pytest

from tests.commands.installation import MANAGE, Installation
from tests.released.test_archive import VERSION_1, lost_records
from tests.servers import PostgreSQL

pytestmark = pytest.mark.slow

RELEASES = ["3259109"]  # one commit for each released version of the database


@pytest.fixture(scope="module", params=RELEASES)
def released(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    git = ["git", "-C", MANAGE.parent, "archive", "-o", folder / "code.tar", request.param]
    if subprocess.run(git, capture_output=True, check=False).returncode:
        pytest.skip("This checkout lacks the released commit.")
    shutil.unpack_archive(folder / "code.tar", folder)
    return [sys.executable, folder / MANAGE.name]


@pytest.fixture(params=["sqlite", "postgresql"])
def install(request, tmp_path):
    with ExitStack() as servers:

        def make(name):
            url = servers.enter_context(PostgreSQL()).url if request.param == "postgresql" else ""
            return Installation(tmp_path / name, DATABASE_URL=url, SIGTRACK_REPOS="example/orbit")

        yield make


def run(installation, *commands):
    for command in commands:
        result = installation.run(*command)
        assert result.returncode == 0, result.stderr


def test_a_database_and_its_backup_open_with_nothing_lost(released, install, tmp_path):
    upgraded, restored, backup = install("old"), install("new"), tmp_path / "old.jsonl.gz"
    current, upgraded.program = upgraded.program, released
    run(upgraded, ["migrate"], ["load", VERSION_1], ["dump", backup])
    assert "0002" not in upgraded.run("showmigrations", "store").stdout  # so it is the release
    assert lost_records(VERSION_1, backup) == []

    upgraded.program = current
    run(restored, ["migrate"], ["load", backup])
    for site in (upgraded, restored):
        with site.serving("up", "--no-sync") as url:
            address = f"{url}/sig/node/reports/2021-06-08T17:00:00Z/?format=md"
            with urlopen(address) as stored_report:
                assert stored_report.read() == b"# Invented\n"
        run(site, ["dump", again := site.folder / "again.jsonl"])
        assert lost_records(VERSION_1, again) == []
        [row] = site.export("triage", "--sig", "all", "--as-of", "2021-06-01T09:30")[
            "pull_requests"
        ]
        assert row["number"] == 71
