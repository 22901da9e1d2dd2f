import signal
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from sigtrack import clock
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.domain.items import Item, RepoFile
from sigtrack.domain.stored import StoredReport
from sigtrack.domain.wording import counted
from sigtrack.management import base
from sigtrack.sync import archives


class Command(base.Command):
    help = "Write an archive, gzipped if its name ends in .gz."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--without-items", action="store_true", help="leave out what a sync would fetch again"
        )

    def handle(self, *, file: Path, without_items: bool, **_: Any) -> None:
        for stop in (signal.SIGTERM, signal.SIGHUP):  # so that the draft is removed
            signal.signal(stop, signal.default_int_handler)
        try:
            written = archives.dump(file, clock.now(), with_items=not without_items)
        except KeyboardInterrupt:
            written = None  # raising here would hold its cursor until the database has closed
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        if written is None:
            message = f"The dump was interrupted, so {file} was left as it was."
            raise CommandError(message, returncode=130)
        counts = ", ".join(
            (
                counted(written[Item], "item"),
                counted(written[RepoFile], "file"),
                counted(written[EntryHistory], "entry", "entries"),
            )
        )
        if reports := written[StoredReport]:
            counts += f", {reports:,} stored reports"
        # Not to standard output, where the archive itself may be going.
        self.stderr.write(f"{file}: {counts}", style_func=str)
