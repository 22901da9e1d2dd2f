"""Gathering the KEPs of a release, for the reports that list them."""

from dataclasses import dataclass

from django.conf import settings

from sigtrack.domain.exception_requests import ExceptionRequest
from sigtrack.domain.keps.attempts import Attempt, attempt
from sigtrack.domain.keps.outcomes import Judgement, judge
from sigtrack.domain.revisions import Revision
from sigtrack.reports.scope import Scope
from sigtrack.store import keps, releases


@dataclass(frozen=True)
class ReleaseWork:
    """Every SIG's attempts at one release, and the exceptions, or None if those are unrecorded."""

    attempts: list[tuple[Attempt, Judgement]]
    exceptions: list[Revision[ExceptionRequest]] | None


def release_work(scope: Scope) -> ReleaseWork:
    schedule = scope.schedule
    if schedule is None:
        return ReleaseWork([], None)
    release, as_of = schedule.release, scope.as_of
    exceptions = releases.exceptions(as_of).get(release)
    asked = {request.content.kep for request in exceptions or () if request.content.kep}
    notes = releases.release_notes(release, as_of)
    found = (
        attempt(kep, schedule, exceptions or (), settings.SIGTRACK.labels)
        for kep in keps.keps(keps.numbers_naming(release, as_of) | asked, as_of)
    )
    return ReleaseWork([(each, judge(each, notes, as_of)) for each in found if each], exceptions)
