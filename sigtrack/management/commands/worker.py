from typing import Any

from django.core.management import CommandError, CommandParser

from sigtrack import clock
from sigtrack.management import base
from sigtrack.management.celery import require_redis, run_celery
from sigtrack.store.files.kinds import GIT_REPOSITORIES
from sigtrack.sync.sources import register_as_server

# A git server that hangs holds a process, and one must be left for Slack.
_PROCESSES = len(GIT_REPOSITORIES) + 1


class Command(base.Command):
    help = "Run a Celery worker on REDIS_URL, with the scheduler if asked."
    access = base.Access.SERVES

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--beat", action="store_true", help="also run the scheduler")
        parser.add_argument(
            "--concurrency", type=int, default=_PROCESSES, help=f"processes; default: {_PROCESSES}"
        )

    def handle(self, *, beat: bool, concurrency: int, **_: Any) -> None:
        require_redis("A worker")
        if concurrency < 1:
            raise CommandError(f"--concurrency must be at least 1, not {concurrency}.")
        register_as_server(clock.now())
        self.stdout.write("The worker is starting (Ctrl-C stops it)")
        self.stdout.flush()
        flags = [f"--concurrency={concurrency}", "--without-mingle", "--without-gossip"]
        run_celery("worker", *flags, *["--beat"] * beat)
