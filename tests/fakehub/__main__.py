"""Serve archives over GitHub's GraphQL API, on loopback, until interrupted."""

import argparse
import sys
import threading
from contextlib import suppress
from datetime import UTC, date, datetime, time
from pathlib import Path

from tests.fakehub.archive import ArchiveError
from tests.fakehub.budget import POINTS_PER_HOUR
from tests.fakehub.hub import FakeHub


def instant(text: str) -> datetime:
    """Read an ISO 8601 time. A bare date means the end of that UTC day."""
    try:
        return datetime.combine(date.fromisoformat(text), time(23, 59, 59), UTC)
    except ValueError:
        return datetime.fromisoformat(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.fakehub", description=__doc__)
    parser.add_argument("archives", nargs="*", type=Path, metavar="ARCHIVE")
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--now", type=instant, metavar="T", help="default: the real clock")
    parser.add_argument("--points-per-hour", type=int, default=POINTS_PER_HOUR, metavar="N")
    options = parser.parse_args()
    try:
        hub = FakeHub.from_archives(options.archives, options.now, options.port)
        hub.budget.limit = options.points_per_hour
        with suppress(KeyboardInterrupt), hub:
            sys.stdout.write(f"Serving on {hub.url}\n")
            sys.stdout.flush()
            threading.Event().wait()
    except (ArchiveError, OSError, OverflowError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
