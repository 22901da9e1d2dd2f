"""Work out the shipped rate, and whether it is really changing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb

from sigtrack.domain.releases import Release
from sigtrack.domain.wording import Labelled, counted

_FEWEST = 5  # known outcomes on each side of a comparison
_CHANCE = 0.05  # a gap that chance gives more often than this is noise


class Direction(Labelled):
    BETTER = "better"
    WORSE = "worse"
    NO_CLEAR_CHANGE = "no_clear_change"
    TOO_LITTLE_TO_TELL = "too_little_to_tell"


@dataclass(frozen=True, slots=True)
class Outcomes:
    shipped: int
    missed: int
    unknown: int

    @property
    def known(self) -> int:
        return self.shipped + self.missed

    @property
    def rate(self) -> int | None:
        """Return the percentage that shipped, of those whose outcome is known."""
        return round(100 * self.shipped / self.known) if self.known else None

    @property
    def bounds(self) -> tuple[float, float]:
        """Return the share that shipped if none of the unknown did, and if all did."""
        total = self.known + self.unknown
        return self.shipped / total, (self.shipped + self.unknown) / total


@dataclass(frozen=True, slots=True)
class Trend:
    direction: Direction
    text: str


def trend(releases: Mapping[Release, Outcomes]) -> Trend:
    """Compare the later half of the releases with the earlier. One release alone is too noisy."""
    order = sorted(release for release, each in releases.items() if each.known or each.unknown)
    halves = order[: (len(order) + 1) // 2], order[(len(order) + 1) // 2 :]
    before, after = (_sum([releases[release] for release in half]) for half in halves)
    if min(before.known, after.known) < _FEWEST:
        both = _sum([before, after])
        so_far = f"{_said(both, order)}. " if both.known else ""
        needed = f"A comparison needs two periods with {_FEWEST} known outcomes each."
        return Trend(Direction.TOO_LITTLE_TO_TELL, so_far + needed)
    text = (
        f"{_said(after, halves[1])}, against {before.rate}% "
        f"({before.shipped} of {before.known}) in {_span(halves[0])}."
    )
    if before.rate == after.rate:
        return Trend(Direction.NO_CLEAR_CHANGE, text)
    if _chance(before, after) >= _CHANCE:
        return Trend(Direction.NO_CLEAR_CHANGE, f"{text} A gap of that size could be chance.")
    if after.bounds[0] > before.bounds[1]:
        return Trend(Direction.BETTER, text)
    if after.bounds[1] < before.bounds[0]:
        return Trend(Direction.WORSE, text)
    unknown = counted(before.unknown + after.unknown, "unknown outcome")
    return Trend(Direction.NO_CLEAR_CHANGE, f"{text} The {unknown} could close that gap.")


def _sum(parts: Sequence[Outcomes]) -> Outcomes:
    return Outcomes(
        sum(x.shipped for x in parts), sum(x.missed for x in parts), sum(x.unknown for x in parts)
    )


def _said(outcomes: Outcomes, releases: Sequence[Release]) -> str:
    known = counted(outcomes.known, "known outcome")
    return f"{outcomes.rate}% shipped in {_span(releases)} ({outcomes.shipped} of {known})"


def _span(releases: Sequence[Release]) -> str:
    first, last = releases[0], releases[-1]
    return str(first) if first == last else f"{first} to {last}"


def _chance(before: Outcomes, after: Outcomes) -> float:
    """Return how often chance alone gives so uneven a split, by Fisher's exact test."""
    shipped = before.shipped + after.shipped
    ways = [comb(before.known, n) * comb(after.known, shipped - n) for n in range(shipped + 1)]
    return sum(each for each in ways if each <= ways[before.shipped]) / sum(ways)
