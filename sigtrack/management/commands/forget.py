from typing import Any

from django.core.management import CommandError, CommandParser

from sigtrack import clock
from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.items import parse_repo
from sigtrack.domain.wording import counted
from sigtrack.jobs.forgetting import forget
from sigtrack.management import base
from sigtrack.store import forgotten
from sigtrack.store.erasing import compact


class Command(base.Command):
    help = "Delete all that was read of a repository that is no longer polled."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("repo", metavar="OWNER/NAME")

    def handle(self, *, repo: str, **_: Any) -> None:
        try:
            done = forget(name := parse_repo(repo), clock.now())
        except NotFoundError:
            if name in forgotten.times():  # the last run may have stopped short of this
                _compact()
            raise
        self.stdout.write(
            f"{name}: forgot {counted(done.items, 'item')} and {counted(done.files, 'file')}. "
            "People's entries were kept."
        )
        reports = counted(done.reports, "stored report")
        if done.reports and done.is_public:
            self.stdout.write(f"GitHub says that it is public, so its rows stay in {reports}.")
        elif done.reports:
            self.stdout.write(f"It may be private, so its rows were taken out of {reports}.")
        _compact()


def _compact() -> None:
    if not compact():
        raise CommandError(
            "Its words are still in the database's files, which another process is reading. "
            "Run this again when that has finished."
        )
