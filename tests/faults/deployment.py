"""A production installation: PostgreSQL, Redis, the web process and a worker with its beat."""

import json
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode
from urllib.request import urlopen

import psycopg
from psycopg.rows import namedtuple_row

from sigtrack.sync.github.cursor import Cursor
from tests.commands.installation import Installation
from tests.faults.world import REPORTS
from tests.invented import CODE
from tests.servers import PostgreSQL, Redis, free_port, wait_until
from tests.sync.polling import TOKEN

OTHER_REPO = "example/other"


class Deployment:
    def __init__(self, folder, world, stack):
        self.world, self.folder = world, folder
        self.postgres = stack.enter_context(PostgreSQL())
        self.redis = stack.enter_context(Redis())
        config = folder / "sigtrack.toml"
        config.write_text("[polling]\ngithub_seconds = 1\ngit_seconds = 1\n")
        self.variables = {f"SIGTRACK_{name.upper()}": url for name, url in world.remotes.items()}
        self.variables |= {
            "DATABASE_URL": self.postgres.url,
            "REDIS_URL": self.redis.url,
            "GITHUB_API_URL": world.hub.url,
            "GITHUB_TOKEN": TOKEN,
            "SIGTRACK_CONFIG": config,
            "SIGTRACK_REPOS": f"{CODE},{OTHER_REPO}",
        }
        self._worker = stack.enter_context(ExitStack())
        self.start_worker()
        self._port = str(free_port())
        log = stack.enter_context(self.running("web", "up", "--port", self._port))
        wait_until(lambda: self._port in log.read_text())

    @contextmanager
    def running(self, name, *arguments, data="data"):
        """Give the process's log. It is printed too, for pytest to show after a failure."""
        installation = Installation(self.folder / data, **self.variables)
        installation.log = self.folder / f"{name}.log"
        try:
            with installation.running(*arguments):
                yield installation.log
        finally:
            print(installation.log.read_text())  # noqa: T201

    def start_worker(self):
        self._worker.enter_context(self.running("worker", "worker", "--beat"))

    def kill_worker(self):
        self._worker.close()

    def sql(self, query):
        with psycopg.connect(self.postgres.url, row_factory=namedtuple_row) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else None

    def sources(self):
        return {row.name: row for row in self.sql("SELECT * FROM store_source")}

    def wait_for_state(self, state, name=CODE):
        def reaches_the_state():
            source = self.sources()[name]
            return source.state == state and source

        return wait_until(reaches_the_state)

    def skip_waits(self):
        """Skip the minutes or the hour that a back-off would take."""
        self.sql("UPDATE store_source SET due_at = now() WHERE due_at > now()")

    def skip_to_the_reconcile(self):
        """Skip a day. Holding the lease keeps a step from writing the old time back."""
        update = """
            WITH free AS (SELECT FROM store_lease WHERE name = 'github' AND holder = '' FOR UPDATE)
            UPDATE store_source SET cursor = cursor || '{"next_reconcile_at": "2000-01-01T00:00Z"}'
            WHERE kind = 'github' AND EXISTS (SELECT FROM free) RETURNING name
        """
        wait_until(lambda: self.sql(update))

    def has_caught_up(self):
        sources = self.sources()
        cursors = [Cursor.model_validate(s.cursor) for s in sources.values() if s.kind == "github"]
        return (
            {source.state for source in sources.values()} == {"current"}
            and all(c.watermark == self.world.now < c.next_reconcile_at for c in cursors)
            and not any(cursor.scans for cursor in cursors)
            and sources["enhancements"].cursor["commit"] == self.world.keps.git("rev-parse", "HEAD")
        )

    def report(self, name):
        query = urlencode(self.world.report_options())
        with urlopen(f"http://127.0.0.1:{self._port}/api/v1/sigs/node/{name}?{query}") as reply:
            return json.load(reply)

    def assert_recovers(self):
        expected = self.world.undisturbed_reports()
        wait_until(self.has_caught_up, seconds=60)
        for name in REPORTS:
            # A poll knows of a repository that is empty, and an archive does not.
            ignored = {"coverage": None, "searches": None}
            assert self.report(name) | ignored == expected[name] | ignored, name
