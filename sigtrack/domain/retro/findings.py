"""Find what went well and what could be better. A finding is stated only with work to show for it.

To add one, write its function and list it in `_FINDINGS`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.pulls import Course

_WEEK = timedelta(weeks=1)
_FEWEST_REVIEWS = 6
_LOPSIDED = 0.7


@dataclass(frozen=True)
class FinishedWork:
    """This is one KEP in the release, or one item of a subproject's plan."""

    number: int
    outcome: Outcome
    pulls: tuple[Course, ...]  # only those with a complete timeline
    unready_at_exception: bool
    missed_before: tuple[Release, ...]
    is_carried_over: bool


@dataclass(frozen=True)
class FinishedRelease:
    previous: Release | None
    cases: Sequence[FinishedWork]
    due: datetime  # when the code had to be in
    as_of: datetime
    noun: str = "KEP"
    deadline: str = "code freeze"  # what `due` is called

    def is_late(self, happened: datetime | None, pull: Course, due: datetime) -> bool:
        """What never happened is late only if the pull request was still open when it was due."""
        return (happened or pull.closed_at or self.as_of) > due

    def where(self, holds: Callable[[Course], object]) -> list[FinishedWork]:
        return [case for case in self.cases if any(map(holds, case.pulls))]

    def count(self, cases: list[FinishedWork], among: list[FinishedWork] | None) -> str:
        noun = self.noun if len(among or cases) == 1 else f"{self.noun}s"
        return f"{len(cases)} of {len(among)} {noun}" if among else f"{len(cases)} {noun}"

    def fault(
        self, name: str, cases: list[FinishedWork], among: list[FinishedWork] | None, what: str
    ) -> "Lesson | None":
        if not cases:
            return None
        missed = sum(case.outcome is Outcome.MISSED for case in cases)
        who = f"{missed} of them" if missed < len(cases) else "It" if missed == 1 else "All"
        result = f" {who} missed the release." if missed else ""
        return Lesson(name, False, f"{self.count(cases, among)} {what}.{result}", _numbers(cases))


@dataclass(frozen=True, slots=True)
class Lesson:
    name: str
    went_well: bool
    text: str
    keps: tuple[int, ...]


def lessons(cycle: FinishedRelease) -> tuple[Lesson, ...]:
    return tuple(lesson for find in _FINDINGS if (lesson := find(cycle)))


def _api_asked_late(cycle: FinishedRelease) -> Lesson | None:
    due = cycle.due - 3 * _WEEK
    late = cycle.where(
        lambda p: (
            p.needs_api_review and cycle.is_late(p.api_asked_at or p.api_first_look_at, p, due)
        )
    )
    among = cycle.where(lambda pull: pull.needs_api_review)
    text = "that needed API review had not asked for it three weeks before code freeze"
    return cycle.fault("api_review_asked_late", late, among, text)


def _api_given_late(cycle: FinishedRelease) -> Lesson | None:
    due = cycle.due - 2 * _WEEK
    late = cycle.where(lambda p: p.api_asked_at and cycle.is_late(p.api_first_look_at, p, due))
    among = cycle.where(lambda pull: pull.api_asked_at)
    text = "that asked for API review had no API reviewer two weeks before code freeze"
    return cycle.fault("api_review_given_late", late, among, text)


def _wip_late(cycle: FinishedRelease) -> Lesson | None:
    late = cycle.where(lambda p: p.was_wip and cycle.is_late(p.ready_at, p, cycle.due - _WEEK))
    text = f"with code had a pull request that was WIP in the last week before {cycle.deadline}"
    return cycle.fault("wip_until_last_week", late, cycle.where(bool), text)


def _first_review_late(cycle: FinishedRelease) -> Lesson | None:
    late = cycle.where(
        lambda p: p.ready_at and cycle.is_late(p.first_review_at, p, p.ready_at + 2 * _WEEK)
    )
    text = "with code waited over two weeks for a first review once ready"
    return cycle.fault("late_first_review", late, cycle.where(bool), text)


def _few_reviewers(cycle: FinishedRelease) -> Lesson | None:
    pulls = {pull for case in cycle.cases for pull in case.pulls}
    reviews = Counter(sorted(login for pull in pulls for login in pull.reviewers))
    busiest = dict(reviews.most_common(2))
    done, total = sum(busiest.values()), reviews.total()
    if total < _FEWEST_REVIEWS or done <= _LOPSIDED * total:
        return None
    names = " and ".join(sorted(busiest))
    text = f"{names} gave {done} of the {total} reviews of {cycle.noun}s' code."
    cases = cycle.where(lambda pull: busiest.keys() & pull.reviewers)
    return Lesson("few_reviewers", False, text, _numbers(cases))


def _split(cycle: FinishedRelease) -> Lesson | None:
    split = [case for case in cycle.cases if sum(map(_was_not_dropped, case.pulls)) > 1]
    missed = [case for case in split if case.outcome is Outcome.MISSED]
    if not missed:
        return None
    text = f"{cycle.count(missed, split)} split over several pull requests missed the release."
    return Lesson("split_features", False, text, _numbers(missed))


def _unready_exceptions(cycle: FinishedRelease) -> Lesson | None:
    unready = [case for case in cycle.cases if case.unready_at_exception]
    text = "asked for a code freeze exception with code that had neither lgtm nor approval"
    return cycle.fault("exceptions_for_unready_work", unready, None, text)


def _early_merges(cycle: FinishedRelease) -> Lesson | None:
    by = cycle.due - 2 * _WEEK
    shipped = _shipped_with_code(cycle)
    early = [
        case
        for case in shipped
        if all(p.merged_at and p.merged_at <= by for p in filter(_was_not_dropped, case.pulls))
    ]
    text = f"had all of it merged two weeks before {cycle.deadline}."
    text = f"that shipped with known code {text}"
    return (
        Lesson("early_merges", True, f"{cycle.count(early, shipped)} {text}", _numbers(early))
        if early
        else None
    )


def _tests_in_same_pull(cycle: FinishedRelease) -> Lesson | None:
    shipped = _shipped_with_code(cycle)
    tested = [case for case in shipped if all(p.has_tests for p in case.pulls if p.merged_at)]
    text = "that shipped with known code brought e2e or integration tests in each pull request."
    return (
        Lesson("tests_in_same_pr", True, f"{cycle.count(tested, shipped)} {text}", _numbers(tested))
        if tested
        else None
    )


def _carried_over(cycle: FinishedRelease) -> Lesson | None:
    carried = [case for case in cycle.cases if case.is_carried_over]
    what = f"had been carried over from {cycle.previous}"
    return cycle.fault("carried_over", carried, list(cycle.cases), what)


def _slipped_again(cycle: FinishedRelease) -> Lesson | None:
    again = [x for x in cycle.cases if x.outcome is Outcome.MISSED and x.missed_before]
    again_what = "a release at the same stage" if cycle.noun == "KEP" else "a release"
    text = f"{cycle.count(again, None)} missed {again_what} for at least the second time."
    return Lesson("repeated_slips", False, text, _numbers(again)) if again else None


def _landed_after_a_slip(cycle: FinishedRelease) -> Lesson | None:
    landed = [x for x in cycle.cases if x.outcome is Outcome.SHIPPED and x.missed_before]
    text = f"{cycle.count(landed, None)} that had slipped before shipped this time."
    return Lesson("landed_after_a_slip", True, text, _numbers(landed)) if landed else None


def _shipped_with_code(cycle: FinishedRelease) -> list[FinishedWork]:
    return [case for case in cycle.where(lambda p: p.merged_at) if case.outcome is Outcome.SHIPPED]


def _was_not_dropped(pull: Course) -> bool:
    return pull.merged_at is not None or pull.closed_at is None


def _numbers(cases: Iterable[FinishedWork]) -> tuple[int, ...]:
    return tuple(sorted(case.number for case in cases))


_FINDINGS = (
    _early_merges,
    _tests_in_same_pull,
    _landed_after_a_slip,
    _carried_over,
    _slipped_again,
    _api_asked_late,
    _api_given_late,
    _wip_late,
    _first_review_late,
    _few_reviewers,
    _split,
    _unready_exceptions,
)
