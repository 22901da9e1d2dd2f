"""Each task is a few seconds' work. One that finds more to do queues the next."""

from typing import Any

from celery.signals import after_task_publish, beat_init
from django.conf import settings

from sigtrack import clock
from sigtrack.jobs.schedule import run_job
from sigtrack.store.items.rebuild import derive_a_batch
from sigtrack.sync import runner

from .app import EXPIRES_SECONDS, FIRST, LAST, app


@app.task(name="sigtrack.dispatch", priority=FIRST, expires=EXPIRES_SECONDS)
def dispatch() -> None:
    for source in runner.first_in_line(clock.now()):
        poll.delay(source.pk)


@app.task(name="sigtrack.poll_source", expires=EXPIRES_SECONDS)
def poll(source_id: int) -> None:
    if following := runner.poll(source_id):
        poll.delay(following)


@app.task(name="sigtrack.job", expires=EXPIRES_SECONDS)
def job(name: str) -> None:
    run_job(name, clock.now())


@app.task(name="sigtrack.rebuild", priority=LAST, expires=EXPIRES_SECONDS)
def rebuild() -> None:
    """Derive a batch and queue two more, so that the work soon spreads to every idle worker."""
    if derive_a_batch():
        rebuild.delay()
        rebuild.delay()


@beat_init.connect
def begin_at_once(**_: Any) -> None:
    """Queue the first work now, since the first tick comes only after a whole interval."""
    after_task_publish.connect(_note_tick)
    dispatch.delay()
    rebuild.delay()


def _note_tick(**_: Any) -> None:
    """Touch the file whose age is the scheduler's health check."""
    (settings.SIGTRACK.data_dir / "beat-tick").touch()
