"""Who could review or approve a pull request. docs/triage.md says how well this has done."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sigtrack.domain.owners import Owners

LATELY = timedelta(days=90)
_HALF_LIFE = timedelta(days=30)
_ELSEWHERE = 0.05  # what an owner's review of other folders counts for
_OUTSIDER = 0.5  # what someone counts for whom OWNERS does not name for the files
_MOST_OF_A_LIST = 0.5  # for one person, however well they fit
# Load counts only by this power, since those who review most are also the likeliest to.
_LOAD_POWER = 0.25
_REGULAR = 3  # recent reviews, each less with age
# A change to more folders than this is a sweep, and teaches its reviewers none of them.
_MOST_FOLDERS = 50


@dataclass(frozen=True, slots=True)
class PastReview:
    login: str  # in lower case, as all are here
    at: datetime
    folders: frozenset[str]


@dataclass(frozen=True, slots=True)
class Candidate:
    login: str
    fit: float
    reviews: int  # of the same folders, lately
    is_owner: bool


def folders_of(paths: Iterable[str]) -> frozenset[str]:
    folders = frozenset(path.rpartition("/")[0] or "." for path in paths)
    return folders if len(folders) <= _MOST_FOLDERS else frozenset()


class Experience:
    """Who reviewed which folders of one repository lately."""

    def __init__(self, reviews: Iterable[PastReview], as_of: datetime) -> None:
        self._total: dict[str, float] = defaultdict(float)
        self._by_folder: dict[str, list[tuple[int, str, float]]] = defaultdict(list)
        for index, review in enumerate(reviews):
            worth = 0.5 ** ((as_of - review.at) / _HALF_LIFE)
            self._total[review.login] += worth
            for folder in review.folders:
                self._by_folder[folder].append((index, review.login, worth))

    def is_regular(self, login: str) -> bool:
        return self._total.get(login, 0) >= _REGULAR

    def candidates(self, paths: Collection[str], owners: Owners) -> list[Candidate]:
        fit: dict[str, float] = defaultdict(float)
        reviews, folders = defaultdict(set), folders_of(paths)
        for folder in sorted(folders):
            for index, login, worth in self._by_folder.get(folder, ()):
                fit[login] += worth / len(folders)
                reviews[login].add(index)
        owning: set[str] = set()
        for ownership, count in Counter(map(owners.of, paths)).items():
            owning |= owners.expand(ownership.approvers | ownership.reviewers)
            for login in owners.expand(ownership.nearest):
                fit[login] += count / len(paths)
        for login in owning:
            fit[login] += _ELSEWHERE * self._total.get(login, 0)
        return [
            Candidate(x, fit[x] * (1 if x in owning else _OUTSIDER), len(reviews[x]), x in owning)
            for x in fit
        ]


def best_first(candidates: Iterable[Candidate], loads: Mapping[str, float]) -> list[Candidate]:
    return sorted(
        candidates, key=lambda x: (-x.fit / (1 + loads.get(x.login, 0)) ** _LOAD_POWER, x.login)
    )


class Sharing:
    """Shares out one repository's pull requests, so that the best reviewer is not given all."""

    def __init__(self, count: int, loads: Mapping[str, float]) -> None:
        self._most = max(int(count * _MOST_OF_A_LIST), 1)
        self._loads = defaultdict(float, loads)
        self._given: Counter[str] = Counter()

    def rank(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        ranked = best_first(candidates, self._loads)
        return sorted(ranked, key=lambda each: max(self._given[each.login] + 1 - self._most, 0))

    def give(self, login: str, load: float) -> None:
        self._given[login] += 1
        self._loads[login] += load
