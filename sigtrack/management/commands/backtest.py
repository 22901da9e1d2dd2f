from collections.abc import Iterator, Sequence
from typing import Any

from django.core.management import CommandParser

from sigtrack import clock
from sigtrack.domain.keps.backtest import TrackRecord
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.exports.json import to_json
from sigtrack.management import base
from sigtrack.reports.forecast import USUAL_DAYS
from sigtrack.reports.keps.backtest import (
    CheckpointResult,
    YearOfForecasts,
    backtest_report,
    refresh_backtest,
)
from sigtrack.reports.scope import resolve_scope
from sigtrack.store.items.rebuild import is_as_configured

_ROW = "{:<21}{:>7}{:>9}{:>12}{:>8}{:>11}{:>9}{:>11}{:>9}  {}"
_HEADS = ("judged", "flagged", "and missed", "missed", "precision", "recall", "base rate", "lift")
_NO_KEPS = "No finished release has a KEP to replay. For the slip signals, run `sigtrack sync`."
_CAVEAT = (
    "Pull requests' descriptions, changed files and OWNERS are known only for today, "
    "and are used for every date."
)


class Command(base.Command):
    help = "Measure the merge forecast and the slip-risk signals against the past."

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
            return
        tables = [_forecasts(report.merge_forecasts)] if report.merge_forecasts else []
        if report.replays:
            tables += [*map(_table, report.checkpoints), iter([_CAVEAT])]
        else:
            tables.append(iter([_NO_KEPS]))
        self.stdout.write("\n\n".join(map("\n".join, tables)))


def _forecasts(years: Sequence[YearOfForecasts]) -> Iterator[str]:
    width = max(len(each.repo) for each in years)
    yield f"The chance of merging within {USUAL_DAYS} days, asked each Wednesday:"
    yield f"{'repository':<{width}}  year  forecasts    skill  said/happened, by band"
    for each in years:
        record = each.record
        skill = "unknown" if record.skill is None else f"{record.skill:z.2f}"
        bands = "  ".join(f"{band.said:.2f}/{band.happened:.2f}" for band in record.bands)
        yield f"{each.repo:<{width}}  {each.year}  {record.forecasts:>9}  {skill:>7}  {bands}"


def _table(result: CheckpointResult) -> Iterator[str]:
    if not result.releases:
        yield f"{result.checkpoint.label}: no KEP was in flight."
        return
    yield (
        f"{result.checkpoint.label}, {result.releases[0]} to {result.releases[-1]}: "
        f"{result.in_flight} in flight, {result.outcome_unknown} left out as outcome unknown"
    )
    yield _ROW.format("signal", *_HEADS, "shows")
    for name, record in result.signals.items():
        yield _ROW.format(name, *_cells(record))


def _cells(record: TrackRecord) -> list[str]:
    rates = (record.precision, record.recall, record.base_rate, record.lift)
    counts = (record.judged, record.flagged, record.flagged_and_missed, record.missed)
    verdict = "yes" if record.shows else "no"
    return [
        *map(str, counts),
        *("unknown" if rate is None else f"{rate:.2f}" for rate in rates),
        verdict if record.judged else "unknown",
    ]
