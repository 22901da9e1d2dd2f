"""Check that a KEP's feature gate is at the stage which the KEP aims for."""

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.items import Role, State
from sigtrack.domain.keps.checklist.check import Result, Task, met, not_applicable, unknown, unmet
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.feature_gates import GATE_LIST_NAME, GateHistory
from sigtrack.domain.keps.metadata import GRADUATION, Stage
from sigtrack.domain.releases import Release

_FIRST_WITH_A_LIST = Release(1, 33)


def gate_at_stage(facts: KepFacts) -> Result:
    attempt, stage, listed = facts.attempt, facts.stage, facts.code_gates
    plan = attempt.draft or attempt.proposal or attempt.kep.revision_near(facts.as_of)
    named = plan.content.promotable_gates if plan else ()
    if not (stage and stage in GRADUATION and named):
        return not_applicable("The KEP has no feature gate to promote")
    if gates_then := attempt.limiting_gates:  # the release is out
        return _judge({gate: gate.url for gate in gates_then}, stage, facts)
    if attempt.kep.subproject and (listed is None or facts.is_over):
        return not_applicable("No list of feature gates in its repository has this one")
    if listed is None:
        if attempt.release < _FIRST_WITH_A_LIST:
            return not_applicable(f"The code has had a list of gates since {_FIRST_WITH_A_LIST}")
        return unknown("The code’s list of feature gates had not been read")
    found = [listed.gates[key] for gate in named if (key := gate.name.lower()) in listed.gates]
    core = [gate.name for gate in named if gate.is_core or attempt.kep.subproject]
    if not (found or core):
        return not_applicable("Its feature gate is not one of the core components’")
    if not found and stage is not Stage.ALPHA:
        return unknown(f"The code lists no gate called {core[0]}")
    limiting = attempt.on_record.limiting_among(listed.gates)
    gates = (found and limiting) or [GateHistory(core[0], ())]
    result = _judge(dict.fromkeys(gates, listed.url), stage, facts)
    return (result.task and _may_yet_move(facts, result)) or result


def _judge(urls: dict[GateHistory, str], stage: Stage, facts: KepFacts) -> Result:
    stood = {gate: gate.stage_in(facts.attempt.release) for gate in urls}
    evidence = [
        Evidence(f"{gate.name} is {now or 'not in the code'}", urls[gate])
        for gate, now in stood.items()
    ]
    if set(stood.values()) & set(GRADUATION[GRADUATION.index(stage) :]):
        return met(*evidence)
    gate, now = next(iter(stood.items()))
    what = f"move the gate {gate.name} to {stage}" if now else f"add the gate {gate.name}"
    return unmet(Task(facts.authors, what), *evidence)


def _may_yet_move(facts: KepFacts, result: Result) -> Result | None:
    """Only merged code is in the list, and a pull request's changes are not read."""
    assert facts.code_gates
    for link in facts.live(Role.CODE):
        files = facts.files.get(link.ref)
        closed_at = link.item.snapshot.closed_at if link.item else None
        is_unseen = link.state is not State.MERGED or (
            closed_at is not None and closed_at > facts.code_gates.seen_at
        )
        has_list = files and any(path.endswith(GATE_LIST_NAME) for path in files.paths)
        if is_unseen and (not files or not files.is_complete or has_list):
            return unknown(f"#{link.ref.number} may move the gate", *result.evidence)
    return None
