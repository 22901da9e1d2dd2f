import signal
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from rich.console import Console
from rich.text import Text

from sigtrack import clock
from sigtrack.domain.wording import counted
from sigtrack.management import base
from sigtrack.publishing.edition import parse_site_url
from sigtrack.publishing.folder import replacing
from sigtrack.publishing.writing import write_site
from sigtrack.reports.scope import check_sig
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.items.rebuild import apply_privacy
from sigtrack.store.repos import held


class Command(base.Command):
    help = "Write the site as files, from what is stored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")
        parser.add_argument("--url", required=True, help="where it will be served")

    def handle(self, *, folder: Path, url: str, **_: Any) -> None:
        url = parse_site_url(url)
        if settings.SIGTRACK.private:
            raise CommandError(
                "This site is private (SIGTRACK_PRIVATE), and files cannot ask a reader to sign "
                "in, so nothing was published."
            )
        if not (known_sigs() or held()):
            raise CommandError(
                "Nothing has been read, so nothing was published. Run `sigtrack sync`, or check "
                "SIGTRACK_DATA_DIR."
            )
        for sig in settings.SIGTRACK.sigs:
            check_sig(sig, trusts_settings=False)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the draft is removed
        apply_privacy()
        try:
            with (
                replacing(folder) as draft,
                self.reading(),
                Console(stderr=True).status("") as shown,
            ):
                write_site(draft, url, clock.now(), lambda path: shown.update(Text(path)))
        except OSError as error:
            raise CommandError(f"Cannot write {folder}: {error.strerror}.") from None
        sizes = [x.stat().st_size for x in folder.rglob("*") if x.is_file()]
        self.stdout.write(
            f"{folder}: {counted(len(sizes), 'file')}, {sum(sizes) / 1e6:,.0f} MB, for {url}"
        )
