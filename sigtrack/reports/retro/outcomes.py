"""Gather the judged attempts that reports count, and say where their sources end.

The retro, Trends, the annual report and the plan all count these same attempts.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.project import KepId
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.funnel import Figure, figures_of
from sigtrack.domain.retro.history import JudgedAttempt, history
from sigtrack.domain.times import format_day
from sigtrack.reports.keps.attempts import attempts_of, numbers_in
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.scope import Scope
from sigtrack.store.cache import Version, cached
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.files.versions import file_index
from sigtrack.store.keps import keps

_KepKey = tuple[KepId, str | None]

_LONGEST_LULL = timedelta(weeks=18)  # no cycle passes without an edit to some kep.yaml


class Histories:
    """This holds the SIG's KEPs in some releases, and any `others`, each with its whole history.

    A history has every release and every SIG, since a KEP can slip and then change hands.
    """

    def __init__(
        self, releases: Collection[Release], scope: Scope, others: Collection[int] = ()
    ) -> None:
        self.keps = keps.keps({*others, *numbers_in(releases, scope)}, scope.as_of)
        self._facts: dict[_KepKey, list[KepFacts]] = defaultdict(list)
        self._keps_at: dict[Release, list[Kep]] = defaultdict(list)
        for each in outcome_facts(attempts_of(self.keps, scope), scope):
            self._facts[_key(each.attempt.kep)].append(each)
            if scope.covers(each.attempt.owners(scope.as_of)):
                self._keps_at[each.attempt.release].append(each.attempt.kep)
        self._judged: dict[_KepKey, tuple[JudgedAttempt, ...]] = {}

    def of(self, kep: Kep) -> tuple[JudgedAttempt, ...]:
        if (key := _key(kep)) not in self._judged:
            self._judged[key] = history(self._facts[key])
        return self._judged[key]

    def at(self, release: Release) -> list[JudgedAttempt]:
        """Return the SIG's attempts at one of the releases."""
        return [x for kep in self._keps_at[release] for x in self.of(kep) if x.release == release]


def tally(attempts: Iterable[JudgedAttempt]) -> Counter[Figure]:
    return Counter(figure for each in attempts for figure in figures_of(each))


def _key(kep: Kep) -> _KepKey:
    return kep.id, kep.folder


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


@cached(Version.GIT)
def _last_edit() -> datetime | None:
    return max((each.start for each in file_index(FileKind.KEP).versions), default=None)
