import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError

from sigtrack import clock
from sigtrack.doctor import services
from sigtrack.doctor.data import check_data
from sigtrack.doctor.github import check_github
from sigtrack.doctor.results import Diagnosis, Level
from sigtrack.management import base

_INDENT = max(map(len, Level)) + 2


class Command(base.Command):
    help = "Check the configuration, token, services and data, and say how to mend each fault."

    def prepare_database(self) -> None:
        with suppress(CommandError, DatabaseError):  # the checks report it, and carry on
            super().prepare_database()

    def handle(self, **_: Any) -> None:
        styles = {Level.WARNING: self.style.WARNING, Level.FAULT: self.style.ERROR}
        counts: Counter[Level] = Counter()
        for result in _results():
            counts[result.level] += 1
            level = styles.get(result.level, str)(result.level.ljust(_INDENT))
            self.stdout.write(f"{level}{result.subject}: {result.found}")
            if result.remedy:
                self.stdout.write(" " * _INDENT + result.remedy)
            self.stdout.flush()
        summary = f"Faults: {counts[Level.FAULT]}. Warnings: {counts[Level.WARNING]}."
        if counts[Level.FAULT]:
            raise CommandError(summary)
        self.stdout.write(summary)


def _results() -> Iterator[Diagnosis]:
    yield from services.check_configuration(os.environ)
    yield (database := services.check_database())
    yield from services.check_redis()
    has_database = database.level is Level.OK
    yield from services.check_git(has_database=has_database)
    yield from check_github(clock.now(), has_database=has_database)
    if has_database:
        yield from check_data(clock.now())
