"""An archive may be cut off, or made to cost far more than its size."""

import gzip
import json
import tracemalloc
from collections import deque

import pytest

from sigtrack import clock
from sigtrack.domain.errors import Finding
from sigtrack.sources.archive import limits, open_archive
from sigtrack.sync import archives
from tests.invented import labeled, pull

HEADER = b'{"format": "sigtrack-archive", "version": 1}\n'


def line(number=1, **changes):
    record = pull(number, "2021-06-01", labeled("2021-06-02", "lgtm")) | changes
    return json.dumps(record).encode() + b"\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "archive"


def read(path, keep=None):
    with open_archive(path) as archive:
        return list(deque(archive.entries, keep))


@pytest.mark.parametrize(
    ("filler", "cause"),
    [
        pytest.param(b"x", "longer than 16,000,000", id="one line"),
        pytest.param(b"\n", "blank, bad or ignored", id="blank lines"),
        pytest.param(b"x\n", "blank, bad or ignored", id="bad lines"),
        pytest.param(b'{"record": "later"}\n', "blank, bad or ignored", id="ignored lines"),
        pytest.param(b" " * 100_000 + b"\n", "100 times its size", id="long blank lines"),
        pytest.param(line(body="x" * 100_000), "100 times its size", id="good lines"),
    ],
)
def test_a_gzip_bomb_is_refused(path, filler, cause):
    megabyte = gzip.compress(filler * (1_000_000 // len(filler)))
    path.write_bytes(gzip.compress(HEADER) + megabyte * 1000)
    [last] = read(path, keep=1)
    assert cause in last.message


def test_why_loading_stopped_is_told_after_any_number_of_bad_lines(db, path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_IDLE_LINES", 500)
    path.write_bytes(HEADER + b"x\n" * 1000)
    assert "stopped here" in archives.load(path, clock.now()).findings[-1]


def test_blank_lines_between_records_never_add_up_to_a_refusal(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_IDLE_LINES", 5)
    path.write_bytes(HEADER + (line() + b"\n\n") * 50)
    assert [record.number for record in read(path)] == [1] * 50


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        pytest.param(line(events=[{}] * 100_001), "events: there are more than", id="events"),
        pytest.param(line(extra=json.loads("[" * 20 + "]" * 20)), "20 levels", id="nesting"),
        pytest.param(b"[" * 500_000 + b"\n", "nested", id="endless nesting"),
        pytest.param(line(earlier_bodies=[1]), "must be an object", id="no object"),
        pytest.param(line(extra=[0] * 1_000_000), "more than 1,000,000", id="values"),
    ],
)
def test_an_oversized_record_costs_only_itself(path, bad, cause):
    path.write_bytes(HEADER + bad + line(2))
    finding, item = read(path)
    assert (cause in finding.message, item.number) == (True, 2)


@pytest.mark.slow
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_a_cut_anywhere_gives_whole_items_and_says_so(path, pack):
    path.write_bytes(HEADER + line(1) + line(2))
    whole = read(path)
    start, rest = pack(HEADER + line(1)), pack(line(2))
    for length in range(2, len(rest) - 1):
        path.write_bytes(start + rest[:length])
        *items, last = read(path)
        assert items == whole[: len(items)]
        assert isinstance(last, Finding)
        assert "cut off" in last.message


@pytest.mark.slow
def test_memory_does_not_grow_with_the_archive(path):
    def peak(count):
        path.write_bytes(gzip.compress(HEADER + b"".join(map(line, range(1, count)))))
        tracemalloc.start()
        try:
            read(path, keep=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2000) < 2 * peak(200)
