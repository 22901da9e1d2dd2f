"""Give a pull request's chance of merging in time, from its repository's own past."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from operator import attrgetter

from django.conf import settings

from sigtrack.domain.forecast.cases import WEEK, described, kind_of, noon_of, week_of
from sigtrack.domain.forecast.odds import (
    LEARNING_WEEKS,
    RECORD_WEEKS,
    Cases,
    Record,
    Share,
    Table,
    chance_of_all,
    share_of,
    weeks_to_decide,
)
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.items import Ref, Role, State
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.reviews.bandwidth import size_of
from sigtrack.domain.schedule import Deadline, Phase, Schedule
from sigtrack.domain.statistics import Duration, Percentile, percentile
from sigtrack.domain.times import BEGINNING, FOREVER, format_day
from sigtrack.domain.wording import percent
from sigtrack.store import sources
from sigtrack.store.cache import Version, cached
from sigtrack.store.items import forecast

USUAL_DAYS = 14
UNLIKELY = 0.5
_WAITS_OVER = timedelta(days=90)
_FEWEST_WAITS = 10


@dataclass(frozen=True)
class Forecast:
    """This is all that one repository's past says about some number of days."""

    record: Record
    withheld: str | None
    table: Table

    def share(self, pull: ItemAsOf, as_of: datetime) -> Share | None:
        kind = None if self.withheld else kind_of(pull, as_of, settings.SIGTRACK.labels)
        return share_of(kind, self.table) if kind else None


@dataclass(frozen=True, slots=True)
class Outlook:
    """An outlook gives the chance that all of some pull requests merge in time."""

    chance: float
    weakest: Ref
    past: str  # what became of those like the weakest
    present: str  # what makes it like them

    @property
    def why(self) -> str:
        return f"{self.past} {self.present}"

    @property
    def is_unlikely(self) -> bool:
        return self.chance < UNLIKELY

    def by(self, deadline: Phase) -> str:
        return f"Chance of merging by {deadline.phrase}: {percent(self.chance)}. {self.why}"


@dataclass(frozen=True, slots=True)
class UsualWait:
    median: Percentile
    pull_requests: int
    size: str | None  # the size that they share, if enough do

    def __str__(self) -> str:
        days, whose = (
            self.median.days,
            f"size/{self.size} pull requests" if self.size else "pull requests",
        )
        time = f"{days:g} day{'s' * (days != 1)}" if days >= 1 else "a day"
        verb = "had no review after" if self.median.at_least else "were first reviewed within"
        return f"Half of the last {self.pull_requests:,} {whose} here {verb} {time}."


@cached()
def forecast_of(repo: str, as_of: datetime, days: int) -> Forecast:
    since, through = _read_between(repo)
    decided = min(as_of, through + WEEK) - timedelta(days)
    found = _fitted(repo, week_of(since) + 1, week_of(decided), days)
    withheld = staleness(repo, as_of) or (None if days else "The deadline is under a day away.")
    return replace(found, withheld=withheld) if withheld else found


def staleness(repo: str, as_of: datetime) -> str | None:
    """Say when the data ends, if that is too long before the moment to foresee anything."""
    _, through = _read_between(repo)
    return f"Nothing is known after {format_day(through)}." if as_of > through + WEEK else None


def days_until(deadline: Deadline, as_of: datetime) -> int:
    return (deadline.at - as_of).days


def deadline_ahead(schedule: Schedule | None, as_of: datetime) -> Deadline | None:
    """Return the code freeze, or the release where there is none, unless it has passed."""
    deadline = schedule and (schedule.get(Phase.CODE_FREEZE) or schedule.get(Phase.RELEASE))
    return deadline if deadline and deadline.at > as_of else None


def outlook_of(
    pulls: Collection[ItemAsOf], as_of: datetime, days: int, *, names_them: bool = False
) -> Outlook | None:
    """Return None unless each of the pull requests has a forecast."""
    known = [(share, pull) for pull in pulls if (share := _share(pull, as_of, days))]
    if not known or len(known) < len(pulls):
        return None
    share, pull = min(known, key=lambda pair: (pair[0].chance, pair[1].ref))
    name = f"#{pull.ref.number}" if names_them else "it"
    past = f"Of {share.cases:,} like {name}, {share.merged:,} merged in time."
    if len(known) > 1:
        past = f"That is for {len(known)} pull requests, and {name} is the least likely. {past}"
    return Outlook(
        round(chance_of_all([each.chance for each, _ in known]), 3),
        pull.ref,
        past,
        described(pull, as_of, settings.SIGTRACK.labels, share.kind),
    )


def _share(pull: ItemAsOf, as_of: datetime, days: int) -> Share | None:
    """More time cannot lower a chance, though other days are counted over other weeks."""
    own, usual = (
        forecast_of(pull.ref.repo, as_of, x).share(pull, as_of) for x in (days, USUAL_DAYS)
    )
    if own is None or usual is None:
        return own
    return (max if days > USUAL_DAYS else min)(own, usual, key=attrgetter("chance"))


def open_code(facts: KepFacts) -> list[ItemAsOf]:
    """Return a KEP's open code, or none if some of its code has not been fetched."""
    code = [x for x in facts.live(Role.CODE) if x.implements and x.state is not State.MERGED]
    pulls = [link.item for link in code if link.item and not link.item.is_cherry_pick]
    return pulls if all(link.item for link in code) else []


def kep_outlook(facts: KepFacts) -> tuple[Outlook, Phase] | None:
    if (deadline := deadline_ahead(facts.attempt.schedule, facts.as_of)) is None:
        return None
    days = days_until(deadline, facts.as_of)
    outlook = outlook_of(open_code(facts), facts.as_of, days, names_them=True)
    return (outlook, deadline.name) if outlook else None


def usual_wait(pull: ItemAsOf, as_of: datetime) -> UsualWait | None:
    """Return how long the repository's recent pull requests of its size waited for a review."""
    waits = _recent_waits(pull.ref.repo, as_of)
    for size in (size_of(pull.snapshot.labels), None):
        alike = [wait for labels, wait in waits if size in (None, size_of(labels))]
        if sum(wait.is_over for wait in alike) >= _FEWEST_WAITS and (
            median := percentile(alike, 50)
        ):
            return UsualWait(median, len(alike), size)
    return None


@cached()
def _recent_waits(repo: str, as_of: datetime) -> tuple[tuple[frozenset[str], Duration], ...]:
    since = max(as_of - _WAITS_OVER, _read_between(repo)[0])
    return tuple(forecast.waits_for_a_review(repo, since, as_of))


def yearly_records(as_of: datetime) -> Iterator[tuple[str, int, Record]]:
    """Yield each repository's record for each calendar year in which it had forecasts."""
    for repo, first in forecast.first_weeks().items():
        since, through = _read_between(repo)
        decided = min(as_of, through) - timedelta(USUAL_DAYS)
        weeks = range(max(first, week_of(since) + 1), week_of(decided) + 1)
        cases = Cases(forecast.runs(repo, weeks), weeks, USUAL_DAYS)
        for year in range(noon_of(weeks.start).year, decided.year + 1):
            start, stop = (week_of(datetime(x, 1, 1, tzinfo=UTC)) + 1 for x in (year, year + 1))
            if (record := cases.record(range(start, min(stop, weeks.stop)))).forecasts:
                yield repo, year, record


@cached(Version.DATA)
def _fitted(repo: str, first_week: int, last_week: int, days: int) -> Forecast:
    """Fit on the weeks whose cases have been decided, of which the last is given."""
    judged = range(last_week - RECORD_WEEKS + 1, last_week + 1)
    needed = judged.start - weeks_to_decide(days) - LEARNING_WEEKS + 1
    weeks = range(max(needed, first_week), judged.stop)
    cases = Cases(forecast.runs(repo, weeks), weeks, days)
    record, [table] = cases.record(judged), cases.tables(judged[-1:])
    return Forecast(record, record.doubt, table)


def _read_between(repo: str) -> tuple[datetime, datetime]:
    """Before a backfill's start, we hold only what outlasted it, which would teach despair."""
    rows = [] if settings.SIGTRACK.demo else [x for x in sources.covered() if x.repo == repo]
    return (
        min((row.since for row in rows if row.since), default=BEGINNING),
        max((row.through for row in rows), default=FOREVER),
    )
