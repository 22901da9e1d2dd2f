"""Awkward dashboards and their issues, polled by a real worker, and who owns each failure."""

from datetime import timedelta

import psycopg
import pytest

from sigtrack import clock
from sigtrack.domain.times import format_instant
from tests.fakehub import FakeHub
from tests.faketestgrid import FAIL, PASS, RUNNING, FakeTestGrid, tab, table
from tests.invented import comment, issue, write_archive
from tests.servers import PostgreSQL, Redis, wait_until
from tests.sync.polling import TOKEN

NODE, STORAGE, BLOCKING = "sig-node-orbit", "sig-storage-orbit", "sig-release-master-blocking"
RESTARTS = "[sig-node] Probes should restart a container"
POOLS = "[sig-node] Warm pools should hand over a sandbox"
SWAPS = "[sig-node] Swap should be limited"
GRANITE = "[sig-storage] Mounts [Driver: granite] should keep data"
UNTAGGED = "k8s.io/orbit/test/integration/volumes.TestAttach"

# For each SIG and row: its tab, its tests, its attention, its owners, and whether it blocks.
EXPECTED = {
    "node": {
        ("default", (RESTARTS,), "owned", ("nia_node",), True),
        ("build", (), "no_issue", (), False),
        ("never-green", (POOLS,), "no_owner", (), False),
        ("serial (arm64)", (SWAPS,), "owned", ("ari_arm",), False),
    },
    "storage": {
        ("default", (GRANITE,), "no_issue", (), True),
        ("default", (UNTAGGED,), "owned", ("sol_storage",), True),
    },
}


def ago(hours):
    return format_instant(clock.now() - timedelta(hours=hours))


def fill(grid):
    def put(dashboard, name, job, status, cells, *tests):
        names = [f"Suite.[It] {x}" if "[" in x else x for x in tests]
        failing = [(x, ago(9)) for x in ("Overall", *names)] if status == "FAILING" else ()
        grid.summaries.setdefault(dashboard, {})[name] = tab(status, ago(1), failing)
        grid.tables[dashboard, name] = table(job, ago(1), *cells, rows=dict.fromkeys(names, cells))

    red, green = [FAIL] * 10, [PASS] * 10
    grid.groups = {NODE: "sig-node", STORAGE: "sig-storage", BLOCKING: "sig-release"}
    put(BLOCKING, "default", "ci-default", "FAILING", red, RESTARTS, GRANITE, UNTAGGED)
    put(BLOCKING, "build", "ci-build", "PASSING", green)
    put(NODE, "build", "ci-runtime-build", "FAILING", red)
    put(NODE, "unit", "pull-orbit-unit", "FAILING", red, SWAPS)
    put(NODE, "never-green", "ci-never-green", "FLAKY", [RUNNING, *red], POOLS)
    put(NODE, "serial (arm64)", "ci-serial-arm64", "FAILING", [RUNNING, *red], SWAPS)
    put(STORAGE, "csi", "ci-csi", "PASSING", green)


def issues():
    def filed(number, sig, tests, link, owner=None):
        body = f"### Which tests are failing?\n\n{tests}\n\n### Testgrid link\n\n{link}"
        working = {"assignees": [owner]} if owner else {}
        said = comment(ago(5), owner or "ana_author")
        labels = (f"sig/{sig}", "kind/failing-test")
        return issue(number, ago(8), said, title="It is red", body=body, labels=labels, **working)

    grid = "https://testgrid.k8s.io"
    yield filed(1, "node", RESTARTS, f"{grid}/{BLOCKING}#default", "nia_node")
    yield filed(2, "storage", "TestAttach", f"{grid}/{BLOCKING}#default", "sol_storage")
    yield filed(3, "storage", GRANITE.replace("granite", "basalt"), "", "bas_basalt")
    yield filed(4, "node", "N/A", f"{grid}/{BLOCKING}#build", "bo_build")
    yield filed(5, "node", "[sig-node] Warm pools", "")
    yield filed(6, "node", "All of them", f"[it]({grid}/{NODE}#serial%20(arm64))", "ari_arm")


def has_read_all(postgres):
    query = "SELECT name, state FROM store_source WHERE kind IN ('github', 'testgrid')"
    with psycopg.connect(postgres.url) as connection:
        try:
            states = dict(connection.execute(query).fetchall())
        except psycopg.errors.UndefinedTable:  # the worker has yet to migrate
            return False
    wanted = (NODE, STORAGE, BLOCKING, "kubernetes/kubernetes")
    return all(states.get(name) == "current" for name in wanted)


@pytest.mark.slow
def test_every_row_has_the_owner_that_was_worked_out_beforehand(sigtrack, tmp_path):
    archive = write_archive(tmp_path / "issues.jsonl", list(issues()))
    with (
        PostgreSQL() as postgres,
        Redis() as redis,
        FakeHub.from_archives([archive], clock.now()) as hub,
        FakeTestGrid() as grid,
    ):
        fill(grid)
        sigtrack.variables |= {
            "DATABASE_URL": postgres.url,
            "REDIS_URL": redis.url,
            "GITHUB_API_URL": hub.url,
            "GITHUB_TOKEN": TOKEN,
            "SIGTRACK_SIGS": "node,storage",
            "SIGTRACK_TESTGRID_URL": grid.url,
            "SIGTRACK_TESTGRID_API_URL": grid.url,
        }
        with sigtrack.running("worker", "--beat") as worker:
            wait_until(lambda: worker.poll() is not None or has_read_all(postgres))
            assert worker.poll() is None, sigtrack.log.read_text()
        for sig, expected in EXPECTED.items():
            assert expected == {
                (
                    row["title"],
                    tuple(row["tests"]),
                    row["attention"],
                    tuple(login for each in row["issues"] for login in each["owners"]),
                    row["blocks_release"],
                )
                for row in sigtrack.export("ci", "--sig", sig)["failures"]
            }
