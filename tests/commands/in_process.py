"""Running a command on a data folder of its own, without the second that a process takes."""

import os
import shutil
import signal
import sys
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from io import BytesIO, TextIOWrapper
from subprocess import CompletedProcess
from unittest.mock import patch

from django.db import connections
from django.db.utils import ConnectionHandler
from django.test import override_settings

from sigtrack import cli
from sigtrack.config import load_config
from tests.commands.installation import Installation

DATABASE = "sigtrack.sqlite3"


class InProcess(Installation):
    """Its `run` does not load the settings afresh, nor capture the log. Use `spawn` for those."""

    spawn = Installation.run

    def __init__(self, folder, migrated=None):
        super().__init__(folder)
        if migrated:
            shutil.copy(migrated, folder / DATABASE)

    def run(self, *arguments):
        out, err = (TextIOWrapper(BytesIO(), "utf-8", write_through=True) for _ in range(2))
        with ExitStack() as stack:
            for stop in (signal.SIGTERM, signal.SIGHUP):
                stack.callback(signal.signal, stop, signal.getsignal(stop))
            stack.enter_context(patch.dict(os.environ, self.process(arguments)["env"]))
            stack.enter_context(chdir(self.folder))
            stack.enter_context(override_settings(SIGTRACK=load_config(os.environ)))
            stack.enter_context(_connected_to(self.folder / DATABASE))
            stack.enter_context(patch("django.setup"))  # it would point the log at `err` for good
            stack.enter_context(patch.object(sys, "argv", ["sigtrack", *map(str, arguments)]))
            stack.enter_context(redirect_stdout(out))
            stack.enter_context(redirect_stderr(err))
            try:
                cli.main()
                code = 0
            except SystemExit as end:
                code = end.code
        return CompletedProcess(
            arguments, code, *(x.buffer.getvalue().decode() for x in (out, err))
        )


@contextmanager
def _connected_to(path):
    database = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    handler, usual = ConnectionHandler(database), connections["default"]
    # The settings are for the threads that the command starts.
    with patch.dict(connections.settings, handler.settings):
        connections["default"] = handler["default"]
        try:
            yield
        finally:
            handler.close_all()
            connections["default"] = usual
