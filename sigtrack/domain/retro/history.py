"""A KEP's slips, and the stages that it has reached, follow from its judged attempts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.outcomes import Judgement, Outcome, judge
from sigtrack.domain.releases import Release


@dataclass(frozen=True)
class JudgedAttempt:
    facts: KepFacts
    judgement: Judgement
    # The earlier releases that its stage missed since it last shipped, oldest first.
    missed_before: tuple[Release, ...] = ()
    landed_in: Release | None = None  # after a miss, the release in which its stage shipped

    @property
    def attempt(self) -> Attempt:
        return self.facts.attempt

    @property
    def release(self) -> Release:
        return self.attempt.release

    @property
    def stage(self) -> Stage | None:
        return self.attempt.stage

    @property
    def outcome(self) -> Outcome:
        return self.judgement.outcome

    @property
    def is_carried_over(self) -> bool:
        return self.release + -1 in self.missed_before


def history(attempts: Iterable[KepFacts]) -> tuple[JudgedAttempt, ...]:
    """Judge all of one KEP's attempts, and return them oldest first."""
    judged = sorted((JudgedAttempt(x, judge(x)) for x in attempts), key=lambda x: x.release)
    return tuple(
        replace(
            each,
            missed_before=_missed_before(each, judged[:index]),
            landed_in=_landed_in(each, judged[index + 1 :]),
        )
        for index, each in enumerate(judged)
    )


def _missed_before(this: JudgedAttempt, earlier: Sequence[JudgedAttempt]) -> tuple[Release, ...]:
    alike = (each for each in reversed(earlier) if each.stage is this.stage)
    since_shipping = takewhile(lambda each: each.outcome is not Outcome.SHIPPED, alike)
    return tuple(sorted(x.release for x in since_shipping if x.outcome is Outcome.MISSED))


def _landed_in(this: JudgedAttempt, later: Sequence[JudgedAttempt]) -> Release | None:
    shipped = (x for x in later if x.outcome is Outcome.SHIPPED and this.stage in (x.stage, None))
    return next((x.release for x in shipped), None) if this.outcome is Outcome.MISSED else None
