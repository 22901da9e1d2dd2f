import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from sigtrack import clock
from sigtrack.exports.documents.retro import retro_document
from sigtrack.exports.json import to_json
from sigtrack.exports.markdown import to_markdown
from sigtrack.management import base
from sigtrack.reports.catalog import REPORT_NAMES, build_report
from sigtrack.reports.retro import RetroReport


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
        parser.add_argument("--format", choices=["json", "md"], default="json", type=str.lower)
        parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")

    def handle(self, *, report: str, sig: str | None, output: Path | None, **options: Any) -> None:
        built = build_report(report, sig, options, clock.now())
        is_markdown = options["format"] == "md" and isinstance(built, RetroReport)
        data = to_markdown(retro_document(built)) if is_markdown else to_json(built)  # type: ignore[arg-type]
        if output is None:
            sys.stdout.buffer.write(data)  # UTF-8, whatever the terminal's encoding
            return
        try:
            output.write_bytes(data)
        except OSError as error:
            raise CommandError(f"Cannot write {output}: {error.strerror}.") from None
