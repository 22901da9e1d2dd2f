"""The judged attempts that the retro, Trends, the annual report and the plan all count."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.figures import Figure, figures_of
from sigtrack.domain.retro.history import JudgedAttempt, history
from sigtrack.reports.keps.attempts import attempts_of, release_work
from sigtrack.reports.keps.facts import outcome_facts
from sigtrack.reports.scope import Scope
from sigtrack.store.keps import keps

_KepKey = tuple[int, str | None]


class Histories:
    """The SIG's KEPs in some releases, and any `others`, each with its whole history.

    A history has every release and every SIG, since a KEP can slip and then change hands.
    """

    def __init__(
        self, releases: Collection[Release], scope: Scope, others: Collection[int] = ()
    ) -> None:
        self._ours = {
            release: [
                each
                for each in release_work(replace(scope, chosen_release=release)).attempts
                if scope.covers(each.owners(scope.as_of))
            ]
            for release in releases
        }
        ours = [each for attempts in self._ours.values() for each in attempts]
        self.keps = keps.keps({*others, *(each.kep.number for each in ours)}, scope.as_of)
        attempts = {(_key(x.kep), x.release): x for x in (*attempts_of(self.keps, scope), *ours)}
        facts: dict[_KepKey, list[KepFacts]] = defaultdict(list)
        for each in outcome_facts(list(attempts.values()), scope):
            facts[_key(each.attempt.kep)].append(each)
        self._by_kep = {key: history(found) for key, found in facts.items()}

    def of(self, kep: Kep) -> tuple[JudgedAttempt, ...]:
        return self._by_kep.get(_key(kep), ())

    def at(self, release: Release) -> list[JudgedAttempt]:
        """Return the SIG's attempts at one of the releases."""
        return list(map(self._judged, self._ours[release]))

    def _judged(self, attempt: Attempt) -> JudgedAttempt:
        return next(each for each in self.of(attempt.kep) if each.release == attempt.release)


def tally(attempts: Iterable[JudgedAttempt]) -> Counter[Figure]:
    return Counter(figure for each in attempts for figure in figures_of(each))


def _key(kep: Kep) -> _KepKey:
    return kep.number, kep.folder
