"""One KEP, across releases."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.conf import settings

from sigtrack.domain.errors import NotFoundError
from sigtrack.domain.evidence import Evidence
from sigtrack.domain.keps import story
from sigtrack.domain.keps.attempts import Attempt, attempt
from sigtrack.domain.keps.kep import Kep
from sigtrack.domain.keps.metadata import KepMetadata
from sigtrack.domain.keps.outcomes import judge
from sigtrack.domain.releases import Release
from sigtrack.domain.times import format_day
from sigtrack.reports.base import Report
from sigtrack.reports.retro import OutcomeRow, outcome_row
from sigtrack.reports.scope import Scope
from sigtrack.store import keps, releases


@dataclass(frozen=True, kw_only=True)
class KepReport(Report):
    number: int
    title: str
    sig: str | None
    folder: str | None
    other_folders: tuple[str, ...]  # that share the number
    renumbered_to: int | None
    unreadable: bool  # the latest kep.yaml is broken, so `metadata` is an earlier one
    metadata: KepMetadata | None
    file_url: str | None
    issue_url: str | None
    releases: tuple[OutcomeRow, ...]  # newest first
    history: tuple[Evidence, ...]  # newest first


def kep_report(scope: Scope, number: int, folder: str | None = None) -> KepReport:
    as_of = scope.as_of
    found = keps.keps([number], as_of)
    if not found:
        raise NotFoundError(f"No KEP {number} is known as of {format_day(as_of)}.")
    kep = next((each for each in found if each.folder == folder), found[0])
    attempts = list(_attempts(kep, scope))
    history = [
        *story.file_entries(kep),
        *story.prr_entries(keps.prr_approvals([number], as_of)[number]),
        *(entry for each in attempts for entry in story.exception_entries(each)),
    ]
    if kep.issue:
        schedules = {release: scope.schedule_of(release) for release in scope.published_schedules}
        history += story.issue_entries(kep.issue, schedules, settings.SIGTRACK.labels)
    return KepReport(
        as_of=as_of,
        number=number,
        title=kep.title,
        sig=next(iter(kep.owners_at(as_of)), None),
        folder=kep.folder,
        other_folders=tuple(each.folder for each in found if each is not kep and each.folder),
        renumbered_to=keps.renumbered_to(kep),
        unreadable=bool(kep.file and kep.file.unreadable),
        metadata=kep.metadata,
        file_url=kep.revisions[-1].url if kep.revisions else None,
        issue_url=kep.issue.ref.url if kep.issue else None,
        releases=tuple(
            outcome_row(
                each, judge(each, releases.release_notes(each.release, as_of), as_of), scope
            )
            for each in reversed(attempts)
        ),
        history=tuple(sorted(history, key=lambda entry: entry.at or as_of)[::-1]),
    )


def _attempts(kep: Kep, scope: Scope) -> Iterator[Attempt]:
    exceptions = releases.exceptions(scope.as_of)
    named: set[Release | None] = set(exceptions)
    for revision in kep.revisions:
        named |= {revision.content.latest_milestone, *revision.content.milestones.values()}
    if kep.issue:
        named |= {Release.match(span.snapshot.milestone) for span in kep.issue.spans}
    for release in sorted(filter(None, named)):
        schedule, requests = scope.schedule_of(release), exceptions.get(release, ())
        if found := attempt(kep, schedule, requests, settings.SIGTRACK.labels):
            yield found
