"""Commands whose settings differ from the server's, and rebuilds that are cut short."""

import sqlite3
from contextlib import closing

import pytest

from sigtrack.store.items import rebuild
from tests.invented import pull, write_archive
from tests.project import export
from tests.sync.polling import load

PARKED = pull(1, "2021-06-01", labels=("sig/node", "parked"))


def lanes(report):
    return [row["lane"] for row in report["pull_requests"]]


@pytest.fixture
def served(sigtrack, tmp_path):
    """A server for which a label means the author's turn has run. Later commands lack its file."""
    (toml := tmp_path / "server.toml").write_text('[labels]\nwaiting_on_author = ["parked"]\n')
    sigtrack.variables["SIGTRACK_CONFIG"] = toml
    sigtrack.run("load", write_archive(tmp_path / "in.jsonl", [PARKED]))
    with sigtrack.serving("up", "--no-sync") as sigtrack.url:
        del sigtrack.variables["SIGTRACK_CONFIG"]
    return sigtrack


def stored_lanes(sigtrack):
    [path] = sigtrack.folder.glob("*.sqlite3")
    with closing(sqlite3.connect(path)) as database:
        return {lane for (lane,) in database.execute("SELECT lane FROM store_span")}


@pytest.mark.slow
def test_a_command_with_no_file_follows_the_server(served, tmp_path):
    served.run("load", write_archive(tmp_path / "more.jsonl", [PARKED | {"number": 2}]))
    assert lanes(served.export("triage")) == ["waiting_on_author"] * 2
    assert stored_lanes(served) == {"waiting_on_author"}
    assert served.run("signin").stdout.startswith(served.url)


@pytest.mark.slow
def test_a_command_that_reads_by_other_rules_rewrites_nothing(served, tmp_path):
    (other := tmp_path / "other.toml").write_text('[labels]\nneeds_triage = ["parked"]\n')
    served.variables["SIGTRACK_CONFIG"] = other
    assert lanes(served.export("triage")) == ["triage"]
    for command in (["dump", "out.jsonl"], ["doctor"], ["notify", "digest", "--dry-run"]):
        served.run(*command)
    assert stored_lanes(served) == {"waiting_on_author"}


def test_a_rebuild_that_was_cut_short_is_finished_by_the_next_start(db, configure, monkeypatch):
    load([PARKED])
    rebuild.ensure_derived()
    before, derive = lanes(export("triage")), rebuild.derive

    def cut_short(items):
        monkeypatch.setattr(rebuild, "derive", interrupt)
        derive(items)

    def interrupt(items):
        raise KeyboardInterrupt

    load([PARKED | {"number": number} for number in range(2, 202)])  # so there are two batches
    configure(file={"labels": {"waiting_on_author": ["parked"]}})
    monkeypatch.setattr(rebuild, "derive", cut_short)
    with pytest.raises(KeyboardInterrupt):
        rebuild.ensure_derived()
    monkeypatch.undo()

    configure(file={})
    rebuild.ensure_derived()
    assert lanes(export("triage")) == before * 201
