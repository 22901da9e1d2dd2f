"""What all of sigtrack's commands share."""

from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import OperationalError, connection
from filelock import FileLock

from sigtrack import clock
from sigtrack.domain.errors import InputError
from sigtrack.store.rebuilding import ensure_derived
from sigtrack.store.schema import needs_migrating

_DJANGO_FLAGS = {"--settings", "--pythonpath", "--force-color", "--version", "--verbosity"}


class Command(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {*_DJANGO_FLAGS, "--traceback", "--no-color"}
    # The embedded database is always migrated. A server's is left to the commands that start it.
    migrates_any_database = False

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self.prepare_database()
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error

    def prepare_database(self) -> None:
        with FileLock(settings.SIGTRACK.data_dir / "migrate.lock"):
            if needs_migrating():
                if connection.vendor != "sqlite" and not self.migrates_any_database:
                    raise CommandError("The database needs migrating. Run `sigtrack migrate`.")
                call_command("migrate", verbosity=0, interactive=False)
            ensure_derived()
            if settings.SIGTRACK.demo:
                from sigtrack.sync.demo import ensure_demo

                ensure_demo(clock.now())
