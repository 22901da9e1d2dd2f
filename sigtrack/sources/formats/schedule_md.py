"""Read a release's deadlines, from the timeline table of `releases/release-1.N/README.md`."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Deadline, Phase, Schedule
from sigtrack.domain.times import PACIFIC, end_of_day, end_of_day_anywhere, format_day
from sigtrack.sources.formats._dates import WrittenDay, find_clock, find_day, find_midcycle
from sigtrack.sources.formats._findings import Findings, quoted, too_long
from sigtrack.sources.formats._schedule_rows import Row, phases_named, read_rows
from sigtrack.sources.formats._values import WEEKDAYS, is_filler
from sigtrack.sources.formats._zones import ANYWHERE_ON_EARTH, UNIVERSAL, find_zone
from sigtrack.sources.formats.parsed import Parsed

MAX_CHARACTERS = 200_000  # real schedules reach 18,000

_FIRST_WITH_MARKDOWN_TABLE = Release(1, 11)
_ESSENTIAL = (Phase.CYCLE_START, Phase.ENHANCEMENTS_FREEZE, Phase.CODE_FREEZE, Phase.RELEASE)
_FARTHEST_FROM_MIDCYCLE = timedelta(days=240)
_TOLERANCE = timedelta(minutes=1)  # 23:59 and midnight are the same deadline
# A cell states one moment in several zones: "01:00 UTC Friday … / 18:00 PDT Thursday …".
_HALVES = re.compile(r"(?<!\d)/|/(?!\d)")
_ALL_ARE_AOE = re.compile(
    r"\b(?:deadlines|dates|times) are [^.|\n]{0,40}(?:AoE|Anywhere on Earth)", re.IGNORECASE
)
_NO_DATE_YET = re.compile(r"\btb[acd]\b|^week \d+$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Half:
    """A half is one statement of a deadline."""

    day: date
    readings: list[datetime]  # the likeliest first; none if it gives no time
    in_utc: bool = False

    def allows(self, at: datetime) -> bool:
        return not self.readings or any(abs(at - each) <= _TOLERANCE for each in self.readings)


@dataclass(frozen=True, slots=True)
class _Moment:
    """A moment is what one row says."""

    line: int
    days: tuple[date, ...]  # one for each half
    at: datetime | None

    def agrees_with(self, other: "_Moment") -> bool:
        if self.at and other.at:
            return abs(self.at - other.at) <= _TOLERANCE
        return not set(self.days).isdisjoint(other.days)

    def as_deadline(self, phase: Phase, *, ends_anywhere: bool) -> Deadline:
        day = self.days[0]
        is_aoe = ends_anywhere and phase not in (Phase.CYCLE_START, Phase.RELEASE)
        end = end_of_day_anywhere(day) if is_aoe else end_of_day(day, PACIFIC)
        return Deadline(phase, day, self.at or end, self.at is not None)

    def __str__(self) -> str:
        if self.at:
            return f"{format_day(self.at)} {self.at:%H:%M} UTC"
        return format_day(self.days[0])


def parse_schedule(text: str, release: Release, committed_on: date) -> Parsed[Schedule]:
    """Read a schedule. `committed_on` only helps to supply a year where the file gives none."""
    findings = Findings()
    if len(text) > MAX_CHARACTERS:
        findings.add(too_long(MAX_CHARACTERS))
        return findings.attach_to(None)
    timeline, summary = read_rows(text)
    if not timeline:
        if release >= _FIRST_WITH_MARKDOWN_TABLE:
            findings.add("Found no timeline: a Markdown table with the columns What and When.")
        return findings.attach_to(None)

    rows = _by_phase(timeline, release)
    summary_rows = _by_phase(summary, release)
    for phase in set(_ESSENTIAL) - {phase for phase, _ in rows}:
        findings.add(f"The timeline has no row for: {phase.label}.")

    every_row = timeline + [row for _, row in summary_rows]
    days = [day for row in every_row for _, day in _dated_halves(row)]
    midcycle = find_midcycle(days, text, release, committed_on, findings)
    reader = _RowReader(midcycle or committed_on, findings)
    moments = _read_timeline(rows, reader, findings)
    _check_summary(summary_rows, moments, reader, findings)

    is_aoe = bool(_ALL_ARE_AOE.search(text))
    deadlines = [moments[x].as_deadline(x, ends_anywhere=is_aoe) for x in Phase if x in moments]
    deadlines.sort(key=lambda deadline: deadline.at)
    return findings.attach_to(Schedule(release, tuple(deadlines)))


class _RowReader:
    def __init__(self, midcycle: date, findings: Findings) -> None:
        self._midcycle = midcycle
        self._findings = findings

    def read(self, row: Row) -> _Moment | None:
        dated = _dated_halves(row)
        if not dated and not (is_filler(row.when) or _NO_DATE_YET.search(row.when)):
            message = f"{quoted(row.when)} is not a date. Write it like Friday 9th July 2021."
            self._findings.add(message, row.line)
        halves = [
            self._half(text, day, row)
            for text, written in dated
            if (day := self._place(written, text, row.line))
        ]
        if not halves:
            return None
        timed = sorted((half for half in halves if half.readings), key=lambda half: not half.in_utc)
        at = timed[0].readings[0] if timed else None
        moment = _Moment(row.line, tuple(half.day for half in halves), at)
        if at and not all(half.allows(at) for half in halves):
            self._findings.add(f"The times in this line disagree. {moment} was used.", row.line)
        return moment

    def _half(self, text: str, day: date, row: Row) -> _Half:
        clock, zone = find_clock(text), find_zone(text)
        if clock is None and zone is None and "/" not in row.when:
            # Up to 1.23 the time is beside the name: "Begin Code Freeze (18:00 PDT)".
            clock, zone = find_clock(row.what), find_zone(row.what)
        if zone == ANYWHERE_ON_EARTH:
            midnight = zone.instant(day + timedelta(days=1), time())
            # A clock time that is followed by UTC restates the end of the day.
            own_clock = None if re.search(r"\d ?utc", text.lower()) else clock
            return _Half(day, [zone.instant(day, own_clock) if own_clock else midnight])
        if clock and zone:
            return _Half(day, zone.readings(day, clock), in_utc=zone == UNIVERSAL)
        if clock:
            self._findings.add(f"Ignored {clock:%H:%M}: give its time zone, like UTC.", row.line)
        return _Half(day, [])

    def _place(self, written: WrittenDay, text: str, line: int) -> date | None:
        nearest = written.near(self._midcycle)
        day = written.as_stated() if written.year else nearest
        if day and abs(day - self._midcycle) <= _FARTHEST_FROM_MIDCYCLE:
            if written.weekday not in {None, day.weekday()}:
                message = f"{format_day(day)} is a {WEEKDAYS[day.weekday()]}. Check the date."
                self._findings.add(message, line)
            return day
        stated = quoted(text.strip())
        if nearest and nearest.weekday() == written.weekday:
            self._findings.add(f"The year of {stated} was read as {nearest.year}.", line)
            return nearest
        self._findings.add(f"Ignored {stated}: it is not a day of this release cycle.", line)
        return None


def _dated_halves(row: Row) -> list[tuple[str, WrittenDay]]:
    return [(text, day) for text in _HALVES.split(row.when) if (day := find_day(text))]


def _by_phase(rows: list[Row], release: Release) -> list[tuple[Phase, Row]]:
    return [(phase, row) for row in rows for phase in phases_named(row.what, release)]


def _read_timeline(
    rows: list[tuple[Phase, Row]], reader: _RowReader, findings: Findings
) -> dict[Phase, _Moment]:
    moments: dict[Phase, _Moment] = {}
    for phase, row in rows:
        if moment := reader.read(row):
            first = moments.setdefault(phase, moment)
            if not first.agrees_with(moment):
                findings.add(f"{phase.label} is listed twice. {first} was used.", row.line)
    return moments


def _check_summary(
    rows: list[tuple[Phase, Row]],
    timeline: dict[Phase, _Moment],
    reader: _RowReader,
    findings: Findings,
) -> None:
    for phase, row in rows:
        used = timeline.get(phase)
        summarised = reader.read(row) if used and find_day(row.when) else None
        if used and summarised and not used.agrees_with(summarised):
            findings.add(
                f"{phase.label} is {summarised} in the summary, but {used} in the timeline "
                f"(line {used.line}), which was used.",
                row.line,
            )
