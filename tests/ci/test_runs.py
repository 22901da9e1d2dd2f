"""A job is known by its own name, and its runs outrank TestGrid's word."""

from datetime import timedelta

import pytest

from sigtrack import clock
from sigtrack.domain.ci.jobs import Health, JobState, Tab
from sigtrack.store import ci, models
from sigtrack.sync import archives
from tests.ci.conftest import BLOCKING, OURS, poll
from tests.faketestgrid import EMPTY, FAIL, PASS, RUNNING, tab, table
from tests.invented import at, write_archive
from tests.sampling import cases

HOUR = timedelta(hours=1)
START = at("2021-06-20")
POOLS, SWAP, PROBES = (f"suite.[It] [sig-node] {x} should work" for x in ("Pool", "Swap", "Probe"))
GREEN = [PASS] * 10


def hour(n):
    return (START + n * HOUR).strftime("%Y-%m-%dT%H:%M")


def show(grid, n, status, cells, job="ci-a", failing=(), ran=None, **more):
    """Poll at hour `n`, when the newest run began. Return how many tables that took."""
    ran = hour(n if ran is None else ran)
    grid.summaries = {OURS: {"a": tab(status, ran, failing)}}
    grid.tables["a"] = table(job, ran, *cells, **more)
    return tables_in_poll(grid, n)


def tables_in_poll(grid, n):
    grid.paths.clear()
    poll(hour(n))
    return sum("/table" in path for path in grid.paths)


def state(n):
    return next(iter(ci.states_at([OURS], at(hour(n)))), None)


def history():
    states = ci.histories([OURS], START - 99 * HOUR, START + 999 * HOUR).get(Tab(OURS, "a"), [])
    return [((x.seen_at - START) / HOUR, x.status and x.health) for x in states]


def restore(tmp_path):
    archives.dump(tmp_path / "backup.jsonl", clock.now())
    models.JobState.objects.all().delete()
    assert not archives.load(tmp_path / "backup.jsonl", clock.now()).findings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("job", "folder", "is_kept"),
    [
        ("pull-orbit-unit", "logs", False),
        ("orbit-unit", "pr-logs/directory", False),
        ("post-orbit-push-images", "logs", False),
        ("post-orbit-push-builder", "logs", False),
        ("orbit-push-images-nightly", "logs", False),
        ("ci-orbit-image-pull-test", "logs", True),
        ("ci-orbit-presubmit-mirror", "logs", True),
        ("post-orbit-pushgateway-e2e", "logs", True),
    ],
)
def test_the_job_decides_what_is_left_out_on_every_date(grid, tmp_path, job, folder, is_kept):
    ci.save_state(JobState(OURS, "a", at(hour(-9)), "failing"))
    ci.save_state(JobState(OURS, "a", at(hour(-5)), "flaky", job=job))
    show(grid, 0, "PASSING", GREEN, job, folder=folder)
    assert show(grid, 1, "FLAKY", [FAIL, *GREEN], job, folder=folder) == is_kept
    restore(tmp_path)
    assert [x.job for x in map(state, (-9, -5, 0, 1)) if x] == [job] * 4 * is_kept
    assert len(history()) == 4 * is_kept


def test_a_tabs_name_decides_nothing(grid):
    grid.summaries = {OURS: {"pull-a": tab(), "build": tab()}, BLOCKING: {"build": tab()}}
    grid.tables = {
        "pull-a": table("ci-pulls", "2021-06-29", PASS),
        (OURS, "build"): table("pull-build", "2021-06-29", PASS),
        (BLOCKING, "build"): table("ci-build", "2021-06-29", PASS),
    }
    poll()
    found = ci.states_at([OURS, BLOCKING], at("2021-06-30"))
    assert [x.job for x in found] == ["ci-pulls", "ci-build"]


@pytest.mark.slow
def test_a_tab_that_is_pointed_at_another_job_keeps_its_past(grid):
    show(grid, 0, "PASSING", GREEN)
    show(grid, 24, "PASSING", GREEN, "pull-b")
    assert not show(grid, 25, "FAILING", [FAIL], "pull-b", [("pull-b.Overall", hour(25))])
    show(grid, 26, "FAILING", [FAIL], "ci-c", [("ci-c.Overall", hour(26))])
    assert [x and x.job for x in map(state, (0, 24, 25, 26))] == ["ci-a", None, None, "ci-c"]
    assert history() == [(0, Health.PASSING), (24, None), (25, None), (26, Health.FAILING)]


def test_sigs_get_groups_of_other_names(grid, configure):
    configure(testgrid_url=grid.url, testgrid_api_url=grid.url, sigs=("all",))
    groups = ["cluster-api-core", "kops", "provider-aws", "sig-cloud-provider-kro", "providers"]
    grid.groups = {f"{x}-main": x for x in groups} | {"kops-presubmits": "kops"}
    poll()
    assert ci.dashboards_of("cluster-lifecycle") == ["cluster-api-core-main", "kops-main"]
    assert ci.dashboards_of("cloud-provider") == [f"{x}-main" for x in groups[2:4]]
    assert len(ci.dashboards_of("all")) == 4


@pytest.mark.parametrize("word", cases(["FLAKY", "PASSING", ""], everyday=["PASSING"]))
def test_ten_failed_runs_are_failing_from_the_tenth_on(grid, tmp_path, word):
    def red(n, kept=99):
        cells = ([FAIL] * n + [PASS] * 3)[:kept]
        show(grid, n, word, cells, rows={POOLS: cells, SWAP: [FAIL, PASS]})

    red(9)
    red(10)
    red(50, kept=30)
    show(grid, 51, "FLAKY", [PASS] + [FAIL] * 29)
    restore(tmp_path)
    assert [x[0] for x in history()] == [9, 10, 51]
    assert [state(n).health is Health.FAILING for n in (9, 10, 12, 50, 51)] == [0, 1, 1, 1, 0]
    assert [(x.name, x.since, x.failures) for x in state(50).failing] == [
        ("Overall", at(hour(1)), 30),
        (POOLS, at(hour(1)), 30),
    ]
    assert [x.failures for x in state(12).failing] == [None, None]


def test_a_failure_began_before_the_runs_that_are_kept(grid):
    show(grid, 0, "FLAKY", [RUNNING] + [FAIL] * 40 + [PASS])
    assert (state(0).health, state(0).failing_since) == (Health.FAILING, at(hour(-40)))


def test_a_record_is_judged_by_the_runs_up_to_each_date(project, tmp_path):
    results = ["failed"] * 12 + ["passed"] * 3
    record = {
        "record": "job",
        "dashboard": OURS,
        "tab": "a",
        "seen_at": f"{hour(0)}:00Z",
        "status": "passing",
        "runs": [{"at": f"{hour(15 - n)}:00Z", "result": x} for n, x in enumerate(results)],
        "flaky": [{"name": POOLS, "since": f"{hour(4)}:00Z"}],
    }
    archives.load(write_archive(tmp_path / "old.jsonl", [record]), clock.now())
    assert history() == [(0, Health.PASSING), (4, Health.FLAKY), (13, Health.FAILING)]
    assert [state(n).health for n in (3, 12, 13)] == [x for _, x in history()]
    assert (state(20).failing[-1].name, state(20).failing_since) == (POOLS, at(hour(4)))


def test_a_flake_shows_behind_ten_green_runs_until_it_is_old(grid, tmp_path):
    cells = [FAIL, PASS, PASS, FAIL, PASS, FAIL]

    def green(n):
        rows = {SWAP: [PASS] * (10 + n) + [FAIL], POOLS: [PASS] * (10 + n) + cells}
        return show(grid, n, "PASSING", rows[POOLS], rows=rows)

    assert [green(n) for n in (0, 1, 5, 6)] == [1, 0, 0, 1]
    assert [(x.name, x.failures) for x in state(6).flaky] == [(POOLS, 3), (SWAP, 1)]
    assert [green(n) for n in (20, 30)] == [1, 0]
    restore(tmp_path)
    assert history() == [(0, Health.FLAKY), (20, Health.PASSING)]
    assert [x.name for x in state(1).flaky] == [POOLS, SWAP]


def test_a_breakage_that_was_mended_is_no_flake(grid):
    show(grid, 0, "PASSING", GREEN + [FAIL] * 5 + GREEN)
    show(grid, 24, "PASSING", [PASS] * 29 + [FAIL] * 5)
    assert history() == [(0, Health.PASSING)]


@pytest.mark.slow
@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_run_that_was_going_is_read_again(grid, is_hidden):
    older = [PASS if is_hidden else FAIL, PASS]
    show(grid, 0, "FLAKY", [RUNNING, *older], rows={SWAP: [EMPTY, FAIL, PASS]})
    assert show(grid, 1, "FLAKY", [FAIL, *older], ran=0, rows={SWAP: [FAIL, FAIL, PASS]})
    assert (state(1).runs[0].result, state(1).flaky[0].failures) == ("failed", 2)
    assert not tables_in_poll(grid, 2)


def test_only_the_latest_runs_table_shows_that_no_test_failed(grid):
    def red(n, *cells):
        show(grid, n, "FAILING", [FAIL] * 3, failing=[("Overall", hour(-2))], rows={PROBES: cells})
        return state(n).fails_before_tests

    assert [red(0, FAIL, PASS, PASS), red(1, EMPTY, FAIL, PASS)] == [False, True]
    assert not state(0).fails_before_tests
    grid.summaries[OURS]["a"]["last_run_timestamp"] += 3_600_000
    grid.tables.clear()
    poll(hour(2))
    assert not state(2).fails_before_tests
    assert history() == [(0, Health.FAILING)]


@pytest.mark.slow
def test_runs_that_cannot_be_read_again_overrule_only_for_a_while(grid):
    show(grid, 0, "FLAKY", [FAIL] * 10)
    grid.summaries[OURS], grid.tables = {"a": tab("FLAKY", hour(1))}, {}
    assert [tables_in_poll(grid, n) for n in (1, 2, 3, 4)] == [1, 1, 1, 0]
    assert history() == [(0, Health.FAILING), (3, Health.FLAKY)]


@pytest.mark.slow
def test_the_requests_of_a_sig_with_266_tabs(grid):
    kinds = (
        [("pull", "FLAKY", [FAIL, PASS])] * 59
        + [("ci", "FAILING", [FAIL] * 3)] * 25
        + [("ci", "FLAKY", [PASS, FAIL])] * 52
        + [("ci", "PASSING", [*GREEN, FAIL, PASS])] * 30
        + [("ci", "PASSING", GREEN)] * 100
    )
    grid.groups = {f"sig-node-{n}": "sig-node" for n in range(17)}
    grid.summaries = {name: {} for name in grid.groups}

    def requests(n, ran):
        for place, (prefix, status, cells) in enumerate(kinds):
            grid.summaries[f"sig-node-{place % 17}"][f"t{place}"] = tab(status, hour(ran))
            grid.tables[f"t{place}"] = table(f"{prefix}-{place}", hour(ran), *cells)
        tables = tables_in_poll(grid, n)
        return sum("sig-node" in x for x in grid.paths) - tables, tables

    assert [requests(0, 0), requests(1, 0), requests(2, 2)] == [(17, 266), (17, 0), (17, 77)]
