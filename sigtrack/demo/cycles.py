"""Every release cycle has the same shape, so stories count in days of a cycle."""

from calendar import FRIDAY
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Self

from sigtrack.domain.releases import Release

MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)

# Days since the cycle's first Monday, 00:00 UTC. A day Anywhere on Earth ends at noon UTC.
PRR_FREEZE = 25.5
ENHANCEMENTS_FREEZE = 32.5
DOCS_PLACEHOLDER = 51.5
CODE_FREEZE = 67.5
DOCS_READY = 79.5
DOCS_FREEZE = 86.5
RELEASE_DAY = 100
THAW = 101
CYCLE_DAYS = 119

CURRENT = Release(1, 52)
SCHEDULED = (CURRENT + -2, CURRENT + -1, CURRENT)


@dataclass(frozen=True, slots=True)
class DemoRelease:
    release: Release
    start: datetime

    @classmethod
    def current(cls, now: datetime) -> Self:
        """Return the cycle whose code freeze is the Friday 9 to 15 days away, on day 52 to 58."""
        earliest = datetime.combine(now.astimezone(UTC).date(), time(12), UTC) + 9 * DAY
        freeze = earliest + (FRIDAY - earliest.weekday()) % 7 * DAY
        return cls(CURRENT, freeze - CODE_FREEZE * DAY)

    def day(self, number: float) -> datetime:
        return self.start + number * DAY

    def of(self, release: Release) -> "DemoRelease":
        """Return the cycle of another release on the same calendar."""
        return DemoRelease(release, self.day((release.minor - self.release.minor) * CYCLE_DAYS))

    def around(self, moment: datetime) -> "DemoRelease":
        """Return the cycle that last began before `moment`."""
        return self.of(self.release + (moment - self.start) // (CYCLE_DAYS * DAY))
