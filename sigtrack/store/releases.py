"""What kubernetes/sig-release says about each release."""

from collections import defaultdict
from datetime import datetime

from django.db.models import Max, QuerySet

from sigtrack.domain.exception_requests import ExceptionRequest, requests_as_of
from sigtrack.domain.release_notes import ReleaseNotes
from sigtrack.domain.releases import Release
from sigtrack.domain.revisions import Revision
from sigtrack.domain.schedule import Schedule
from sigtrack.store.models import FileKind, FileRevision
from sigtrack.store.revisions import decode, readable
from sigtrack.store.tags import split_tags, tag


def schedules(as_of: datetime) -> dict[Release, Revision[Schedule]]:
    """Every schedule as it was published at `as_of`, oldest release first. Dates move."""
    published = readable(FileKind.SCHEDULE).filter(start__lte=as_of)
    latest = published.order_by().values("releases").annotate(last=Max("pk")).values("last")
    found = [decode(row) for row in FileRevision.objects.filter(pk__in=latest)]
    found.sort(key=lambda revision: revision.content.release)
    return {revision.content.release: revision for revision in found}


def exceptions(as_of: datetime) -> dict[Release, list[Revision[ExceptionRequest]]]:
    """The requests made by `as_of`. A release with no record of its requests is left out."""
    files = defaultdict(list)
    for row in readable(FileKind.EXCEPTIONS):
        files[Release.parse(split_tags(row.releases)[0])].append(decode(row))
    return {release: requests_as_of(versions, as_of) for release, versions in files.items()}


def exceptions_last_edited(release: Release) -> datetime | None:
    return _of(FileKind.EXCEPTIONS, release).values_list("start", flat=True).last()


def release_notes(release: Release, as_of: datetime) -> ReleaseNotes | None:
    row = _of(FileKind.RELEASE_NOTES, release).filter(start__lte=as_of).last()
    return decode(row).content if row else None


def _of(kind: FileKind, release: Release) -> QuerySet[FileRevision]:
    return readable(kind).filter(releases=tag(release))
