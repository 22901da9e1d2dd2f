"""What kubernetes/sig-release says about each release."""

from collections import defaultdict
from collections.abc import Collection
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
    found = [decode(row) for row in _latest_of_each(readable(FileKind.SCHEDULE), as_of)]
    found.sort(key=lambda revision: revision.content.release)
    return {revision.content.release: revision for revision in found}


def exceptions(
    as_of: datetime, only: Release | None = None
) -> dict[Release, list[ExceptionRequest]]:
    """The requests made by `as_of`. A release with no record of its requests is left out."""
    files = defaultdict(list)
    for row in _of(FileKind.EXCEPTIONS, only) if only else readable(FileKind.EXCEPTIONS):
        files[_release_of(row)].append(decode(row))
    return {release: requests_as_of(versions, as_of) for release, versions in files.items()}


def exceptions_last_edited(release: Release) -> datetime | None:
    return _of(FileKind.EXCEPTIONS, release).values_list("start", flat=True).last()


def all_release_notes(
    as_of: datetime, only: Collection[Release] | None = None
) -> dict[Release, ReleaseNotes]:
    rows = readable(FileKind.RELEASE_NOTES)
    if only is not None:
        rows = rows.filter(releases__in=[tag(release) for release in only])
    return {_release_of(row): decode(row).content for row in _latest_of_each(rows, as_of)}


def _latest_of_each(rows: QuerySet[FileRevision], as_of: datetime) -> QuerySet[FileRevision]:
    by_release = rows.filter(start__lte=as_of).order_by().values("releases")
    return FileRevision.objects.filter(pk__in=by_release.annotate(last=Max("pk")).values("last"))


def _release_of(row: FileRevision) -> Release:
    return Release.parse(split_tags(row.releases)[0])


def _of(kind: FileKind, release: Release) -> QuerySet[FileRevision]:
    return readable(kind).filter(releases=tag(release))
