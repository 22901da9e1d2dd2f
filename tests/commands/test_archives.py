"""`sigtrack load`, `dump` and `rebuild`."""

import os
import signal
import stat

import pytest

from tests.invented import pull, write_archive
from tests.sync.polling import pulls


def test_a_dump_carries_the_data_to_another_installation(site, install, tmp_path):
    archive, backup = write_archive(tmp_path / "in.jsonl", pulls(2)), tmp_path / "out.jsonl.gz"
    loaded = site.run("load", archive, archive)
    assert (loaded.returncode, loaded.stdout.splitlines()) == (
        0,
        [f"{archive}: 2 items ({changed} new or changed), 0 files" for changed in (2, 0)],
    )
    assert site.run("dump", backup).stderr == f"{backup}: 2 items, 0 files, 0 entries\n"
    other = install("other")
    mistaken = other.run("dump", backup)
    assert (mistaken.returncode, "nothing to dump" in mistaken.stderr) == (1, True)
    assert other.run("load", backup).returncode == 0
    assert other.run("rebuild").stdout == "Rebuilt the history of 2 items.\n"


def test_load_names_each_fault_reads_the_rest_and_fails(site, tmp_path):
    archive = write_archive(tmp_path / "in.jsonl", [pull(0, "2021-06-01"), *pulls(1)])
    result = site.run("load", "absent.jsonl", tmp_path, archive)
    assert result.returncode == 1
    assert "absent.jsonl: No such file or directory" in result.stderr
    assert f"{tmp_path}: Is a directory" in result.stderr
    assert f"{archive}: line 2: number" in result.stderr
    assert "(1 new or changed), 0 files; bad lines skipped: 1" in result.stdout


def test_dump_says_where_it_cannot_write(site):
    result = site.run("dump", "absent/out.jsonl")
    assert result.returncode == 1
    assert "Cannot write absent/out.jsonl: No such file or directory." in result.stderr


def test_load_fails_on_a_dump_that_was_cut_off(site, tmp_path):
    site.run("load", write_archive(tmp_path / "in.jsonl", pulls(2)))
    site.run("dump", backup := tmp_path / "out.jsonl")
    backup.write_text("".join(backup.read_text().splitlines(keepends=True)[:2]))
    result = site.run("load", backup)
    assert (result.returncode, "the rest is missing" in result.stdout) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_dump_says_so(site, tmp_path, stop):
    # A run in a shell's background ignores SIGINT, and the dump would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    long = [pull(number, "2021-06-01", title="x" * 200) for number in range(1, 400)]
    site.run("load", write_archive(tmp_path / "in.jsonl", long))
    os.mkfifo(pipe := tmp_path / "pipe")  # it fills, which holds the dump part of the way through
    with site.running("dump", pipe) as dump, pipe.open() as reader:
        reader.readline()
        dump.send_signal(stop)
        reader.read()
        assert dump.wait(60) == 130
    [said] = site.log.read_text().splitlines()
    assert "The dump was interrupted" in said


@pytest.mark.slow
def test_only_their_owner_can_read_the_data(sigtrack):
    sigtrack.variables["SIGTRACK_DATA_DIR"] = data = sigtrack.folder / "new"
    sigtrack.run("rebuild")
    [database] = data.glob("*.sqlite3")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (data, database)] == [0o700, 0o600]
    database.chmod(0o644)  # as an earlier release made it
    sigtrack.run("rebuild")
    assert stat.S_IMODE(database.stat().st_mode) == 0o600
