"""Measure the merge forecast and the burndown's projection on real histories."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from statistics import fmean
from typing import NamedTuple

from benchmarks.measuring import print_table
from benchmarks.scratch import configure
from sigtrack import clock
from sigtrack.config import ConfigFile
from sigtrack.domain.burndown.projection import ProjectedRange
from sigtrack.domain.items import ItemType, State
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.domain.wording import spelled
from sigtrack.reports.burndown.cycle import cycle_of
from sigtrack.reports.burndown.outlook import projection_of
from sigtrack.reports.forecast import USUAL_DAYS, outlook_of
from sigtrack.reports.scope import resolve_scope
from sigtrack.store.cache import memoizing
from sigtrack.store.items import by_sig
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.items.selection import Selection
from sigtrack.sync import archives
from tests.shared_data import DATA

KUEUE = DATA / "github" / "kueue.jsonl.gz"
_BITCOIN = "bitcoin/bitcoin"
_SAMPLES = {
    "kueue": ("kubernetes-sigs/kueue", (2024, 2025)),
    "bitcoin-milestones": (_BITCOIN, (2019, 2020)),
    "mathlib4-timelines": ("leanprover-community/mathlib4", (2024,)),
}
_FEWEST_PULLS = 25  # in a milestone that is worth a burndown
_BUSY = 3  # arrivals and departures in a week


class Score(NamedTuple):
    asked: int
    spoke: int
    skill: float | None = None
    worst_fifth: float | None = None


class Trial(NamedTuple):
    left: int
    said: ProjectedRange | None
    truth: int


def run(_: Namespace) -> None:
    if not KUEUE.is_file():
        print("\nSkipped: SIGTRACK_TEST_DATA names no folder with github/*.jsonl.gz.")
        return
    rows = []
    for name, (repo, years) in _SAMPLES.items():
        archives.load(KUEUE.with_stem(f"{name}.jsonl"), clock.now())
        for year in years:
            score = weekly_chances(repo, year)._asdict()
            figures = {
                spelled(x): "" if y is None else f"{y:,.{2 * (y % 1 > 0)}f}"
                for x, y in score.items()
            }
            rows.append({"Repository": repo, "Year": str(year)} | figures)
    print_table("The chance of merging within 14 days, asked each Monday", rows)
    rows = [
        {"In the last twelve busy weeks": name}
        | _summary(list(projections(lambda file: configure(file=file), weeks_after)))
        for name, weeks_after in (("The question", 0), ("The freeze", 3))
    ]
    print_table("Bitcoin's milestones, three weeks before a freeze", rows)


@memoizing()
def weekly_chances(repo: str, year: int) -> Score:
    """Ask on Mondays, since the forecast learns from Wednesdays."""
    asked, trials = 0, []
    for week in range(1, 53):
        at = datetime.fromisocalendar(year, week, 1).replace(hour=12, tzinfo=UTC)
        opened = by_sig.open_items(Selection(ALL_SIGS, (repo,)), at, ItemType.PR)
        pulls = [pull for pull in opened if not pull.is_cherry_pick]
        later = items_as_of([pull.ref for pull in pulls], at + timedelta(USUAL_DAYS))
        asked += len(pulls)
        trials += [
            (outlook.chance, later[pull.ref].snapshot.state is State.MERGED)
            for pull in pulls
            if (outlook := outlook_of([pull], at, USUAL_DAYS))
        ]
    if len({merged for _, merged in trials}) < 2:
        return Score(asked, len(trials))
    rate, count = fmean(merged for _, merged in trials), len(trials)
    trials.sort(key=lambda trial: trial[0])
    fifths = (trials[count * n // 5 : count * (n + 1) // 5] for n in range(5))
    return Score(
        asked,
        count,
        1 - fmean((chance - merged) ** 2 for chance, merged in trials) / (rate * (1 - rate)),
        max(abs(fmean(chance - merged for chance, merged in fifth)) for fifth in fifths),
    )


def projections(use: Callable[[ConfigFile], None], weeks_after: int) -> Iterator[Trial]:
    """Ask each milestone about a freeze that the settings put three weeks after the question."""
    whole = resolve_scope(ALL_SIGS, {"repo": _BITCOIN}, clock.now())
    cycles = {x: cycle_of(whole.but(release=x)) for x in whole.releases.published}
    for release, cycle in cycles.items():
        if len(cycle.items[ItemType.PR]) < _FEWEST_PULLS:
            continue
        days = cycle.open_pulls(cycle.instants)
        busy = [
            cycle.instants[end]
            for end in range(len(days) - 1, 7, -7)
            if sum(len(days[n] ^ days[n - 1]) for n in range(end - 6, end + 1)) >= _BUSY
        ]
        for at in (moment - timedelta(weeks=weeks_after) for moment in busy[:12]):
            freeze = at + timedelta(weeks=3)
            table = {"releases": {str(release): {"code_freeze": freeze.date()}}}
            use(ConfigFile(repos={_BITCOIN: table}))
            with memoizing():
                scope = resolve_scope(ALL_SIGS, {"repo": _BITCOIN, "release": str(release)}, at)
                said = projection_of(cycle_of(scope)).at_freeze
            yield Trial(len(cycle.open_pulls([at])[0]), said, len(cycle.open_pulls([freeze])[0]))
    use(ConfigFile())


def _summary(trials: list[Trial]) -> dict[str, str]:
    said = [(x.left, x.said, x.truth) for x in trials if x.said]
    return {
        "Asked": str(len(trials)),
        "Spoke": f"{len(said) / len(trials):.0%}",
        "Range held": f"{fmean(x.low <= truth <= x.high for _, x, truth in said):.0%}",
        "Width": f"{fmean(x.high - x.low for _, x, _ in said):.1f}",
        "Error": f"{fmean(abs(x.expected - truth) for _, x, truth in said):.2f}",
        "No change": f"{fmean(abs(left - truth) for left, _, truth in said):.2f}",
    }
