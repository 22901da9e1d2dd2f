import os
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import connections

from sigtrack import clock
from sigtrack.management import base
from sigtrack.sync.sources import POLLED_KINDS, register


class Command(base.Command):
    help = "Run a Celery worker on REDIS_URL, with the scheduler if asked."
    migrates_any_database = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--beat", action="store_true", help="also run the scheduler")

    def handle(self, *, beat: bool, **_: Any) -> None:
        config = settings.SIGTRACK
        if not config.redis_url:
            raise CommandError("A worker needs REDIS_URL. Without Redis, `sigtrack up` polls.")
        for kind in POLLED_KINDS:
            register(kind, clock.now())
        connections.close_all()  # a connection must not be shared with the forked pool

        os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks load every page's code

        # A wheel holds the package inside sigtrack; a checkout holds it at the top.
        package = "sigtrack.worker" if find_spec("sigtrack.worker") else "worker"
        arguments = ["worker", "--loglevel=WARNING", "--without-mingle", "--without-gossip"]
        import_module(f"{package}.app").app.worker_main(arguments + ["--beat"] * beat)
