"""Find where a KEP's sources contradict each other. Such a KEP is easily overlooked."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from sigtrack.domain.evidence import Evidence
from sigtrack.domain.keps.attempts import Attempt, aims_at
from sigtrack.domain.keps.checklist.check import Standing
from sigtrack.domain.keps.checklist.readiness import Checklist, Status
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.kep import Kep, folder_sig
from sigtrack.domain.keps.metadata import GRADUATION
from sigtrack.domain.schedule import Phase
from sigtrack.domain.sigs import groups_of, sigs_of


def sigs_involved(attempt: Attempt, as_of: datetime) -> set[str]:
    """Return every SIG that some source names, besides the owner."""
    kep, named = attempt.kep, set[str | None]()
    if revision := attempt.proposal or attempt.draft or kep.revision_near(as_of):
        named |= {*revision.content.participating_sigs, folder_sig(revision.path)}
    if kep.issue:
        named |= set(groups_of(kep.issue.spans[-1].snapshot.labels))
    return set(filter(None, named)) - set(attempt.owners(as_of))


def about_the_owner(kep: Kep, as_of: datetime) -> Iterator[Evidence]:
    revision = kep.revision_near(as_of) or kep.draft
    if not revision:
        return
    filed = folder_sig(revision.path)
    owner = revision.content.owning_sig or filed
    if filed and filed != owner:
        yield Evidence(f"kep.yaml names SIG {owner}, but its folder is SIG {filed}'s", revision.url)
    labelled = sorted(sigs_of(kep.issue.spans[-1].snapshot.labels)) if kep.issue else []
    if kep.issue and owner and owner not in labelled:
        carried = ", ".join(f"sig/{sig}" for sig in labelled) or "no SIG"
        text = f"SIG {owner} owns it, but its tracking issue is labelled {carried}"
        yield Evidence(text, kep.issue.ref.url)


def about_the_stage(facts: KepFacts) -> Iterator[Evidence]:
    attempt = facts.attempt
    if (plan := attempt.draft or attempt.proposal) and facts.stage is not attempt.stage:
        text = f"kep.yaml's stage is {facts.stage}, but its milestones say {attempt.stage}"
        yield Evidence(text, plan.url)


def about_the_release(attempt: Attempt, as_of: datetime) -> Iterator[Evidence]:
    issue, opt_in, release = attempt.kep.issue, attempt.opt_in, attempt.release
    metadata = attempt.draft.content if attempt.draft else attempt.kep.metadata
    if not issue or not metadata or attempt.schedule.has_passed(Phase.RELEASE, as_of):
        return
    is_in = opt_in is not None and opt_in.removed_at is None
    if aims_at(metadata, release) and not is_in:
        text = f"kep.yaml aims at {release}, but the tracking issue is not opted in"
        yield Evidence(text, issue.ref.url)
    elif is_in and not aims_at(metadata, release):
        aim = metadata.latest_milestone or "no release"
        yield Evidence(
            f"The tracking issue is in {release}, but kep.yaml says {aim}", issue.ref.url
        )
    elif opt_in and is_in and opt_in.stage and attempt.stage and opt_in.stage is not attempt.stage:
        text = f"kep.yaml says {attempt.stage}, but the tracking issue is labelled {opt_in.stage}"
        yield Evidence(text, issue.ref.url)


def with_the_board(
    facts: KepFacts, status: Status, lists: Mapping[Phase, Checklist]
) -> Iterator[str]:
    """Yield what we find that the release team's board does not say. Doubt is no disagreement."""
    attempt, card = facts.attempt, facts.card
    if not facts.release_board or attempt.schedule.has_passed(Phase.RELEASE, facts.as_of):
        return
    is_opted_in = attempt.opt_in is not None and attempt.opt_in.removed_at is None
    if card is None or card.is_out:
        if is_opted_in:
            yield f"Its tracking issue is {'still ' if card else ''}opted in to {attempt.release}"
        return
    if status is Status.MOVED:
        yield f"It has left {attempt.release}"
        return
    if card.freeze and (judged := lists.get(card.freeze.phase)):
        if card.is_tracked and judged.state is Standing.UNMET:
            unmet = (x.evidence[0].text for x in judged.checks if x.state is Standing.UNMET)
            yield "; ".join(dict.fromkeys(unmet))
        elif card.is_at_risk and judged.state is Standing.MET:
            yield f"Every check for {judged.deadline.phrase} is met"
    if card.stage in GRADUATION and facts.stage in GRADUATION and card.stage is not facts.stage:
        yield f"It aims at {facts.stage}, and the board has {card.stage}"
