from collections.abc import Iterator
from typing import Any

from django.core.management import CommandParser

from sigtrack import clock
from sigtrack.domain.keps.backtest import TrackRecord
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.exports.json import to_json
from sigtrack.management import base
from sigtrack.reports.keps.backtest import CheckpointResult, backtest_report, refresh_backtest
from sigtrack.reports.scope import resolve_scope
from sigtrack.store.items.rebuild import is_as_configured

_ROW = "{:<21}{:>7}{:>9}{:>12}{:>8}{:>11}{:>9}{:>11}{:>9}  {}"
_HEADS = ("judged", "flagged", "and missed", "missed", "precision", "recall", "base rate", "lift")
_CAVEAT = (
    "Pull requests' descriptions, changed files and OWNERS are known only for today, "
    "and are used for every date."
)


class Command(base.Command):
    help = "Measure the slip-risk signals against past releases."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--sig", help="node or sig-node; default: all, which also updates what pages show"
        )
        parser.add_argument("--format", choices=["text", "json"], default="text", type=str.lower)

    def handle(self, *, sig: str | None, **options: Any) -> None:
        # What pages show must rest on the stored history, and not on this run's own.
        is_kept = is_as_configured()
        with self.reading():
            scope = resolve_scope(sig or ALL_SIGS, {}, clock.now())
            is_kept &= scope.sig.name == ALL_SIGS
            report = refresh_backtest(scope.as_of) if is_kept else backtest_report(scope)
        if options["format"] == "json":
            self.stdout.write(to_json(report).decode())
        elif report.replays:
            tables = ["\n".join(_table(result)) for result in report.checkpoints]
            self.stdout.write("\n\n".join([*tables, _CAVEAT]))
        else:
            self.stdout.write("No finished release has a KEP to replay. Run `sigtrack sync` first.")


def _table(result: CheckpointResult) -> Iterator[str]:
    if not result.releases:
        yield f"{result.checkpoint.label}: no KEP was in flight."
        return
    yield (
        f"{result.checkpoint.label}, {result.releases[0]} to {result.releases[-1]}: "
        f"{result.in_flight} in flight, {result.outcome_unknown} left out as outcome unknown"
    )
    yield _ROW.format("signal", *_HEADS, "beats base rate")
    for name, record in result.signals.items():
        yield _ROW.format(name, *_cells(record))


def _cells(record: TrackRecord) -> list[str]:
    rates = (record.precision, record.recall, record.base_rate, record.lift)
    counts = (record.judged, record.flagged, record.flagged_and_missed, record.missed)
    verdict = "yes" if record.beats_base_rate else "no"
    return [
        *map(str, counts),
        *("unknown" if rate is None else f"{rate:.2f}" for rate in rates),
        verdict if record.judged else "unknown",
    ]
