from typing import Any

from sigtrack.management import base
from sigtrack.management.celery import require_redis, run_celery


class Command(base.Command):
    help = "Run Celery's scheduler alone, for workers that were started without --beat."

    def prepare_database(self) -> None:
        """Do nothing, since the scheduler uses no database."""

    def handle(self, **_: Any) -> None:
        require_redis("The scheduler")
        self.stdout.write("The scheduler is starting (Ctrl-C stops it)")
        self.stdout.flush()
        run_celery("beat")
