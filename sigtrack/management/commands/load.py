from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from sigtrack import clock
from sigtrack.domain.errors import InputError
from sigtrack.domain.wording import counted
from sigtrack.management import base
from sigtrack.sync import archives


class Command(base.Command):
    help = "Read archives. Loading one twice changes nothing."
    access = base.Access.WRITES

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")

    def handle(self, *, files: list[Path], **_: Any) -> None:
        faulty = [str(path) for path in files if not self._load(path)]
        if faulty:
            raise CommandError(f"Not everything in {', '.join(faulty)} could be read.")

    def _load(self, path: Path) -> bool:
        try:
            loaded = archives.load(path, clock.now())
        except InputError as error:
            self.stderr.write(f"{path}: {error}")
            return False
        for finding in loaded.findings:
            self.stderr.write(f"{path}: {finding}")
        entries = f", {counted(loaded.entries, 'entry', 'entries')}" if loaded.entries else ""
        reports = f", {loaded.reports:,} stored reports" if loaded.reports else ""
        skipped = f"; bad lines skipped: {loaded.bad_lines:,}" if loaded.bad_lines else ""
        cut = "" if loaded.is_whole else "; the rest is missing"
        self.stdout.write(
            f"{path}: {counted(loaded.items, 'item')} ({loaded.changed:,} new or changed), "
            f"{counted(loaded.files, 'file')}{entries}{reports}{skipped}{cut}"
        )
        self.stdout.flush()
        return loaded.is_whole and not loaded.bad_lines
