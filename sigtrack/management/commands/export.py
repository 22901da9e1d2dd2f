import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from sigtrack import clock
from sigtrack.exports.formats import FORMATS, Format, match_format, parse_format
from sigtrack.management import base
from sigtrack.reports.catalog import REPORT_NAMES, build_report


class Command(base.Command):
    help = "Write one report."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("report", choices=REPORT_NAMES)
        parser.add_argument("--sig", help="node, sig-node, or all; default: the first polled SIG")
        parser.add_argument("--release", help="1.22 or v1.22; default: the one under way")
        parser.add_argument("--as-of", help="an ISO 8601 time or date; default: now")
        parser.add_argument("--since", help="the weekly window's start; default: the last meeting")
        parser.add_argument("--repo", help="only this repository, which may be enhancements")
        parser.add_argument(
            "--q", "--filter", help="only items that match, like 'is:pr -label:lgtm'"
        )
        parser.add_argument("--deadline", help="whose checks to show, like code_freeze")
        parser.add_argument("--stage", help="only KEPs at this stage")
        parser.add_argument("--status", help="only KEPs with this status, like at_risk")
        parser.add_argument("--person", help="only KEPs in which this login has a part")
        parser.add_argument("--kep", help="the KEP's number, for the kep report")
        parser.add_argument("--folder", help="which KEP, where several share the number")
        parser.add_argument(
            "--format", help=f"{', '.join(FORMATS)}; default: by the file's extension, or else json"
        )
        parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")

    def handle(self, *, report: str, sig: str | None, output: Path | None, **options: Any) -> None:
        chosen = _choose_format(options["format"], output)
        if chosen.is_binary and output is None and sys.stdout.isatty():
            raise CommandError(f"A workbook is not for a terminal. Add --output {report}.xlsx.")
        data = chosen.write(build_report(report, sig, options, clock.now()))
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
