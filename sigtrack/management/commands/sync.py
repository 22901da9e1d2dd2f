import time
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db.models import QuerySet
from rich.console import Console
from rich.text import Text

from sigtrack import clock
from sigtrack.domain.times import FOREVER
from sigtrack.domain.wording import counted
from sigtrack.management import base
from sigtrack.reports.status.health import activity
from sigtrack.store.models import Item, Source, WantedItem
from sigtrack.store.subprojects.sources import is_lost
from sigtrack.sync.foreground import UNFINISHED, catch_up
from sigtrack.sync.kinds import SOURCE_KINDS

_NO_TOKEN = "GitHub was not polled: there is no token. Set GITHUB_TOKEN, or run `gh auth login`."
_OPTIONAL = (Source.Kind.PROJECTS, Source.Kind.TESTGRID)
_LOG_EVERY_SECONDS = 10
_MOST_MINUTES = 1440
_LEAST_SHARE = 0.1  # of the time, for each kind of source that is yet to have its turn


class Command(base.Command):
    help = "Poll in the foreground until every source has caught up."
    access = base.Access.WRITES

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--only", choices=list(SOURCE_KINDS))
        parser.add_argument(
            "--reconcile", action="store_true", help="also run the daily check of open items"
        )
        parser.add_argument(
            "--minutes",
            type=float,
            help="stop by then, or once the quota is spent; the next sync goes on",
        )

    def handle(self, *, only: str | None, reconcile: bool, minutes: float | None, **_: Any) -> None:
        if minutes is not None and not 0 < minutes <= _MOST_MINUTES:
            raise CommandError(f"--minutes must be above 0, and at most {_MOST_MINUTES:,}.")
        began, kinds = clock.now(), [kind for kind in SOURCE_KINDS if only in (None, kind)]
        # GitHub needs the schedules first, and then names the pull requests to read in git.
        is_twice = only is None and SOURCE_KINDS[Source.Kind.GITHUB].can_poll()
        turns = [*kinds, *[Source.Kind.GIT] * is_twice]
        for place, kind in enumerate(turns, start=1):
            share = 1 - _LEAST_SHARE * (len(turns) - place)
            until = began + timedelta(minutes=minutes * share) if minutes else FOREVER
            self._catch_up(kind, reconcile=reconcile and place <= len(kinds), until=until)
        sources = Source.objects.filter(kind__in=kinds).order_by("pk")
        self._tell_of(sources)
        if errors := self._errors(sources, only):
            raise CommandError("\n".join(["The sync is not complete.", *errors]))

    def _tell_of(self, sources: QuerySet[Source]) -> None:
        for source in sources.filter(state=Source.State.CURRENT):
            self.stdout.write(f"{source.name}: caught up, {_holdings(source)}")
            for finding in source.findings:
                self.stderr.write(f"{source.name}: {finding}")
            for row in source.wanted.filter(state=WantedItem.State.SET_ASIDE):
                self.stderr.write(f"{source.name}#{row.number} was set aside: {row.error}")
        for source in sources.filter(state__in=UNFINISHED):
            self.stdout.write(
                f"{source.name}: not finished, so the next sync goes on. {activity(source)}"
            )
        for source in sources.filter(state=Source.State.NO_SCOPE):
            self.stderr.write(f"{source.name}: not read. {source.progress}")

    def _errors(self, sources: QuerySet[Source], only: str | None) -> list[str]:
        errors = []
        for source in sources.filter(state=Source.State.FAILED):
            # Unless they were asked for by name, these cost only themselves.
            if (source.kind in _OPTIONAL and not only) or is_lost(source):
                self.stderr.write(f"{source.name}: {source.last_error}")
            else:
                errors.append(f"{source.name}: {source.last_error}")
        if only == Source.Kind.TESTGRID and not settings.SIGTRACK.uses_testgrid:
            errors.append(
                "TestGrid is not read while the KEPs are local. Set SIGTRACK_TESTGRID_URL."
            )
        if sources.filter(state=Source.State.NO_TOKEN).exists():
            if only:
                errors.append(_NO_TOKEN)
            else:
                self.stderr.write(_NO_TOKEN)
        return errors

    def _catch_up(self, kind: str, *, reconcile: bool, until: datetime) -> None:
        """A terminal gets one line that changes; a log gets each stage, and progress at times."""
        console = Console(stderr=True)
        stages: set[str] = set()
        last_line, last_time = "", time.monotonic()
        with console.status("") as status:
            for source in catch_up(kind, with_reconcile=reconcile, until=until):
                line = f"{source.name}: {activity(source)}"
                status.update(Text(line))
                stage = line.partition(",")[0]
                is_time = line != last_line and time.monotonic() > last_time + _LOG_EVERY_SECONDS
                if not console.is_terminal and (is_time or stage not in stages):
                    stages.add(stage)
                    last_line, last_time = line, time.monotonic()
                    self.stderr.write(line)


def _holdings(source: Source) -> str:
    if source.kind != Source.Kind.GITHUB:
        return source.progress
    return counted(Item.objects.filter(repo=source.name, gone_at=None).count(), "item")
