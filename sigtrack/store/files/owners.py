"""A code repository's OWNERS files."""

from pydantic import TypeAdapter

from sigtrack.domain.reviews.owners import Owners, OwnersFile
from sigtrack.store.cache import cached
from sigtrack.store.items.visibility import not_hidden
from sigtrack.store.models import RepoFile, RepoStatus

ALIASES_PATH = "OWNERS_ALIASES"
_FILE = TypeAdapter(OwnersFile)


@cached(RepoFile, RepoStatus)
def owners(repo: str) -> Owners:
    rows = RepoFile.objects.filter(not_hidden(), repo=repo, content__isnull=False)
    contents = dict(rows.values_list("path", "content"))
    aliases = contents.pop(ALIASES_PATH, None) or {}
    return Owners(
        files={path.rpartition("/")[0]: _FILE.validate_python(c) for path, c in contents.items()},
        aliases={name: tuple(logins) for name, logins in aliases.items()},
    )
