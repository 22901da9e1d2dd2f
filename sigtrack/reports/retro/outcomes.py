"""The retro, Trends, the annual report and the plan all count these judged attempts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.funnel import Figure, figures_of
from sigtrack.domain.retro.history import JudgedAttempt, history
from sigtrack.reports.keps.attempts import attempts_of, numbers_in
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.scope import Scope
from sigtrack.store.keps import keps

_KepKey = tuple[int, str | None]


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
    return kep.number, kep.folder
