"""All of sigtrack's commands share this base."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import OperationalError, connection
from filelock import FileLock

from sigtrack import clock
from sigtrack.domain.errors import InputError
from sigtrack.domain.times import format_day
from sigtrack.store import site
from sigtrack.store.disk import is_disk_full
from sigtrack.store.items import rebuild
from sigtrack.store.site import needs_migrating

_DJANGO_FLAGS = {"--settings", "--pythonpath", "--force-color", "--version", "--verbosity"}


class Access(Enum):
    READS = auto()  # it leaves the derived tables alone
    WRITES = auto()  # it first derives them by its own settings
    SERVES = auto()  # it derives them as it runs, and commands with no TOML file follow its rules


class Command(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {*_DJANGO_FLAGS, "--traceback", "--no-color"}
    access = Access.READS

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self.prepare_database()
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except OperationalError as error:
            if is_disk_full(error):
                raise  # `sigtrack.cli` names it, for Django's commands too
            raise CommandError(f"The database cannot be used: {error}") from error

    def prepare_database(self) -> None:
        is_server, is_demo = self.access is Access.SERVES, settings.SIGTRACK.demo
        with FileLock(settings.SIGTRACK.data_dir / "migrate.lock"):
            if is_upgrade := needs_migrating():
                # The embedded database is always migrated. Another is left to a server's start.
                if connection.vendor != "sqlite" and not is_server:
                    raise CommandError("The database needs migrating. Run `sigtrack migrate`.")
                call_command("migrate", verbosity=0, interactive=False)
            if is_server:
                site.remember_as_servers()
            else:
                settings.SIGTRACK = site.with_the_servers(settings.SIGTRACK)
        if self.access is not Access.READS or is_upgrade or is_demo:
            rebuild.apply_privacy()
            if is_demo or not is_server:
                rebuild.ensure_derived()
        if is_demo:
            self._prepare_demo()

    def _prepare_demo(self) -> None:
        from sigtrack.sync.demo import ensure_demo

        with FileLock(settings.SIGTRACK.data_dir / "demo.lock"):
            day = ensure_demo(now := clock.now())
        if day != now.date():
            self.stderr.write(
                f"The demo keeps its story of {format_day(day)}, since you have entries on its "
                "items. Undo those, and it will tell today's.",
                style_func=str,
            )

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Build reports inside this, so that they follow the command's own settings."""
        if not rebuild.is_as_configured():
            self.stderr.write(
                "The stored history was not derived with these settings, so this run derives its "
                "own and keeps none of it. `sigtrack rebuild` would keep it.",
                style_func=str,
            )
        with rebuild.as_configured():
            yield
