"""sigtrack away from its checkout. Installing needs a package index."""

import json
import shutil
import subprocess
from contextlib import ExitStack

import pytest
import requests

from tests.commands.installation import Installation
from tests.deployment.compose import FILE, SERVICES, Compose
from tests.deployment.conftest import ROOT, pip
from tests.fakehub import FakeHub
from tests.project import Project
from tests.servers import PostgreSQL, Redis, unavailable, wait_until
from tests.sync.polling import TODAY, TOKEN, pulls

pytestmark = pytest.mark.slow


@pytest.fixture
def sources(tmp_path):
    remotes = {}
    Project(tmp_path / "remotes", remotes.update)
    with FakeHub(pulls(3), TODAY) as hub:
        variables = {f"SIGTRACK_{name.upper()}": url for name, url in remotes.items()}
        yield variables | {"GITHUB_API_URL": hub.url, "GITHUB_TOKEN": TOKEN}


def assert_serves_what_was_polled(url):
    def get(path):
        response = requests.get(url + path, timeout=30)
        assert response.ok, path
        return response

    wait_until(lambda: get("/metrics").text.count('state="current"} 1.0') == 6)
    assert len(get("/api/v1/sigs/node/triage").json()["pull_requests"]) == 3
    assert "SIG Node" in get("/sig/node/").text
    assert get("/static/css/base.css").text


def test_the_compose_file_is_valid():
    program = shutil.which("docker-compose") or unavailable("docker-compose is not installed")
    command = [program, "--file", FILE, "config", "--services"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert sorted(result.stdout.split()) == sorted(SERVICES), result.stderr


def test_the_compose_services_run_from_a_wheel(installed, sources, tmp_path):
    with PostgreSQL() as postgres, Redis() as redis, ExitStack() as stack:
        compose = Compose(tmp_path / "data", installed, postgres, redis, **sources)
        migrated = compose.container("migrate").run(*compose.command("migrate"))
        assert migrated.returncode == 0, migrated.stderr
        for name in ("web", "worker", "beat"):
            assert not compose.is_healthy(name)
            compose.up(name, stack)
        assert_serves_what_was_polled(f"http://127.0.0.1:{compose.port}")
        doctor = compose.container("web").run("sigtrack", "doctor")
        assert doctor.returncode == 0, doctor.stdout
        assert "Workers: 1 running" in doctor.stdout
    log = compose.container("worker").log.read_text()
    steps = [json.loads(line) for line in log.splitlines() if '"source"' in line]
    assert ("INFO", "enhancements", "current") in {
        (step["level"], step["source"], step["state"]) for step in steps
    }
    assert TOKEN not in log


def test_it_runs_installed_from_a_git_url(installed, sources, tmp_path):
    pip(installed, "install", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    alone = Installation(tmp_path / "alone", **sources)
    alone.program = [installed / "bin" / "sigtrack"]
    with alone.serving() as url:
        assert_serves_what_was_polled(url)

    with Redis() as redis:
        web, worker = (
            Installation(tmp_path / "pair", REDIS_URL=redis.url, **sources) for _ in "12"
        )
        web.program = worker.program = alone.program
        worker.log = tmp_path / "worker.log"
        with worker.running("worker", "--beat"), web.serving() as url:
            assert_serves_what_was_polled(url)
