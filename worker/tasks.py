from typing import Any

from celery.signals import after_task_publish, beat_init
from django.conf import settings

from sigtrack import clock
from sigtrack.jobs.schedule import run_chores
from sigtrack.store.models import Source
from sigtrack.sync.runner import run_for
from sigtrack.sync.sources import POLLED_KINDS

from .app import app

# Short, so that a worker that is asked to stop soon can.
_SLICE_SECONDS = 20


@app.task(name="sigtrack.poll")
def poll(kind: str) -> None:
    if run_for(Source.Kind(kind), _SLICE_SECONDS):
        poll.delay(kind)


@app.task(name="sigtrack.chores")
def do_chores() -> None:
    run_chores(clock.now())


@beat_init.connect
def poll_at_start(**_: Any) -> None:
    """The schedule's first tick comes only after a whole interval."""
    after_task_publish.connect(_note_tick)
    for kind in POLLED_KINDS:
        poll.delay(kind.value)


def _note_tick(**_: Any) -> None:
    """The file's age is the scheduler's health check."""
    (settings.SIGTRACK.data_dir / "beat-tick").touch()
