"""Redis and PostgreSQL servers of a test's own, on free loopback ports and in temporary folders.

    with PostgreSQL() as postgres, Redis() as redis:
        run(DATABASE_URL=postgres.url, REDIS_URL=redis.url)
        redis.restart()

Where a program is not installed the test is skipped, except under CI=true, where it fails.
"""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import redis

HOST = "127.0.0.1"


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    """Return the condition's first true value. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"Gave up waiting for {condition.__qualname__}.")
        time.sleep(0.05)
    return value


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def _find(program, *folders):
    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, folders)])
    return shutil.which(program, path=path) or unavailable(f"{program} is not installed")


class _Server:
    """A server runs in a `with` block. It keeps its port and folder across `stop` and `start`."""

    _stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self._process = None
        self._run_as = {}

    def __enter__(self):
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            stack.callback(self.stop)
            self._prepare()
            self.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                self._command(), cwd=self.folder, stdout=log, stderr=log, **self._run_as
            )
        wait_until(self._is_ready)

    def stop(self):
        if self._process:
            self._process.send_signal(self._stop_signal)
            self._process.wait()
            self._process = None

    def restart(self):
        self.stop()
        self.start()

    def _is_ready(self):
        if self._process.poll() is not None:
            pytest.fail(f"{type(self).__name__} ended:\n{(self.folder / 'log').read_text()}")
        return self._answers()

    def _prepare(self):
        pass


class Redis(_Server):
    """This Redis saves nothing, so a restart loses every queued task."""

    @property
    def url(self):
        return f"redis://{HOST}:{self.port}/0"

    def _command(self):
        return [_find("redis-server"), "--bind", HOST, "--port", str(self.port), "--save", ""]

    def _answers(self):
        try:
            with redis.Redis.from_url(self.url, retry=None) as client:
                return client.ping()
        except redis.ConnectionError:
            return False


class PostgreSQL(_Server):
    """The server starts with one empty database, whose data outlives a restart."""

    _stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave

    @property
    def url(self):
        return f"postgres://sigtrack@{HOST}:{self.port}/postgres"

    def _prepare(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        initdb = Path(_find("initdb", *debian)).resolve()
        self._postgres = initdb.with_name("postgres")
        if os.geteuid() == 0:
            self._leave_root()
        options = ["--username=sigtrack", "--auth=trust", "--encoding=UTF8", "--no-locale"]
        command = [initdb, "--no-sync", *options, "data"]
        subprocess.run(
            command, cwd=self.folder, stdout=subprocess.DEVNULL, check=True, **self._run_as
        )

    def _leave_root(self):
        try:
            user = pwd.getpwnam("postgres")
        except KeyError:
            unavailable("PostgreSQL refuses to run as root, and there is no postgres user")
        os.chown(self.folder, user.pw_uid, user.pw_gid)
        self._run_as = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}

    def _command(self):
        return [self._postgres, "-D", "data", "-h", HOST, "-p", str(self.port), "-k", "", "-F"]

    def _answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


@pytest.fixture
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture
def postgres_server():
    with PostgreSQL() as server:
        yield server
