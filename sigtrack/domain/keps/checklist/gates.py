"""`GATES` lists the checks of each deadline. To add one, write its function and list it here.

One that reads kep.yaml, the README or the PRR file is a `FileCheck`, and is given the merged or the
proposed files. Any other is given only the facts.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from sigtrack.domain.errors import InputError
from sigtrack.domain.keps.checklist import documents, pulls, subprojects
from sigtrack.domain.keps.checklist.check import Result, not_applicable
from sigtrack.domain.keps.checklist.documents import FileCheck
from sigtrack.domain.keps.checklist.feature_gate import gate_at_stage
from sigtrack.domain.keps.checklist.proposal import no_open_pr, opted_in, when_merged, when_proposed
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import Phase

KepCheck = Callable[[KepFacts], Result]
Test = TypeVar("Test", covariant=True)


@dataclass(frozen=True)
class Check(Generic[Test]):
    name: str
    label: str
    test: Test
    since: Release | None = None  # give a new rule its first release, or it judges the past too
    admits: bool = False  # a KEP that fails it has no later deadline to work towards


def _of_files(
    checks: Iterable[Check[FileCheck]], when: Callable[[FileCheck], KepCheck]
) -> Iterator[Check[KepCheck]]:
    return (
        Check(each.name, each.label, when(each.test), each.since, each.admits) for each in checks
    )


_PRR_BEGAN = Release(1, 21)
_OPTED_IN = Check("opted_in", "Opted in", opted_in, admits=True)
_FOR_PRR: tuple[Check[FileCheck], ...] = (
    Check("latest_milestone", "Latest milestone set", documents.latest_milestone, admits=True),
    Check("stage", "Stage set", documents.stage),
    Check("prr_questionnaire", "PRR questions answered", documents.prr_questionnaire, _PRR_BEGAN),
    Check("prr_approval", "PRR approver named", documents.prr_approval, _PRR_BEGAN, admits=True),
)
_FOR_ENHANCEMENTS: tuple[Check[FileCheck], ...] = (
    Check("implementable", "Implementable", documents.implementable, admits=True),
    *_FOR_PRR,
    Check("test_plan", "Test plan", documents.test_plan),
    Check("graduation_criteria", "Graduation criteria", documents.graduation_criteria),
    Check("version_skew", "Version skew strategy", documents.version_skew),
)
_FOR_CODE = (
    Check("api_review", "API review", pulls.api_reviewed),
    Check("code_ready", "Code merged or approved", pulls.code_ready),
    Check("code_listed", "Code listed", pulls.code_listed),
    Check("gate_stage", "Feature gate at the stage", gate_at_stage),
)

GATES: dict[Phase, tuple[Check[KepCheck], ...]] = {
    Phase.PRR_FREEZE: (
        _OPTED_IN,
        *_of_files(_FOR_PRR, when_proposed),
    ),
    Phase.ENHANCEMENTS_FREEZE: (
        _OPTED_IN,
        *_of_files(_FOR_ENHANCEMENTS, when_merged),
        Check("no_open_pr", "No KEP pull request open", no_open_pr),
    ),
    Phase.SOFT_FREEZE: (
        Check("code_merged", "Beta or deprecation merged", pulls.code_merged_early),
        Check("code_in_review", "Alpha or stable code in review", pulls.code_in_review),
    ),
    Phase.CODE_FREEZE: _FOR_CODE,
    Phase.TEST_FREEZE: _FOR_CODE,
    Phase.DOCS_PLACEHOLDER: (Check("docs_opened", "Docs pull request open", pulls.docs_opened),),
    Phase.DOCS_READY_FOR_REVIEW: (
        Check("docs_in_review", "Docs ready for review", pulls.docs_in_review),
    ),
    Phase.DOCS_FREEZE: (Check("docs_ready", "Docs merged or approved", pulls.docs_ready),),
}
# A subproject has one checklist, for its code freeze or else for its release.
FOR_SUBPROJECTS: tuple[Check[KepCheck], ...] = (
    Check("kep_merged", "KEP merged", subprojects.kep_merged),
    Check("code_ready", "Code merged or approved", subprojects.code_ready),
    Check("gate_stage", "Feature gate at the stage", gate_at_stage),
)
PAPERWORK = {check.name for check in _FOR_ENHANCEMENTS}  # what git alone can tell
ADMISSION = {check.name for checks in GATES.values() for check in checks if check.admits}


def run(check: Check[KepCheck], facts: KepFacts) -> Result:
    if check.since and facts.attempt.release < check.since:
        return not_applicable(f"This is asked from {check.since} on")
    return check.test(facts)


def parse_gate(text: str) -> Phase:
    """Read a deadline from `code_freeze`, `Code freeze`, `code-freeze` or just `code`."""
    name = "_".join(text.lower().replace("-", " ").split())
    for phase in GATES:
        if phase in (name, f"{name}_freeze", f"{name}_for_review"):
            return phase
    raise InputError(f"{text[:40]!r} is not a deadline. Choose from {', '.join(GATES)}.")
