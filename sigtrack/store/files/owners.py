"""Read a code repository's OWNERS files."""

import json
from functools import lru_cache
from types import MappingProxyType

from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic import TypeAdapter

from sigtrack.domain.reviews.owners import Owners, OwnersFile
from sigtrack.store.cache import Version, cached
from sigtrack.store.items.visibility import not_hidden
from sigtrack.store.models import RepoFile

ALIASES_PATH = "OWNERS_ALIASES"
_FILE = TypeAdapter(OwnersFile)


@cached(Version.DATA)
def owners(repo: str) -> Owners:
    rows = RepoFile.objects.filter(not_hidden(), repo=repo, content__isnull=False)
    return _decoded(tuple(rows.order_by("pk").values_list("path", Cast("content", TextField()))))


@lru_cache(maxsize=128)  # most polls change no OWNERS, and each folder is slow to resolve again
def _decoded(rows: tuple[tuple[str, str], ...]) -> Owners:
    texts = dict(rows)
    aliases = json.loads(texts.pop(ALIASES_PATH, "null")) or {}
    files = {path.rpartition("/")[0]: _FILE.validate_json(text) for path, text in texts.items()}
    members = {name: tuple(logins) for name, logins in aliases.items()}
    return Owners(MappingProxyType(files), MappingProxyType(members))
