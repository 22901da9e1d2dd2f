"""A code repository's OWNERS files."""

from functools import lru_cache

from pydantic import TypeAdapter

from sigtrack.domain.owners import Owners, OwnersFile
from sigtrack.store import version
from sigtrack.store.models import RepoFile
from sigtrack.store.visibility import not_hidden

ALIASES_PATH = "OWNERS_ALIASES"
_FILE = TypeAdapter(OwnersFile)


def owners(repo: str) -> Owners:
    return _read(repo, version.current(version.OWNERS))


@lru_cache(maxsize=512)
def _read(repo: str, _version: str) -> Owners:
    """Kept until a file changes, since resolving a path is remembered with it."""
    rows = RepoFile.objects.filter(not_hidden(), repo=repo, content__isnull=False)
    contents = dict(rows.values_list("path", "content"))
    aliases = contents.pop(ALIASES_PATH, None) or {}
    return Owners(
        files={path.rpartition("/")[0]: _FILE.validate_python(c) for path, c in contents.items()},
        aliases={name: tuple(logins) for name, logins in aliases.items()},
    )
