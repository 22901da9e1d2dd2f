"""Parsed files, to and from their rows."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from pydantic import TypeAdapter

from sigtrack.domain.exception_requests import ExceptionRequest
from sigtrack.domain.keps.metadata import KepMetadata, PrrApprovals
from sigtrack.domain.keps.readme import KepReadme
from sigtrack.domain.release_notes import ReleaseNotes
from sigtrack.domain.revisions import Revision
from sigtrack.domain.schedule import Schedule
from sigtrack.domain.sigs import Sig
from sigtrack.store.models import FileKind, FileRevision, ParsedFile

_CONTENT: dict[str, TypeAdapter[Any]] = {
    FileKind.KEP: TypeAdapter(KepMetadata),
    FileKind.PRR: TypeAdapter(PrrApprovals),
    FileKind.README: TypeAdapter(KepReadme),
    FileKind.SCHEDULE: TypeAdapter(Schedule),
    FileKind.EXCEPTIONS: TypeAdapter(tuple[ExceptionRequest, ...]),
    FileKind.RELEASE_NOTES: TypeAdapter(ReleaseNotes),
    FileKind.SIGS: TypeAdapter(tuple[Sig, ...]),
}


def encode(kind: FileKind, content: object) -> Any:
    return None if content is None else _CONTENT[kind].dump_python(content, mode="json")


def decode(row: ParsedFile) -> Revision[Any]:
    config = settings.SIGTRACK
    return Revision(
        content=_CONTENT[row.kind].validate_python(row.content),
        at=row.start,
        repo=config.release_repo if row.kep is None else config.enhancements_repo,
        path=row.path,
        commit=row.commit,
        pull_request=row.pull_request,
    )


def readable(kind: FileKind) -> QuerySet[FileRevision]:
    """Oldest first. Where a later version is broken, the one before it still serves."""
    return FileRevision.objects.filter(kind=kind, content__isnull=False).order_by("pk")
