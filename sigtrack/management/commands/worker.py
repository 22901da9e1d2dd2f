from typing import Any

from django.core.management import CommandParser

from sigtrack import clock
from sigtrack.management import base
from sigtrack.management.celery import require_redis, run_celery
from sigtrack.sync.sources import POLLED_KINDS, register


class Command(base.Command):
    help = "Run a Celery worker on REDIS_URL, with the scheduler if asked."
    access = base.Access.SERVES

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--beat", action="store_true", help="also run the scheduler")

    def handle(self, *, beat: bool, **_: Any) -> None:
        require_redis("A worker")
        for kind in POLLED_KINDS:
            register(kind, clock.now(), is_server=True)
        self.stdout.write("The worker is starting (Ctrl-C stops it)")
        self.stdout.flush()
        run_celery("worker", "--without-mingle", "--without-gossip", *["--beat"] * beat)
