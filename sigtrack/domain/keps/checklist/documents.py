"""Check one version of a KEP's files, merged or proposed."""

from collections.abc import Callable

from sigtrack.domain.evidence import Evidence, Revision
from sigtrack.domain.keps.checklist.check import (
    Result,
    Task,
    all_of,
    met,
    unknown,
    unmet,
)
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.kep import Documents
from sigtrack.domain.keps.metadata import Answer, KepMetadata, KepReadme, KepStatus, PrrPart, Stage

FileCheck = Callable[[KepFacts, Documents], Result]

_PHRASES = {
    Answer.UNANSWERED: "holds only the template’s words or a placeholder",
    Answer.MISSING: "is missing",
}


def _of_metadata(check: Callable[[KepFacts, Revision[KepMetadata]], Result]) -> FileCheck:
    def checked(facts: KepFacts, documents: Documents) -> Result:
        if "metadata" in documents.unreadable:
            return unknown("kep.yaml cannot be read")
        if documents.metadata is None:
            return unmet(Task(facts.authors, "write the KEP"), Evidence("There is no kep.yaml"))
        return check(facts, documents.metadata)

    return checked


def _of_readme(check: Callable[[KepFacts, Revision[KepReadme]], Result]) -> FileCheck:
    def checked(facts: KepFacts, documents: Documents) -> Result:
        if documents.readme and "readme" not in documents.unreadable:
            return check(facts, documents.readme)
        if documents.metadata or documents.unreadable:
            return unknown("The KEP has no README that can be read")
        return unmet(Task(facts.authors, "write the KEP"), Evidence("There is no README"))

    return checked


@_of_metadata
def implementable(facts: KepFacts, file: Revision[KepMetadata]) -> Result:
    status = file.content.status
    fact = file.cite(f"The status is {status or 'not set'}")
    # An alpha or beta has more to implement.
    is_final = facts.stage not in (Stage.ALPHA, Stage.BETA)
    if status is KepStatus.IMPLEMENTABLE or (status is KepStatus.IMPLEMENTED and is_final):
        return met(fact)
    return unmet(Task(facts.authors, "set the status to implementable"), fact)


@_of_metadata
def latest_milestone(facts: KepFacts, file: Revision[KepMetadata]) -> Result:
    release, stated = facts.attempt.release, file.content.latest_milestone
    fact = file.cite(f"latest-milestone is {stated or 'not set'}")
    if stated == release:
        return met(fact)
    return unmet(Task(facts.authors, f"set latest-milestone to {release.milestone}"), fact)


@_of_metadata
def stage(facts: KepFacts, file: Revision[KepMetadata]) -> Result:
    wanted, stated = facts.attempt.stage, file.content.stage
    fact = file.cite(f"The stage is {stated or 'not set'}")
    if stated and stated is (wanted or stated):
        return met(fact)
    if stated:
        fact = file.cite(f"The stage is {stated}, and should be {wanted}")
    return unmet(Task(facts.authors, f"set the stage{f' to {wanted}' if wanted else ''}"), fact)


def prr_approval(facts: KepFacts, documents: Documents) -> Result:
    stage, file = facts.stage, documents.prr
    if "prr" in documents.unreadable:
        return unknown("The PRR file cannot be read")
    task = Task(facts.authors, f"name a PRR approver for {stage or 'the stage'}")
    if file is None:
        return unmet(task, Evidence("There is no PRR file"))
    if stage is None:
        return unknown("The stage is not known")
    if approver := file.content.approvers.get(stage):
        return met(file.cite(f"The PRR file names {approver} for {stage}"))
    return unmet(task, file.cite(f"The PRR file names nobody for {stage}"))


@_of_readme
def prr_questionnaire(facts: KepFacts, file: Revision[KepReadme]) -> Result:
    stage = facts.stage
    parts = list(PrrPart) if stage in (Stage.BETA, Stage.STABLE, None) else [PrrPart.ENABLEMENT]
    results = [_prr_part(facts, file, part) for part in parts]
    result = all_of(results)
    if not result.task:
        return met(file.cite(f"{'Every part' if len(parts) > 1 else parts[0]} is answered"))
    if stage is None and not results[0].task:
        return unknown("The stage is not known, and only an alpha needs no more answers")
    return unmet(result.task, *result.evidence)


def _prr_part(facts: KepFacts, file: Revision[KepReadme], part: PrrPart) -> Result:
    answers = file.content.prr[part]
    task = Task(facts.authors, f"answer the PRR questions on “{part}”")
    if answers.answer is not Answer.ANSWERED:
        return unmet(task, file.cite(f"“{part}” {_PHRASES[answers.answer]}"))
    blank = [file.cite(f"Not answered: {question}") for question in answers.open_questions]
    return unmet(task, *blank) if blank else met()


def _section(name: str, answer_in: Callable[[KepReadme], Answer]) -> FileCheck:
    @_of_readme
    def check(facts: KepFacts, file: Revision[KepReadme]) -> Result:
        answer = answer_in(file.content)
        if answer is Answer.ANSWERED:
            return met(file.cite(f"“{name}” is answered"))
        task = Task(facts.authors, f"fill in “{name}”")
        return unmet(task, file.cite(f"“{name}” {_PHRASES[answer]}"))

    return check


test_plan = _section("Test Plan", lambda readme: readme.test_plan)
graduation_criteria = _section("Graduation Criteria", lambda readme: readme.graduation_criteria)
version_skew = _section("Version Skew Strategy", lambda readme: readme.version_skew)
