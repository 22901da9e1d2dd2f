"""Leases let any number of threads, workers and schedulers ask to poll, and one of them do it.

There is one lease for each kind of source. For GitHub that keeps one request in flight per token.
"""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet

from sigtrack import clock
from sigtrack.store import models

# Short, so that work resumes soon after a process is killed. A live holder keeps renewing it.
TERM = timedelta(seconds=15)
_RENEW_SECONDS = 4

logger = logging.getLogger(__name__)


class LeaseLostError(Exception):
    """Another holder took over, so this one's work must not be committed."""


@dataclass(frozen=True)
class Lease:
    name: str
    holder: str

    @contextmanager
    def commit(self) -> Iterator[None]:
        """A transaction that runs only while the lease is ours, and keeps it ours."""
        with transaction.atomic():
            if not self.renew():
                raise LeaseLostError(self.name)
            yield
            self.renew()

    def renew(self) -> bool:
        return bool(self._row().update(expires_at=clock.now() + TERM))

    def release(self) -> None:
        self._row().update(holder="", expires_at=clock.now())

    def _row(self) -> QuerySet[models.Lease]:
        return models.Lease.objects.filter(name=self.name, holder=self.holder)


@contextmanager
def acquire(name: str) -> Iterator[Lease | None]:
    """Hold the lease for the block, or give None if someone else has it."""
    now = clock.now()
    lease = Lease(name, secrets.token_hex(8))
    models.Lease.objects.get_or_create(name=name, defaults={"holder": "", "expires_at": now})
    free = models.Lease.objects.filter(name=name, expires_at__lte=now)
    if not free.update(holder=lease.holder, expires_at=now + TERM):
        yield None
        return
    done = threading.Event()
    threading.Thread(target=_keep_renewing, args=(lease, done), daemon=True).start()
    try:
        yield lease
    finally:
        done.set()
        lease.release()


def _keep_renewing(lease: Lease, done: threading.Event) -> None:
    while not done.wait(_RENEW_SECONDS):
        try:
            lease.renew()
        except DatabaseError:
            logger.warning("Could not renew the %s lease", lease.name)
        finally:
            connection.close()
