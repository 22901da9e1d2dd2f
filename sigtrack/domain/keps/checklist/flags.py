"""Flag patterns that have sunk features before, though no deadline forbids them."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.items import Role, State
from sigtrack.domain.keps.checklist.check import Standing
from sigtrack.domain.keps.checklist.gates import ADMISSION
from sigtrack.domain.keps.checklist.pulls import feature_code
from sigtrack.domain.keps.checklist.readiness import Checklist
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.links import Basis
from sigtrack.domain.schedule import Phase
from sigtrack.domain.triage.lanes import is_wip

FREEZE_IS_NEAR = timedelta(weeks=3)
# The status goes by the next deadline, and so stops speaking of these once they pass.
_EASILY_MISSED = (Phase.SOFT_FREEZE, Phase.DOCS_PLACEHOLDER)
_TEST_FOLDERS = ("test/e2e", "test/integration")


def has_tests(paths: tuple[str, ...]) -> bool:
    return any(path.startswith(_TEST_FOLDERS) or "/test/integration/" in path for path in paths)


def flags(facts: KepFacts, lists: Mapping[Phase, Checklist]) -> Iterator[Evidence]:
    enhancements = lists.get(Phase.ENHANCEMENTS_FREEZE)
    if enhancements and enhancements.passed and facts.attempt.kep.file:
        lapses = (c for c in enhancements.checks if c.task and c.name not in ADMISSION)
        yield from (check.evidence[0] for check in lapses)
    passed = (lists[phase] for phase in _EASILY_MISSED if phase in lists and lists[phase].passed)
    if behind := [each.deadline.phrase for each in passed if each.state is Standing.UNMET]:
        yield Evidence(f"Late for {' and '.join(behind)}")
    for link in facts.links:
        is_listed = link.role is Role.CODE and link.rests_on(Basis.TRACKING_ISSUE)
        if is_listed and link.state is State.CLOSED:
            yield Evidence(f"#{link.ref.number} is listed, but was closed unmerged", link.ref.url)
    yield from _of_the_code(facts)


def _of_the_code(facts: KepFacts) -> Iterator[Evidence]:
    labels, links = facts.labels, feature_code(facts)
    pulls = [link.item for link in links if link.item]
    approved = {labels.lgtm, labels.approved}
    behind = [pull for pull in pulls if pull.is_open and not approved <= pull.snapshot.labels]
    if behind and len(behind) < len(pulls):
        ready = len(pulls) - len(behind)
        text = f"Partly ready: {ready} of {len(pulls)} code pull requests approved"
        yield Evidence(text, behind[0].ref.url)

    if facts.attempt.schedule.has_passed(Phase.CODE_FREEZE, facts.as_of + FREEZE_IS_NEAR):
        for pull in behind:
            if is_wip(pull.snapshot, labels):
                yield Evidence(f"#{pull.ref.number} is still WIP this late", pull.ref.url)

    files = [facts.files.get(link.ref) for link in links]
    if links and all(each and each.is_complete and not has_tests(each.paths) for each in files):
        names = ", ".join(f"#{link.ref.number}" for link in links)
        yield Evidence(f"No e2e or integration test in {names}", links[0].ref.url)
