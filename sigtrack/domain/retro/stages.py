"""Work out when a KEP came to each stage, from the outcomes alone, so that every retro agrees."""

from collections.abc import Iterable
from itertools import combinations

from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.metadata import GRADUATION, KepStatus, Stage
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.domain.retro.history import JudgedAttempt

LONG_IN_BETA = 3  # releases
_LOWER_AND_HIGHER = set(combinations(GRADUATION, 2))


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
