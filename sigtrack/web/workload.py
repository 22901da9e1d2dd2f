"""Bound how much slow work runs at once, so that no kind of request can starve another.

Threads share one interpreter, so more at once would finish no sooner. Those that wait cost only a
thread, and `sigtrack up` has enough to leave some for pages.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore

RETRY_SECONDS = 30


class BusyError(Exception):
    """The message is fit to show."""


class Gate:
    def __init__(self, what: str, *, running: int, waiting: int, wait_seconds: float) -> None:
        self._refusal = f"Too many {what} are being made just now. Try again in a minute."
        self._running = BoundedSemaphore(running)
        self._admitted = BoundedSemaphore(running + waiting)
        self._wait_seconds = wait_seconds

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._holding(self._admitted, 0), self._holding(self._running, self._wait_seconds):
            yield

    @contextmanager
    def _holding(self, places: BoundedSemaphore, wait_seconds: float) -> Iterator[None]:
        if not places.acquire(timeout=wait_seconds):
            raise BusyError(self._refusal)
        try:
            yield
        finally:
            places.release()


WORKBOOKS = Gate("workbooks", running=1, waiting=5, wait_seconds=600)
EXPORTS = Gate("exports", running=2, waiting=14, wait_seconds=120)
# A crowd of viewers is quickly served, so only the wait is bounded.
PAGES = Gate("pages", running=3, waiting=1000, wait_seconds=20)
