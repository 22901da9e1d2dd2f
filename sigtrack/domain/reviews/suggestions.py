"""Suggest who could review or approve a pull request."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from sigtrack.domain.reviews.owners import Owners

LATELY = timedelta(days=90)
_HALF_LIFE = timedelta(days=30)
_ELSEWHERE = 0.05  # what an owner's review of other folders counts for
_OUTSIDER = 0.5  # what someone counts for whom OWNERS does not name for the files
_MOST_OF_A_LIST = 0.5  # the largest share that one person is given, however well they fit
# Load counts only by this power, since those who review most are also the likeliest to.
_LOAD_POWER = 0.25
_REGULAR = 3  # the recent reviews that make a regular; each counts less with age
# A change to more folders than this is a sweep, and teaches its reviewers none of them.
_MOST_FOLDERS = 50


@dataclass(frozen=True, slots=True)
class PastReview:
    login: str  # every login in this module is in lower case
    at: datetime
    folders: frozenset[str]


def folders_of(paths: Iterable[str]) -> frozenset[str]:
    folders = frozenset(path.rpartition("/")[0] or "." for path in paths)
    return folders if len(folders) <= _MOST_FOLDERS else frozenset()


def owners_of(paths: Iterable[str], owners: Owners) -> frozenset[str]:
    """Return everyone who may approve or review any of the files."""
    found = {owners.of(path) for path in paths}
    return owners.expand({name for each in found for name in each.approvers | each.reviewers})


class Experience:
    """Experience records who reviewed which folders of one repository lately."""

    def __init__(self, reviews: Iterable[PastReview], as_of: datetime) -> None:
        self._total: dict[str, float] = defaultdict(float)
        self._by_folder: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._reviewed: dict[str, list[frozenset[str]]] = defaultdict(list)
        for review in reviews:
            worth = 0.5 ** ((as_of - review.at) / _HALF_LIFE)
            self._total[review.login] += worth
            self._reviewed[review.login].append(review.folders)
            for folder in review.folders:
                self._by_folder[folder][review.login] += worth

    def is_regular(self, login: str) -> bool:
        return self._total.get(login, 0) >= _REGULAR

    def reviews_by(self, login: str, paths: Iterable[str]) -> int:
        """Count the person's recent reviews that touched the same folders as these files."""
        folders = folders_of(paths)
        return sum(not folders.isdisjoint(each) for each in self._reviewed.get(login, ()))

    def fits(self, paths: Collection[str], owners: Owners) -> dict[str, float]:
        """Score how well each owner or past reviewer of the files knows them."""
        folders, owning = folders_of(paths), owners_of(paths, owners)
        fit: dict[str, float] = defaultdict(float)
        for folder in sorted(folders):
            share = 1 / len(folders)
            for login, worth in self._by_folder.get(folder, {}).items():
                fit[login] += worth * share
        for ownership, count in Counter(map(owners.of, paths)).items():
            share = count / len(paths)
            for login in owners.expand(ownership.nearest):
                fit[login] += share
        for login in fit.keys() - owning:
            fit[login] *= _OUTSIDER
        for login in owning:
            fit[login] += _ELSEWHERE * self._total.get(login, 0)
        return dict(fit)


def best_first(
    fits: Mapping[str, float], loads: Mapping[str, float], among: Collection[str]
) -> list[str]:
    scores = ((-fits[x] / (1 + loads.get(x, 0)) ** _LOAD_POWER, x) for x in fits if x in among)
    return [login for _, login in sorted(scores)]


class Sharing:
    """Share out one repository's pull requests, so that the best reviewer is not given all."""

    def __init__(self, count: int, loads: Mapping[str, float]) -> None:
        self._most = max(int(count * _MOST_OF_A_LIST), 1)
        self._loads = defaultdict(float, loads)
        self._given: Counter[str] = Counter()

    def rank(self, fits: Mapping[str, float], among: Collection[str]) -> list[str]:
        excess = {
            x: count + 1 - self._most for x, count in self._given.items() if count >= self._most
        }
        ranked = best_first(fits, self._loads, among)
        return sorted(ranked, key=lambda login: excess.get(login, 0)) if excess else ranked

    def give(self, login: str, load: float) -> None:
        self._given[login] += 1
        self._loads[login] += load
