"""Judge how far one pull request has got. Whom it waits for is what its own row says."""

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.history.replay import ItemAsOf
from sigtrack.domain.keps.checklist.check import Result, Task, met, unmet
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.triage.lanes import Lane, author_blockers, is_wip
from sigtrack.domain.triage.merging import MILESTONE_MAINTAINER, PROW, RELEASE_MANAGERS

_VERBS = {Lane.TRIAGE: "triage", Lane.WAITING_ON_REVIEWER: "review", Lane.APPROVED: "merge"}
_IN_A_SENTENCE = {"Any reviewer": "a reviewer", "Any approver": "an approver", PROW: PROW}


def ready_for_review(pull: ItemAsOf, facts: KepFacts) -> Result:
    name, url = f"#{pull.ref.number}", pull.ref.url
    if pull.is_open and is_wip(pull.snapshot, facts.labels):
        return unmet(next_task(pull, facts), Evidence(f"{name} is work in progress", url))
    return met(Evidence(f"{name} is {'ready for review' if pull.is_open else 'merged'}", url))


def ready_to_merge(pull: ItemAsOf, facts: KepFacts) -> Result:
    """A pull request is ready once it has merged, or has lgtm and approved and is not blocked."""
    name, url, now, labels = f"#{pull.ref.number}", pull.ref.url, pull.snapshot, facts.labels
    if not pull.is_open:
        return met(Evidence(f"{name} merged", url, now.closed_at))
    if (draft := ready_for_review(pull, facts)).task:
        return draft
    if blockers := ", ".join(author_blockers(now, labels)):
        fact = f"{name}: {blockers}"
    elif lacking := [x for x in (labels.lgtm, labels.approved) if x not in now.labels]:
        fact = f"{name} lacks {lacking[0]}"
    elif blocks := sorted(x for x in now.labels if x.startswith(labels.blocks_merge_prefix)):
        fact = f"{name} is labelled {', '.join(blocks)}"
    else:
        return met(Evidence(f"{name} has {labels.lgtm} and {labels.approved}", url))
    return unmet(next_task(pull, facts), Evidence(fact, url))


def next_task(pull: ItemAsOf, facts: KepFacts) -> Task:
    """Put the turn of an open pull request into the words of a KEP's next step."""
    lane, turn = facts.turns[pull.ref]
    name, role = f"#{pull.ref.number}", turn.role or ""
    who = " or ".join(turn.logins[:2]) or _IN_A_SENTENCE.get(role) or role[0].lower() + role[1:]
    if role == MILESTONE_MAINTAINER:
        return Task(who, f"put {name} in the milestone", is_own=False, command=turn.command)
    if lane is Lane.WAITING_ON_APPROVER or role == RELEASE_MANAGERS:
        hint = f" (ask {turn.suggested})" if turn.suggested else ""
        return Task(who, f"approve {name}{hint}", is_own=False)
    if lane in _VERBS and (lane is not Lane.APPROVED or role == PROW):
        return Task(who, f"{_VERBS[lane]} {name}", is_own=False)
    if is_wip(pull.snapshot, facts.labels):
        return Task(who, f"take {name} out of WIP")
    why = ", ".join(author_blockers(pull.snapshot, facts.labels))
    why = why or turn.reason[0].lower() + turn.reason[1:]
    return Task(who, f"unblock {name} ({why})")
