"""Reading TestGrid lightly, and never taking silence for green."""

import json
import tracemalloc
from contextlib import suppress

import pytest

from sigtrack import clock
from sigtrack.sources import testgrid
from sigtrack.store import models
from sigtrack.sync import archives
from tests.ci.conftest import BLOCKING, OURS, poll
from tests.faketestgrid import FakeTestGrid, tab, table
from tests.invented import at
from tests.project import export
from tests.shared_data import DATA, needs_real_data
from tests.sync.polling import status

RED = tab("FAILING", failing=[("ci-red.Overall", "2021-06-20"), ("[sig-node] A b c", "2021-06-22")])


def jobs(as_of="2021-06-30"):
    return {job["tab"]: job for job in export("ci", as_of=as_of)["jobs"]}


def test_before_anything_is_read_it_is_unknown(grid, read):
    report = export("ci")
    assert (report["jobs"], report["coverage"]["state"], report["counts"]) == ([], "unknown", None)
    assert "The state of the tests is unknown" in read("/sig/node/ci/")


def test_an_idle_poll_asks_for_no_table(grid):
    grid.summaries[OURS] |= {"node-red": RED}
    grid.tables = dict.fromkeys(["node-green", "gce-default"], table("ci-ok", "2021-06-29", 1))
    grid.tables["node-red"] = table("ci-node-red", "2021-06-29", 5, 12, 13, 1)
    poll()
    poll("2021-06-30T12:30")
    assert sum("/table" in path for path in grid.paths) == 3
    assert not [path for path in grid.paths if "presubmits" in path or "sig-apps" in path]
    assert (models.JobState.objects.count(), models.Reading.objects.count()) == (3, 2)
    red = jobs()["node-red"]
    assert (red["status"], red["failing_since"][:10]) == ("failing", "2021-06-20")
    assert (red["job"], red["tests"]) == ("ci-node-red", ["[sig-node] A b c"])
    assert [run["result"] for run in red["runs"]] == ["other", "failed", "flaked", "passed"]
    assert status("sig-release-1.22-blocking")["state"] == "absent"


def test_a_sig_that_names_its_dashboards_asks_for_no_list(grid, configure):
    configure(file={"sigs": {"node": {"dashboards": [OURS, "sig-node-typo"]}}})
    poll()
    assert not [path for path in grid.paths if "/api/" in path]
    assert status("sig-node-typo")["last_error"] == "TestGrid has no such dashboard."
    report = export("ci", as_of="2021-06-30T12:05")
    assert (report["coverage"]["state"], report["counts"]["passing"]) == ("partial", 1)


@pytest.mark.slow
def test_history_outlives_testgrids_own_and_a_backup(grid, tmp_path):
    grid.summaries[OURS] = {"job": RED}
    poll()
    grid.summaries[OURS] = {"job": tab("FAILING", failing=[("ci-red.Overall", "2021-06-25")])}
    poll("2021-06-30T13:00")
    grid.summaries[OURS] = {"job": tab(), "newer": tab()}
    poll("2021-06-30T14:00")
    grid.summaries[OURS] = {"newer": tab()}
    poll("2021-06-30T15:00")
    moments = [f"2021-06-30T{hour}:10" for hour in range(11, 16)]
    before = list(map(jobs, moments))
    assert [each.get("job", {}).get("status") for each in before] == [
        None,
        "failing",
        "failing",
        "passing",
        None,
    ]
    assert before[2]["job"]["failing_since"][:10] == "2021-06-20"

    archives.dump(tmp_path / "backup.jsonl", clock.now())
    for model in (models.JobState, models.Reading):
        model.objects.all().delete()
    models.Source.objects.filter(kind="testgrid").delete()
    assert not archives.load(tmp_path / "backup.jsonl", clock.now()).findings
    assert list(map(jobs, moments)) == before
    assert export("retro", as_of=moments[-1])["days_green"][0] | {"dashboard": ""} == {
        "dashboard": "",
        "tab": "job",
        "read": 1,
        "green": 0,
        "failing": 1,
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply",
    [
        (503, b""),
        (404, b"gone"),
        (200, b"<html>"),
        [],
        {},
        {"node-green": 7},
        (200, b"[" * 99_999),
        (200, b" " * 200_000),
    ],
    ids=range(8),
)
def test_a_bad_reply_costs_only_its_dashboard_and_never_passes(grid, reply, monkeypatch):
    monkeypatch.setattr(testgrid, "MAX_BYTES", 100_000)
    poll()
    grid.summaries[OURS] = reply
    poll("2021-06-30T12:30")
    assert jobs("2021-06-30T12:10")["node-green"]["status"] == "passing"
    assert jobs("2021-06-30T12:31")["node-green"]["status"] == "unknown"
    assert (status(OURS)["state"], status(BLOCKING)["state"]) == ("retrying", "current")


def test_what_has_stopped_or_is_no_longer_read_does_not_pass(grid):
    stopped = tab(ran="2021-05-01", updated="2021-06-30")
    grid.summaries[OURS] |= {"stopped": stopped, "blank": tab(""), "odd": {"tests": 3}}
    poll()
    found = {name: job["status"] for name, job in jobs("2021-06-30T13:00").items()}
    assert found == {
        "node-green": "passing",
        "stopped": "stale",
        "blank": "unknown",
        "odd": "unknown",
    }
    assert jobs("2021-07-01")["node-green"]["status"] == "unknown"


def test_a_tab_with_a_bad_name_or_time_costs_only_itself(grid, tmp_path):
    times = {"huge": 10**400, "words": "today", "late": 9e10, "list": [1], "nan": float("nan")}
    grid.summaries[OURS] |= {name: tab() | {"last_run_timestamp": x} for name, x in times.items()}
    grid.summaries[OURS] |= dict.fromkeys(["a\ud800", "b\0", "", "c" * 501, "twice"], tab())
    text = json.dumps(grid.summaries[OURS]).replace("{", '{"twice": {"overall_status": ""},', 1)
    grid.summaries[OURS] = 200, text.replace("0" * 400, "0" * 5000).encode()
    poll()
    names = [*times, "a\ufffd", "b\ufffd", "\ufffd", "c" * 499 + "\ufffd", "twice"]
    found = {name: job["status"] for name, job in jobs("2021-06-30T13:00").items()}
    assert found == {"node-green": "passing"} | dict.fromkeys(names, "unknown")
    archives.dump(tmp_path / "backup.jsonl", clock.now())
    assert not archives.load(tmp_path / "backup.jsonl", clock.now()).findings


def test_the_earliest_of_many_failing_rows_are_kept(grid):
    rows = [(f"test {n:03}", "2021-06-01" if n % 5 == 0 else "2021-06-20") for n in range(1000)]
    grid.summaries[OURS] = {"job": tab("FAILING", failing=rows)}
    [state] = testgrid.read_summary(grid.url, OURS, {}, at("2021-06-30"))
    assert [row.name for row in state.failing] == [name for name, _ in rows[::5]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("tests", [0] * 20_000),
        ("tests", [{"name": "a", "statuses": []}] * 3_000),
        ("tests", [{"name": "\U0001f600" + "a" * 400_000, "statuses": [], "test_name": "a"}]),
        ("timestamps", [1] * 20_000),
        ("other", [[]] * 20_000),
    ],
    ids=range(5),
)
def test_a_reply_takes_little_more_memory_than_its_size(key, value):
    body = {"overall_status": "FAILING", "timestamps": [], key: value}
    with FakeTestGrid() as grid:
        grid.summaries[OURS] = 200, json.dumps({"job": body}).encode()
        grid.tables["job"] = 200, json.dumps(body).encode()
        testgrid.read_summary(grid.url, OURS, {}, at("2021-06-30"))  # which imports what it needs
        tracemalloc.start()
        try:
            testgrid.read_summary(grid.url, OURS, {}, at("2021-06-30"))
            with suppress(testgrid.TestGridError):
                testgrid.read_runs(grid.url, OURS, "job")
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert peak < 300_000 + 2 * len(grid.tables["job"][1])


@pytest.mark.slow
@needs_real_data
def test_real_replies(grid):
    def recorded(name):
        return json.loads((DATA / "testgrid" / f"{name}.json").read_text())

    grid.summaries[OURS] = summary = recorded("summary-2022-informing")
    grid.tables = dict.fromkeys(summary, recorded("table-running-gaps") | {"query": ""})
    poll("2022-08-10T21:00")
    found = jobs("2022-08-10T21:10")
    assert {name: job["status"] for name, job in found.items()} == {
        name: each["overall_status"].lower() or "unknown" for name, each in summary.items()
    }
    assert sum(job["failing_since"] is not None for job in found.values()) == 44
