"""The checks of each deadline. To add one, write its function and list it here."""

from collections.abc import Callable
from dataclasses import dataclass

from sigtrack.domain.errors import InputError
from sigtrack.domain.keps.checklist import api, code, docs, documents
from sigtrack.domain.keps.checklist.check import Result
from sigtrack.domain.keps.checklist.proposal import no_open_pr, opted_in, when_merged, when_proposed
from sigtrack.domain.keps.dossier import Dossier
from sigtrack.domain.schedule import Phase


@dataclass(frozen=True)
class Check:
    name: str
    label: str
    run: Callable[[Dossier], Result]


_OPTED_IN = Check("opted_in", "Opted in", opted_in)
_FOR_PRR = (
    ("latest_milestone", "Latest milestone set", documents.latest_milestone),
    ("stage", "Stage set", documents.stage),
    ("prr_questionnaire", "PRR questions answered", documents.prr_questionnaire),
    ("prr_approval", "PRR approver named", documents.prr_approval),
)
_FOR_ENHANCEMENTS = (
    ("implementable", "Implementable", documents.implementable),
    *_FOR_PRR,
    ("test_plan", "Test plan", documents.test_plan),
    ("graduation_criteria", "Graduation criteria", documents.graduation_criteria),
    ("version_skew", "Version skew strategy", documents.version_skew),
)
_FOR_CODE = (
    Check("api_review", "API review", api.api_reviewed),
    Check("code_ready", "Code merged or approved", code.code_ready),
    Check("code_listed", "Code listed", code.code_listed),
)

GATES: dict[Phase, tuple[Check, ...]] = {
    Phase.PRR_FREEZE: (
        _OPTED_IN,
        *(Check(name, label, when_proposed(check)) for name, label, check in _FOR_PRR),
    ),
    Phase.ENHANCEMENTS_FREEZE: (
        _OPTED_IN,
        *(Check(name, label, when_merged(check)) for name, label, check in _FOR_ENHANCEMENTS),
        Check("no_open_pr", "No KEP pull request open", no_open_pr),
    ),
    Phase.SOFT_FREEZE: (
        Check("code_merged", "Beta or deprecation merged", code.code_merged_early),
        Check("code_in_review", "Alpha or stable code in review", code.code_in_review),
    ),
    Phase.CODE_FREEZE: _FOR_CODE,
    Phase.TEST_FREEZE: _FOR_CODE,
    Phase.DOCS_PLACEHOLDER: (Check("docs_opened", "Docs pull request open", docs.docs_opened),),
    Phase.DOCS_READY_FOR_REVIEW: (
        Check("docs_in_review", "Docs ready for review", docs.docs_in_review),
    ),
    Phase.DOCS_FREEZE: (Check("docs_ready", "Docs merged or approved", docs.docs_ready),),
}


def parse_gate(text: str) -> Phase:
    """From `code_freeze`, `Code freeze`, `code-freeze` or just `code`."""
    name = "_".join(text.lower().replace("-", " ").split())
    for phase in GATES:
        if phase in (name, f"{name}_freeze", f"{name}_for_review"):
            return phase
    raise InputError(f"{text[:40]!r} is not a deadline. Choose from {', '.join(GATES)}.")
