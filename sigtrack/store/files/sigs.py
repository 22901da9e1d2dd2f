from datetime import datetime

from django.conf import settings

from sigtrack.domain.evidence import Revision
from sigtrack.domain.sigs import ALL_SIGS, Sig
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.files.versions import file_index


def latest_version() -> Revision[tuple[Sig, ...]] | None:
    versions = file_index(FileKind.SIGS).readable
    return versions[-1].revision if versions else None


def known_sigs() -> dict[str, Sig]:
    """Return the SIGs in today's sigs.yaml, which serves for every date."""
    version = latest_version()
    return {sig.name: sig for sig in version.content} if version else {}


def followed() -> list[str]:
    names = settings.SIGTRACK.sigs
    return list(known_sigs() if ALL_SIGS in names else names)


def sigs_at(moment: datetime) -> dict[str, Sig] | None:
    """Return the SIGs then, if known. They are exact at a year's end and since polling began."""
    versions = [each for each in file_index(FileKind.SIGS).readable if each.start <= moment]
    return {sig.name: sig for sig in versions[-1].revision.content} if versions else None
