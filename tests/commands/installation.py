"""Running sigtrack as a user does: in processes of its own, on a data folder of its own."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from tests.servers import free_port, wait_until

MANAGE = Path(__file__).parents[2] / "manage.py"


class Installation:
    def __init__(self, folder, **variables):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.log = folder / "log"
        self.program = [sys.executable, MANAGE]
        self.variables = {"SIGTRACK_DATA_DIR": folder, "DATABASE_URL": "", **variables}

    def run(self, *arguments):
        return subprocess.run(
            **self.process(arguments), capture_output=True, text=True, timeout=300, check=False
        )

    def export(self, *arguments):
        """Return a report without its coverage, which differs between a poll and an archive."""
        result = self.run("export", *arguments)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout) | {"coverage": None}

    @contextmanager
    def running(self, *arguments):
        """Run a command until the block ends, then kill it and its children without warning."""
        with self.log.open("w") as log:
            process = subprocess.Popen(
                **self.process(arguments), stdout=log, stderr=log, start_new_session=True
            )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    @contextmanager
    def serving(self, command="up", *arguments):
        """Give the address of the dashboard, once it answers."""
        port = str(free_port())
        with self.running(command, "--port", port, *arguments) as server:
            wait_until(lambda: server.poll() is not None or port in self.log.read_text())
            assert server.poll() is None, self.log.read_text()
            url = f"http://127.0.0.1:{port}"
            wait_until(
                lambda: not requests.get(f"{url}/healthz", timeout=60).json().get("deriving")
            )
            yield url
        assert "Traceback" not in self.log.read_text()

    def process(self, arguments):
        return {
            "args": [*self.program, *arguments],
            "cwd": self.folder,
            "env": os.environ | {name: str(value) for name, value in self.variables.items()},
        }
