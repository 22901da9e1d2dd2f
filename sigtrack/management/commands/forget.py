from typing import Any

from django.core.management import CommandParser

from sigtrack.domain.items import parse_repo
from sigtrack.domain.wording import counted
from sigtrack.management import base
from sigtrack.sync.sources import forget


class Command(base.Command):
    help = "Delete all that was read of a repository that is no longer polled."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("repo", metavar="OWNER/NAME")

    def handle(self, *, repo: str, **_: Any) -> None:
        items, files = forget(name := parse_repo(repo))
        self.stdout.write(
            f"{name}: forgot {counted(items, 'item')} and {counted(files, 'file')}. "
            "People's entries and stored reports were kept."
        )
