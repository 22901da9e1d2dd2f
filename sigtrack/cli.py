"""Run the `sigtrack` command, which is also `python manage.py`."""

import os
import sys
from importlib import import_module
from importlib.metadata import version

import django
from django.core.management import execute_from_command_line, find_commands, load_command_class

from sigtrack import management
from sigtrack.config import misspelt_variables
from sigtrack.domain.errors import InputError
from sigtrack.store.disk import DISK_IS_FULL, is_disk_full


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["demo"]:
        os.environ["SIGTRACK_DEMO"] = "1"
    if arguments == ["--version"]:
        sys.stdout.write(f"sigtrack {version('sigtrack')}\n")
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "sigtrack.settings"
    try:
        import_module("sigtrack.settings")
    except InputError as error:
        sys.exit(f"sigtrack: {error}")
    if arguments in ([], ["-h"], ["--help"]):
        sys.stdout.write(_overview())
        return
    if arguments[0] != "doctor":  # which lists them itself
        for name, nearest in misspelt_variables(os.environ).items():
            sys.stderr.write(f"sigtrack: {name} is not a setting. Did you mean {nearest}?\n")
    try:
        execute_from_command_line(["sigtrack", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if is_disk_full(error):
            sys.exit(f"sigtrack: {DISK_IS_FULL} Free some space, and try again.")
        raise


def _overview() -> str:
    """List sigtrack's own commands, which Django's list would bury."""
    django.setup()
    lines = [
        f"  {name:<9}{load_command_class('sigtrack', name).help}"
        for name in sorted(find_commands(management.__path__[0]))
    ]
    return "\n".join(
        [
            "usage: sigtrack COMMAND [--help]",
            "",
            *lines,
            "",
            "`sigtrack help` adds Django's commands.\n",
        ]
    )
