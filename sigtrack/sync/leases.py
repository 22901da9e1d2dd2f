"""Any number of threads and workers may ask for a source or a job. One at a time gets it."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import QuerySet
from filelock import FileLock, Timeout

from sigtrack import clock
from sigtrack.store import models
from sigtrack.store.cache import Version, writing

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
        """Run a transaction only if the lease is ours, and keep it ours meanwhile."""
        with writing(Version.STATUS):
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
    lease = Lease(name, secrets.token_hex(8))
    with _sign_of_life(lease.holder):
        if not _take(lease):
            yield None
            return
        done = threading.Event()
        threading.Thread(target=_keep_renewing, args=(lease, done), daemon=True).start()
        try:
            yield lease
        finally:
            done.set()
            lease.release()


def _take(lease: Lease) -> bool:
    now = clock.now()
    rows = models.Lease.objects.filter(name=lease.name)
    held, _ = rows.get_or_create(name=lease.name, defaults={"holder": "", "expires_at": now})
    if held.holder and not _has_died(held.holder):
        rows = rows.filter(expires_at__lte=now)
    return bool(rows.filter(holder=held.holder).update(holder=lease.holder, expires_at=now + TERM))


@contextmanager
def _sign_of_life(holder: str) -> Iterator[None]:
    """Hold a lock on a file. The system unlocks it if we are killed, so a restart need not wait."""
    path = _lock_path(holder)
    lock = FileLock(path, blocking=False)
    with lock:
        try:
            yield
        finally:
            lock.release()
            path.unlink(missing_ok=True)


def _has_died(holder: str) -> bool:
    """Tell whether a holder is known to be dead. One with another data folder never is."""
    if not _lock_path(holder).exists():
        return False
    try:
        with _sign_of_life(holder):
            return True
    except Timeout:
        return False


def _lock_path(holder: str) -> Path:
    folder: Path = settings.SIGTRACK.data_dir
    return folder / f"poller-{holder}.lock"


def _keep_renewing(lease: Lease, done: threading.Event) -> None:
    while not done.wait(_RENEW_SECONDS):
        try:
            lease.renew()
        except DatabaseError:
            logger.warning("Could not renew the %s lease", lease.name)
        finally:
            connection.close()
