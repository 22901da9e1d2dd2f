"""Read what git shows of a subproject's KEP in one release; see docs/subprojects.md."""

from collections.abc import Iterable, Iterator

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.items import Role
from sigtrack.domain.keps.attempts import Attempt, aims_at
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.links import KepPull
from sigtrack.domain.keps.metadata import GRADUATION, KepStatus, Stage
from sigtrack.domain.subprojects.keps import stage_promoted_to

_GIVEN_UP = (KepStatus.DEFERRED, KepStatus.REJECTED, KepStatus.WITHDRAWN, KepStatus.REPLACED)


def code_in_tag(facts: KepFacts) -> list[KepPull]:
    """Return the pull requests in the release's tag that implement the KEP."""
    code = (x for x in facts.live(Role.CODE) if x.implements)
    return [link for link in code if link.ref.number in (facts.in_tag or ())]


def cite(link: KepPull, what: str = "") -> Evidence:
    text = f"#{link.ref.number}{what} is in the tag"
    return Evidence(text, link.ref.url, link.item.snapshot.closed_at if link.item else None)


def gate_at_stage(attempt: Attempt) -> Iterator[Evidence]:
    """Yield the gates that came to the stage in this release."""
    for gate in attempt.gates:
        if attempt.stage and gate.reached(attempt.stage) == attempt.release:
            yield Evidence(f"{gate.name} is {attempt.stage} from {attempt.release}", gate.url)


def gate_behind(attempt: Attempt) -> Iterator[Evidence]:
    stage, release, gates = attempt.stage, attempt.release, attempt.limiting_gates
    if stage and stage in GRADUATION and all(gate.is_behind(stage, release) for gate in gates):
        for gate in gates:
            stood = gate.stage_in(release)
            state = f"was still {stood}" if stood else "did not exist yet"
            yield Evidence(f"The gate {gate.name} {state} in {release}", gate.url)


def promotions(code: Iterable[KepPull], attempt: Attempt) -> Iterator[KepPull]:
    """Yield the code that says it reaches the stage, by its title or in kep.yaml."""
    staged = (x for x in attempt.kep.revisions if x.content.stage is attempt.stage)
    first = next((x.pull_request for x in staged), None)
    for link in code if attempt.stage else ():
        titled = stage_promoted_to(link.item.snapshot.title) if link.item else None
        if titled is attempt.stage or link.ref.number == first:
            yield link


def is_a_step_up(attempt: Attempt) -> bool:
    """Tell whether it had an earlier stage, so that more code alone does not show the new one."""
    stage, release = attempt.stage, attempt.release
    if not (stage and attempt.proposal) or any(
        x.stage_in(release + -1) is stage for x in attempt.limiting_gates
    ):
        return False
    file = attempt.kep.metadata
    if file and file.milestones.get(stage, release) < release:
        return False
    earlier = list(Stage)[: list(Stage).index(stage)]
    return any(x in earlier and at and at < release for x, at in attempt.kep.stages_planned)


def given_up(facts: KepFacts) -> Iterator[Evidence]:
    """Yield how kep.yaml has dropped the release, or put the stage off to a later one."""
    attempt, kep = facts.attempt, facts.attempt.kep
    if not (attempt.proposal and kep.file):
        return
    last_at = attempt.last_at(facts.as_of)
    if kep.file.deleted_at and kep.file.deleted_at <= last_at:
        yield Evidence("kep.yaml was deleted", at=kep.file.deleted_at)
    if (then := kep.revision_near(last_at)) and then.content.status in _GIVEN_UP:
        yield then.cite(f"Its status is {then.content.status}")
    now, stage = kep.revisions[-1], attempt.stage
    target = now.content.milestones.get(stage) if stage else None
    if target and target > attempt.release and not aims_at(now.content, attempt.release):
        yield now.cite(f"kep.yaml has put {stage} off to {target}")
    elif then and not facts.is_over and not aims_at(then.content, attempt.release):
        yield then.cite(f"kep.yaml no longer aims at {attempt.release}")


def left_out(facts: KepFacts) -> Iterator[Evidence]:
    """Yield the code that was still open at the release."""
    last_at = facts.attempt.last_at(facts.as_of)
    for link in facts.live(Role.CODE):
        if (
            link.implements
            and link.item
            and (link.item.snapshot.closed_at or facts.as_of) > last_at
        ):
            yield Evidence(f"#{link.ref.number} was still open at the release", link.ref.url)


def disagreements(facts: KepFacts) -> Iterator[Evidence]:
    attempt = facts.attempt
    if not attempt.proposal and not facts.is_over and attempt.kep.revisions:
        text = f"It has work in {attempt.release}, but kep.yaml does not name that release"
        yield Evidence(text, attempt.kep.revisions[-1].url)
