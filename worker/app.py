"""Set up the Celery app. `sigtrack worker` starts it, with Django already set up."""

from typing import Any

from celery import Celery
from celery.signals import setup_logging
from django.conf import settings

from sigtrack.jobs.schedule import JOBS, TICK_SECONDS

FIRST, USUAL, LAST = 0, 3, 6  # priorities, as Redis counts them
EXPIRES_SECONDS = 45  # a later tick replaces a task that has waited so long

# A tick must not be longer than the interval that it is there to keep.
_polling = settings.SIGTRACK.file.polling
_dispatch_seconds = min(10, _polling.github_seconds, _polling.git_seconds)
_redis_url = settings.SIGTRACK.redis_url
app = Celery("sigtrack", broker=_redis_url.get_secret_value() if _redis_url else None)
app.conf.update(
    include=[f"{__package__}.tasks"],
    task_default_queue="sigtrack",
    task_default_priority=USUAL,
    task_ignore_result=True,
    # Tasks are idempotent and guarded by leases, so running one twice is harmless.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    # The next tick replaces a lost task. With this on, losing Redis mid-task ends the worker.
    broker_transport_options={"ack_emulation": False},
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # Due times live in the database. Beat only asks whether one has come, so it needs no state.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "dispatch": {"task": "sigtrack.dispatch", "schedule": _dispatch_seconds},
        "rebuild": {"task": "sigtrack.rebuild", "schedule": TICK_SECONDS},
    }
    | {
        name: {
            "task": "sigtrack.job",
            "args": [name],
            "schedule": TICK_SECONDS,
            "options": {"priority": FIRST if job.is_urgent else USUAL},
        }
        for name, job in JOBS.items()
    },
)


@setup_logging.connect
def keep_djangos_logging(**_: Any) -> None:
    """Receive the signal, since Celery otherwise sets up logging of its own."""
