"""Find where the sources of outcomes end, if they end before a report's moment."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sigtrack.domain.releases import Release
from sigtrack.domain.times import format_day
from sigtrack.reports.scope import Scope
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.files.versions import file_index

_LONGEST_LULL = timedelta(weeks=18)  # no cycle passes without an edit to some kep.yaml


@dataclass(frozen=True)
class SourceEnd:
    text: str
    brief: str
    at: datetime
    releases: tuple[Release, ...]  # the releases that came out after the source ends

    def cuts_short(self, releases: Collection[Release], end: datetime) -> bool:
        """Tell whether the end cuts off part of a period, whose releases may not all be known."""
        return any(each in self.releases for each in releases) or (not releases and self.at < end)


def source_ends(scope: Scope) -> list[SourceEnd]:
    """Go by what each source holds, since a stale copy is still read without fault."""
    out = {release: at for release, at in sorted(scope.releases.days.items()) if at <= scope.as_of}
    ends = []
    if (last := _last_edit()) and last + _LONGEST_LULL < scope.as_of:
        later = tuple(release for release, at in out.items() if last + _LONGEST_LULL < at)
        day = format_day(last)
        ends.append(
            SourceEnd(f"The KEPs that were read end on {day}.", f"KEPs end {day}", last, later)
        )
    through = scope.releases.public_record.pages_through
    if through and (later := tuple(release for release in out if release > through)):
        text = f"The website that was read, with its gates and announcements, ends with {through}."
        ends.append(SourceEnd(text, f"Website ends with {through}", out[later[0]], later))
    return ends


def _last_edit() -> datetime | None:
    return max((each.start for each in file_index(FileKind.KEP).versions), default=None)
