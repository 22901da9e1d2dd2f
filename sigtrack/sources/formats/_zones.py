"""Read time zones as people name them."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from sigtrack.domain.times import PACIFIC


@dataclass(frozen=True, slots=True)
class Zone:
    name: str  # an IANA name
    literal_hours: int | None = None  # the offset that an abbreviation strictly means

    def instant(self, day: date, clock: time) -> datetime:
        """Go by the wall clock, since people write PST and PDT whatever the season."""
        return datetime.combine(day, clock, ZoneInfo(self.name)).astimezone(UTC)

    def readings(self, day: date, clock: time) -> list[datetime]:
        """Return every instant that the writer could have meant."""
        readings = [self.instant(day, clock)]
        if self.literal_hours is not None:
            literal = timezone(timedelta(hours=self.literal_hours))
            readings.append(datetime.combine(day, clock, literal))
        return readings


UNIVERSAL = Zone("UTC")
ANYWHERE_ON_EARTH = Zone("Etc/GMT+12")  # IANA's sign is the reverse of the usual one

# IST and CST are missing because each names several zones.
_ZONES = {
    "aoe": ANYWHERE_ON_EARTH,
    "anywhere on earth": ANYWHERE_ON_EARTH,
    "utc": UNIVERSAL,
    "gmt": UNIVERSAL,
    "pacific": Zone(PACIFIC.key),
    "pt": Zone(PACIFIC.key),
    "pst": Zone(PACIFIC.key, -8),
    "pdt": Zone(PACIFIC.key, -7),
    "eastern time": Zone("America/New_York"),
    "et": Zone("America/New_York"),
    "est": Zone("America/New_York", -5),
    "edt": Zone("America/New_York", -4),
    "bst": Zone("Europe/London", 1),
    "central european": Zone("Europe/Berlin"),
    "cet": Zone("Europe/Berlin", 1),
    "cest": Zone("Europe/Berlin", 2),
    "poland": Zone("Europe/Warsaw"),
    "jst": Zone("Asia/Tokyo"),
    "kst": Zone("Asia/Seoul"),
}
# "UTC+2" is not UTC.
_ZONE = re.compile(rf"(?<![a-z])({'|'.join(_ZONES)})(?![a-z]| ?[+\u2212-]\d)")


def find_zone(text: str) -> Zone | None:
    if found := _ZONE.search(text.lower()):
        return _ZONES[found[1]]
    return Zone(text) if "/" in text and text in _iana_names() else None


@cache
def _iana_names() -> set[str]:
    return available_timezones()
