"""A KEP's slips, and the stages that it has reached, follow from its judged attempts.

The stages go by the outcomes alone, so that they agree with every retro.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, takewhile

from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.metadata import GRADUATION, KepStatus, Stage
from sigtrack.domain.keps.outcomes import Judgement, Outcome, judge
from sigtrack.domain.releases import Release

LONG_IN_BETA = 3  # releases
_LOWER_AND_HIGHER = set(combinations(GRADUATION, 2))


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
        JudgedAttempt(
            each.facts,
            each.judgement,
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


def stages_reached(
    history: Iterable[JudgedAttempt], release: Release
) -> dict[Stage, JudgedAttempt]:
    """Return the attempt that brought the KEP to each stage, up to the release.

    That is the first to ship. Failing that, it is the first whose outcome is unknown and that no
    later attempt belies. A KEP that was finished in no known release has no stages.
    """
    reached: dict[Stage, JudgedAttempt] = {}
    for each in history:
        if each.stage is None or each.release > release:
            continue
        reached = {stage: x for stage, x in reached.items() if not _belies(each, x)}
        if each.outcome in (Outcome.SHIPPED, Outcome.UNKNOWN):
            reached.setdefault(each.stage, each)
    is_in_doubt = Stage.STABLE not in reached and any(
        _is_finished(each.attempt, release) for each in reached.values()
    )
    return {} if is_in_doubt else reached


def _belies(later: JudgedAttempt, earlier: JudgedAttempt) -> bool:
    """Tell whether an attempt shows that the KEP is not at an earlier attempt's stage."""
    is_lower = (later.stage, earlier.stage) in _LOWER_AND_HIGHER
    if earlier.outcome is Outcome.SHIPPED:
        # A later part of the work can start at alpha, while the first stays where it is.
        is_on_record = earlier.stage in earlier.attempt.on_record.reached
        return is_lower and later.outcome is Outcome.SHIPPED and not is_on_record
    is_decided = later.outcome in (Outcome.SHIPPED, Outcome.MISSED)
    return is_lower or (is_decided and later.stage is earlier.stage)


def _is_finished(attempt: Attempt, release: Release) -> bool:
    """Tell whether kep.yaml says stable, and its status or its gates bear that out."""
    file, gates = attempt.kep.metadata, attempt.on_record.limiting_gates
    if not file or file.stage is not Stage.STABLE:
        return False
    if file.status is KepStatus.IMPLEMENTED and (file.latest_milestone or release) <= release:
        return True
    return bool(gates) and all(gate.stage_in(release) is Stage.STABLE for gate in gates)
