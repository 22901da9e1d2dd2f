"""Time work, and print the results."""

import math
import resource
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class Timing:
    """Both are in seconds. Other work inflates `cpu` much less than it does `wall`."""

    wall: float = 0.0
    cpu: float = 0.0  # of this process and of git, but not of a database server


@contextmanager
def timed() -> Iterator[Timing]:
    timing, wall, cpu = Timing(), time.perf_counter(), _cpu_seconds()
    yield timing
    timing.wall, timing.cpu = time.perf_counter() - wall, _cpu_seconds() - cpu


def seconds_to_count() -> float:
    """Time a count to a million, since a shared machine's speed changes by the minute."""
    start = time.perf_counter()
    for _ in range(1_000_000):
        pass
    return time.perf_counter() - start


def percentile(values: Iterable[float], rank: int) -> float:
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * rank / 100) - 1]


def print_table(title: str, rows: Sequence[dict[str, str]]) -> None:
    """Print a Markdown table, ready for docs/performance.md."""
    widths = {name: max(len(name), *(len(row[name]) for row in rows)) for name in rows[0]}
    header = {name: name for name in widths}
    rule = {name: "-" * width for name, width in widths.items()}
    print(f"\n{title}\n")
    for row in (header, rule, *rows):
        cells = " | ".join(row[name].ljust(width) for name, width in widths.items())
        print(f"| {cells} |", flush=True)


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
