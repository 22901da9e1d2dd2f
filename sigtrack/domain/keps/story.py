"""Tell a KEP's history in words, with one entry for each change that matters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from sigtrack.domain.evidence import Evidence, Revision
from sigtrack.domain.history.replay import Snapshot
from sigtrack.domain.items import Role
from sigtrack.domain.keps.attempts import Attempt
from sigtrack.domain.keps.exception_requests import Verdict
from sigtrack.domain.keps.facts import KepFacts
from sigtrack.domain.keps.kep import Kep, TrackingIssue
from sigtrack.domain.keps.links import KepPull
from sigtrack.domain.keps.metadata import KepMetadata, PrrApprovals, Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.rules import Labels
from sigtrack.domain.schedule import Schedule
from sigtrack.domain.times import end_of_day
from sigtrack.domain.wording import marked


def file_entries(kep: Kep) -> Iterator[Evidence]:
    if kep.revisions:
        first = kep.revisions[0]
        yield first.cite(f"kep.yaml added: {_summary(first.content)}")
    for old, new in pairwise(kep.revisions):
        if changes := list(_changes(old, new)):
            yield new.cite(f"kep.yaml: {'; '.join(changes)}")
    if kep.file and kep.file.deleted_at:
        yield Evidence("kep.yaml deleted", at=kep.file.deleted_at)


def prr_entries(revisions: Sequence[Revision[PrrApprovals]]) -> Iterator[Evidence]:
    known: dict[Stage, str] = {}
    for revision in revisions:
        for stage, approver in revision.content.approvers.items():
            if known.get(stage) != approver:
                yield revision.cite(f"Production readiness approved for {stage} by {approver}")
        known = revision.content.approvers


def attempt_entries(facts: KepFacts) -> Iterator[Evidence]:
    yield from _exception_entries(facts.attempt)
    yield from pull_entries(facts.links)
    for entry in facts.entries:
        yield Evidence(marked(f"{entry.author}: {entry.content}", entry.is_edited), at=entry.at)


def pull_entries(links: Iterable[KepPull]) -> Iterator[Evidence]:
    for link in links:
        if link.item and link.implements:
            name = f"{'KEP' if link.role is Role.KEP else link.role.capitalize()} pull request"
            name, now = f"{name} #{link.ref.number}", link.item.snapshot
            yield Evidence(f"{name} opened: {now.title}", link.ref.url, link.item.created_at)
            if now.closed_at:
                yield Evidence(f"{name} {now.state}", link.ref.url, now.closed_at)


def _exception_entries(attempt: Attempt) -> Iterator[Evidence]:
    for request in attempt.exceptions:
        if request.entered_by:  # its entry tells of it
            continue
        url = request.thread
        what = f"{request.freeze.phase.label if request.freeze else 'A freeze'} exception"
        what += f" for {attempt.release}"
        day = request.reviewed_on or request.requested_on
        verdict = "asked for" if request.status in (Verdict.PENDING, Verdict.UNKNOWN) else None
        yield Evidence(f"{what} {verdict or request.status}", url, end_of_day(day) if day else None)


def issue_entries(
    issue: TrackingIssue, schedules: Mapping[Release, Schedule], labels: Labels
) -> Iterator[Evidence]:
    yield Evidence("Tracking issue opened", issue.ref.url, issue.spans[0].start)
    before = Snapshot(title="")
    for span in issue.spans:
        now = span.snapshot
        left = Release.match(before.milestone)
        wipe = schedules[left].release_day_starts if left and left in schedules else None
        changes = list(
            _issue_changes(before, now, labels, is_wipe=bool(wipe and wipe <= span.start))
        )
        if changes:
            yield Evidence(f"Tracking issue {', '.join(changes)}", issue.ref.url, span.start)
        before = now


def _issue_changes(old: Snapshot, new: Snapshot, labels: Labels, *, is_wipe: bool) -> Iterator[str]:
    if new.milestone and new.milestone != old.milestone:
        yield f"put in milestone {new.milestone}"
    elif old.milestone and not new.milestone:
        how = "cleared after the release of" if is_wipe else "removed from"
        yield f"{how} {old.milestone}"
    for label in (labels.opted_in, labels.tracked):
        if label in new.labels - old.labels:
            yield f"labelled {label}"
    if new.state is not old.state:
        yield "reopened" if new.closed_at is None else "closed"


def _summary(metadata: KepMetadata) -> str:
    aim = f"{metadata.stage or 'no stage'} in {metadata.latest_milestone or 'no release'}"
    return f"{aim}, {metadata.status}" if metadata.status else aim


def _changes(old: Revision[KepMetadata], new: Revision[KepMetadata]) -> Iterator[str]:
    before, after = _facts(old), _facts(new)
    for name, value in after.items():
        if value != before[name]:
            yield f"{name} {before[name] or 'none'} → {value or 'none'}"


def _facts(revision: Revision[KepMetadata]) -> dict[str, object]:
    metadata = revision.content
    return {
        "stage": metadata.stage,
        "latest milestone": metadata.latest_milestone,
        "status": metadata.status,
        **{f"{stage} target": metadata.milestones.get(stage) for stage in Stage},
        "owning SIG": metadata.owning_sig,
        "folder": PurePosixPath(revision.path).parent.relative_to(
            PurePosixPath(revision.path).parts[0]
        ),
    }
