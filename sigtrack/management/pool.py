"""Run requests on a few threads, and always on the one that was free last.

Each thread has its own connection to the database. One that has just been used still holds its
prepared statements and the pages that it read, so taking the threads in turn slows every request.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Generic, TypeVar

T = TypeVar("T")
_Task = tuple[Callable[[], T], Future[T]]


class Pool(Generic[T]):
    """Its threads are daemons, so an exit waits for no request."""

    def __init__(self, size: int) -> None:
        self._lock = Lock()
        self._waiting: deque[_Task[T]] = deque()
        self._idle: list[SimpleQueue[_Task[T]]] = [SimpleQueue() for _ in range(size)]
        for inbox in self._idle:
            Thread(target=self._serve, args=[inbox], daemon=True).start()

    def run(self, work: Callable[[], T]) -> T:
        result: Future[T] = Future()
        with self._lock:
            if self._idle:
                self._idle.pop().put((work, result))
            else:
                self._waiting.append((work, result))
        return result.result()

    def _serve(self, inbox: SimpleQueue[_Task[T]]) -> None:
        while True:
            work, result = inbox.get()
            try:
                try:
                    value = work()
                finally:  # before the answer, which the next request may follow at once
                    self._free(inbox)
            except BaseException as error:
                result.set_exception(error)
            else:
                result.set_result(value)

    def _free(self, inbox: SimpleQueue[_Task[T]]) -> None:
        with self._lock:
            if self._waiting:
                inbox.put(self._waiting.popleft())
            else:
                self._idle.append(inbox)
