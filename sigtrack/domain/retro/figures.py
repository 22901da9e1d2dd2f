"""Every count of a release's KEPs, and the list behind it, comes from here."""

from enum import StrEnum

from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.retro.funnel import reach
from sigtrack.domain.retro.history import JudgedAttempt
from sigtrack.domain.schedule import Phase


class Figure(StrEnum):
    """Each value is also the key of the retro's list."""

    PROPOSED = "proposed"
    CARRIED_OVER = "carried_over"
    TRACKED = "tracked"
    TRACKED_UNKNOWN = "tracked_unknown"
    TRACKED_AHEAD = "tracked_ahead"
    PASSED = "code_freeze"
    PASSED_UNKNOWN = "code_freeze_unknown"
    PASSED_AHEAD = "code_freeze_ahead"
    SHIPPED = "shipped"
    MISSED = "missed"
    IN_PROGRESS = "in_progress"
    UNKNOWN = "unknown"


# For each step of the funnel: those that reached it, that may have, and that may yet.
TRACKING = (Figure.TRACKED, Figure.TRACKED_UNKNOWN, Figure.TRACKED_AHEAD)
PASSING = (Figure.PASSED, Figure.PASSED_UNKNOWN, Figure.PASSED_AHEAD)
SHIPPING = (Figure.SHIPPED, Figure.UNKNOWN, Figure.IN_PROGRESS)


def figures_of(judged: JudgedAttempt) -> tuple[Figure, ...]:
    """Return the figures in which an attempt counts."""
    found = [Figure.PROPOSED, *([Figure.CARRIED_OVER] if judged.is_carried_over else [])]
    got = reach(judged.facts, judged.judgement)
    for is_reached, freeze, (reached, unknown, ahead) in (
        (got.tracked, Phase.ENHANCEMENTS_FREEZE, TRACKING),
        (got.at_code_freeze, Phase.CODE_FREEZE, PASSING),
    ):
        if is_reached:
            found.append(reached)
        elif is_reached is None:
            # Before its freeze, a step is not unknown. It is still to come.
            is_over = judged.attempt.schedule.has_passed(freeze, judged.facts.as_of)
            found.append(unknown if is_over or judged.outcome is not Outcome.IN_PROGRESS else ahead)
    return (*found, Figure(judged.outcome))
