import signal
import sys
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from waitress.server import create_server

from sigtrack.jobs import threads
from sigtrack.management import base
from sigtrack.management.commands.signin import fresh_link
from sigtrack.management.pool import Pool
from sigtrack.store.items.rebuild import is_pending
from sigtrack.store.site import remember_url

# A browser keeps up to six connections open, so waitress's 100 would lock out the 18th viewer.
_MAX_CONNECTIONS = 500 + 10  # with room for health checks, and for waitress's own sockets
_THREADS = 32  # most only wait their turn; see `web.workload`
_IDLE_SECONDS = 20
_MAX_BODY_BYTES = 1_000_000  # waitress would spool a gigabyte to disk before Django saw it
_LOOPBACK = {"127.0.0.1": "127.0.0.1", "localhost": "localhost", "::1": "[::1]"}  # as in a URL


def _tune_for_pages(connection: BaseDatabaseWrapper, **_: Any) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(f"PRAGMA mmap_size={2**31}")  # which halves the time of a page's queries
        else:
            # Starting workers, or compiling, takes longer than a page's queries do.
            cursor.execute("SET max_parallel_workers_per_gather = 0; SET jit = off")


def _application() -> WSGIApplication:
    """Return an application in which health checks wait behind no page.

    The server has a thread for every connection, so it queues nothing. Those threads only hand over
    to a few others, since each thread that runs Django keeps a connection to the database.
    """
    django = get_wsgi_application()
    for_health, for_the_rest = Pool[Iterable[bytes]](1), Pool[Iterable[bytes]](_THREADS)

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        pool = for_health if environ["PATH_INFO"] == "/healthz" else for_the_rest
        return pool.run(lambda: django(environ, start_response))

    return answer


class Command(base.Command):
    help = "Migrate, serve the dashboard, and poll in the background."
    access = base.Access.SERVES

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--host", default="127.0.0.1", help="default: loopback only")
        parser.add_argument("--no-sync", action="store_true", help="serve without polling")

    def handle(self, *, host: str, port: int, no_sync: bool, **_: Any) -> None:
        if not 0 < port < 2**16:
            raise CommandError(f"--port must be from 1 to 65535, not {port}.")
        config = settings.SIGTRACK
        connection_created.connect(_tune_for_pages)
        try:
            server = create_server(
                _application(),
                host=host,
                port=port,
                threads=_MAX_CONNECTIONS,
                connection_limit=_MAX_CONNECTIONS,
                channel_timeout=_IDLE_SECONDS,
                cleanup_interval=_IDLE_SECONDS // 2,
                max_request_body_size=_MAX_BODY_BYTES,
                # Behind a TLS proxy, Django has to see X-Forwarded-Proto.
                clear_untrusted_proxy_headers=not config.is_https,
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise CommandError(f"Cannot serve on {host}:{port}: {cause}. Try --port.") from None

        remember_url(f"http://{_LOOPBACK.get(host, '127.0.0.1')}:{port}")
        address = f"http://{_LOOPBACK.get(host, host)}:{port}"
        self.stdout.write(f"sigtrack is at {address}/ (Ctrl-C stops it)")
        # A server's output goes to logs that others read, so it gets no link.
        if host in _LOOPBACK and not config.is_https:
            self.stdout.write(f"To edit, sign in within an hour: {fresh_link(address)}")
        else:
            self.stdout.write("To edit, `sigtrack signin` prints a one-time link.")
        self.stdout.write(f"{'Invented demo data' if config.demo else 'Data'}: {config.data_dir}")
        if config.redis_url:
            self.stdout.write("REDIS_URL is set, so polling is left to `sigtrack worker --beat`.")
        if is_outdated := is_pending():
            self.stdout.write("The rules have changed, so pages wait while the history is derived.")
        if not (config.redis_url or no_sync):
            threads.start()
        if is_outdated:  # last, since its writes would hold up those above
            threads.derive()
        self.stdout.flush()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        server.run()
