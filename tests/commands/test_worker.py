"""`sigtrack worker`, over a real Redis into a real PostgreSQL."""

import psycopg
import pytest

from tests.commands.installation import Installation
from tests.fakehub import FakeHub
from tests.invented import CODE, at, event, issue, milestoned, pull, write_archive
from tests.servers import PostgreSQL, Redis, wait_until
from tests.shared_data import DATA, needs_real_data
from tests.sync.polling import TOKEN, pulls


def invented(folder):
    merged = pull(
        31, "2021-06-01", milestoned("2021-06-02", "v1.22"), event("2021-06-30", "merged")
    )
    records = [*pulls(30), merged, issue(32, "2021-06-01", title="A\0B")]
    return [write_archive(folder / "items.jsonl", records, "2021-07-02")], [CODE], "2021-07-01"


def real(_):
    paths = [DATA / "github" / f"{n}.jsonl.gz" for n in ("kubernetes-items", "mathlib4-timelines")]
    return paths, [CODE, "leanprover-community/mathlib4"], "2024-11-01"


def has_caught_up(postgres):
    query = "SELECT DISTINCT state FROM store_source WHERE kind = 'github'"
    with psycopg.connect(postgres.url) as connection:
        try:
            return connection.execute(query).fetchall() == [("current",)]
        except psycopg.errors.UndefinedTable:  # the worker has yet to migrate
            return False


@pytest.mark.slow
@pytest.mark.parametrize("data", [invented, pytest.param(real, marks=needs_real_data)])
def test_polling_by_a_worker_gives_the_same_exports_as_loading(sigtrack, tmp_path, data):
    archives, repos, as_of = data(tmp_path)
    loaded = Installation(tmp_path / "loaded")
    with (
        PostgreSQL() as postgres,
        Redis() as redis,
        FakeHub.from_archives(archives, at("2026-07-01")) as hub,
    ):
        sigtrack.variables |= {
            "DATABASE_URL": postgres.url,
            "REDIS_URL": redis.url,
            "GITHUB_API_URL": hub.url,
            "GITHUB_TOKEN": TOKEN,
            "SIGTRACK_SIGS": "all",
            "SIGTRACK_REPOS": ",".join(repos),
        }
        with sigtrack.running("worker", "--beat") as worker:
            assert loaded.run("load", *archives).returncode == 0
            wait_until(lambda: worker.poll() is not None or has_caught_up(postgres))
            assert worker.poll() is None, sigtrack.log.read_text()
        assert "Traceback" not in sigtrack.log.read_text()
        assert hub.max_in_flight == 1
        for report, rows in (("triage", "pull_requests"), ("weekly", "updated")):
            arguments = (report, "--sig", "all", "--as-of", as_of)
            polled = sigtrack.export(*arguments)
            assert polled[rows]
            assert polled == loaded.export(*arguments)


def test_a_worker_without_redis_says_what_to_do(site):
    result = site.run("worker")
    assert result.returncode == 1
    assert "A worker needs REDIS_URL" in result.stderr
