"""Read what kubernetes/sig-release says about each release."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from sigtrack.domain.evidence import Revision
from sigtrack.domain.keps.exception_requests import ExceptionRequest, requests_as_of
from sigtrack.domain.keps.release_notes import ReleaseNotes
from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import PatchRelease, Schedule
from sigtrack.domain.times import FOREVER, PACIFIC, end_of_day
from sigtrack.store.cache import Version, cached
from sigtrack.store.fields import split_tags
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.files.versions import FileVersion, file_index


def schedules(as_of: datetime) -> dict[Release, Revision[Schedule]]:
    """Return every schedule as it was published at `as_of`, oldest release first."""
    found = [each.revision for each in _latest_of_each(FileKind.SCHEDULE, as_of)]
    found.sort(key=lambda revision: revision.content.release)
    return {revision.content.release: revision for revision in found}


def exceptions(
    as_of: datetime, only: Collection[Release] | None = None
) -> dict[Release, list[ExceptionRequest]]:
    """Return the requests made by `as_of`, leaving out a release with no record of them."""
    last_edits = {_release_of(each): each.start for each in _of(FileKind.EXCEPTIONS, only)}
    # Nothing changes after a file's last version, so all later moments share one answer.
    return {release: list(_requests(release, min(as_of, at))) for release, at in last_edits.items()}


@cached(Version.GIT)
def _requests(release: Release, moment: datetime) -> tuple[ExceptionRequest, ...]:
    return tuple(requests_as_of([x.revision for x in _of(FileKind.EXCEPTIONS, [release])], moment))


def exceptions_last_edited(release: Release) -> datetime | None:
    return max((each.start for each in _of(FileKind.EXCEPTIONS, [release])), default=None)


def all_release_notes(
    as_of: datetime, only: Collection[Release] | None = None
) -> dict[Release, ReleaseNotes]:
    found = _latest_of_each(FileKind.RELEASE_NOTES, as_of, only)
    return {_release_of(each): each.revision.content for each in found}


def linked_boards() -> dict[Release, str]:
    found = _latest_of_each(FileKind.LINKS, FOREVER)
    return {_release_of(each): boards[0] for each in found if (boards := each.revision.content)}


def _latest_of_each(
    kind: FileKind, as_of: datetime, only: Collection[Release] | None = None
) -> Iterable[FileVersion]:
    files = file_index(kind)
    releases = files.releases if only is None else map(str, only)
    return filter(None, (files.latest_about(release, as_of) for release in releases))


def _release_of(version: FileVersion) -> Release:
    return Release.parse(split_tags(version.releases)[0])


def _of(kind: FileKind, only: Collection[Release] | None) -> list[FileVersion]:
    files = file_index(kind)
    return [each for each in (files.versions if only is None else files.about(only)) if each.json]


def scheduled_patches() -> tuple[PatchRelease, ...]:
    """Return the patch releases, past and planned, in the website's schedule of today."""
    versions = file_index(FileKind.PATCHES).readable
    return versions[-1].revision.content if versions else ()


def next_patches(as_of: datetime, out: Mapping[Release, datetime]) -> tuple[PatchRelease, ...]:
    """Return the next patch of each branch that was out and still scheduled, newest first."""
    found: dict[Release, PatchRelease] = {}
    for patch in scheduled_patches():
        is_ahead = as_of <= end_of_day(patch.cherry_pick_deadline, PACIFIC)
        if is_ahead and out.get(patch.release, FOREVER) <= as_of:
            found.setdefault(patch.release, patch)
    return tuple(found[release] for release in sorted(found, reverse=True))
