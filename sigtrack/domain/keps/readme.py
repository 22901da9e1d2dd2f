"""These types record which of a KEP's README sections its authors have filled in."""

from dataclasses import dataclass
from enum import StrEnum


class Answer(StrEnum):
    ANSWERED = "answered"
    UNANSWERED = "unanswered"  # only the template or a placeholder
    MISSING = "missing"


class PrrPart(StrEnum):
    """The parts of the production readiness questionnaire go by their headings."""

    ENABLEMENT = "Feature Enablement and Rollback"
    ROLLOUT = "Rollout, Upgrade and Rollback Planning"
    MONITORING = "Monitoring Requirements"
    DEPENDENCIES = "Dependencies"
    SCALABILITY = "Scalability"
    TROUBLESHOOTING = "Troubleshooting"


@dataclass(frozen=True, slots=True)
class PartAnswers:
    answer: Answer  # ANSWERED if anything in the part is
    open_questions: tuple[str, ...] = ()  # the blanks in a part that is otherwise answered


@dataclass(frozen=True, slots=True)
class KepReadme:
    test_plan: Answer
    graduation_criteria: Answer
    version_skew: Answer
    version_skew_text: str  # the start of the answer, as plain text
    prr: dict[PrrPart, PartAnswers]  # has every part
