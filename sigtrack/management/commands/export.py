import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from sigtrack import clock
from sigtrack.catalog import OPTIONS, REPORTS, build_report, write_report
from sigtrack.exports.formats import FORMATS, Format, match_format, parse_format
from sigtrack.management import base


class Command(base.Command):
    help = "Write one report."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("report", choices=REPORTS)
        parser.add_argument("--sig", help="node, sig-node, or all; default: the first polled SIG")
        for name, meaning in OPTIONS.items():
            aliases = ["--filter"] if name == "q" else []
            parser.add_argument(f"--{name.replace('_', '-')}", *aliases, help=meaning)
        parser.add_argument(
            "--format", help=f"{', '.join(FORMATS)}; default: by the file's extension, or else json"
        )
        parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")

    def run_from_argv(self, argv: list[str]) -> None:
        # argparse would take the value of `--sort -title` for a flag.
        if "--sort" in argv[:-1] and not argv[(at := argv.index("--sort")) + 1].startswith("--"):
            argv = [*argv[:at], f"--sort={argv[at + 1]}", *argv[at + 2 :]]
        super().run_from_argv(argv)

    def handle(self, *, report: str, sig: str | None, output: Path | None, **options: Any) -> None:
        chosen = _choose_format(options["format"], output)
        with self.reading():
            built = build_report(report, sig, {key: options[key] for key in OPTIONS}, clock.now())
        if chosen.is_binary and output is None and sys.stdout.isatty():
            name = f"{report}-{built.period}.xlsx"
            raise CommandError(f"A workbook is not for a terminal. Add --output {name}.")
        data = write_report(built, chosen, options["list"], options["sort"])
        if output is None:
            sys.stdout.buffer.write(data)  # UTF-8, whatever the terminal's encoding
            return
        try:
            output.write_bytes(data)
        except OSError as error:
            raise CommandError(f"Cannot write {output}: {error.strerror}.") from None


def _choose_format(name: str | None, output: Path | None) -> Format:
    if name:
        return parse_format(name)
    by_extension = match_format(output.suffix.removeprefix(".")) if output else None
    return by_extension or FORMATS["json"]
