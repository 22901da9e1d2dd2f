"""docker-compose.yml, run as local processes: its commands, variables and health checks."""

import os
import re
from pathlib import Path

import yaml

from tests.commands.installation import Installation
from tests.servers import free_port, wait_until

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SERVICES = yaml.safe_load(FILE.read_text())["services"]

_VARIABLE = re.compile(r"\$\$|\$\{(\w+):-([^}]*)\}")


class Compose:
    """Only what a container would supply is replaced: addresses, and the data folder."""

    def __init__(self, folder, environment, postgres, redis, **given):
        self.folder, self.given, self.port = folder, given, free_port()
        self.path = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self.addresses = {
            "@postgres/sigtrack": f"@127.0.0.1:{postgres.port}/postgres",
            "//redis:6379": f"//127.0.0.1:{redis.port}",
            "--host 0.0.0.0 --port 8000": f"--host 127.0.0.1 --port {self.port}",
            "127.0.0.1:8000": f"127.0.0.1:{self.port}",
        }

    def container(self, name):
        variables = {
            key: self.given.get(key, "") if value is None else self.fill(value)
            for key, value in SERVICES[name]["environment"].items()
        }
        container = Installation(self.folder, PATH=self.path, **variables)
        container.program, container.log = [], self.folder / f"{name}.log"
        return container

    def command(self, name):
        return self.fill(SERVICES[name]["command"]).split()

    def is_healthy(self, name):
        test = SERVICES[name]["healthcheck"]["test"]
        words = ["sh", "-c", test] if isinstance(test, str) else test[1:]
        return self.container(name).run(*map(self.fill, words)).returncode == 0

    def up(self, name, stack):
        container = self.container(name)
        process = stack.enter_context(container.running(*self.command(name)))
        wait_until(lambda: process.poll() is not None or self.is_healthy(name))
        assert process.poll() is None, container.log.read_text()

    def fill(self, text):
        text = _VARIABLE.sub(lambda m: self.given.get(m[1], m[2]) if m[1] else "$", text)
        for inside, outside in self.addresses.items():
            text = text.replace(inside, outside)
        return text
