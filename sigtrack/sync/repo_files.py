"""Save a code repository's file together with what it says."""

from datetime import datetime
from typing import Any

from pydantic_core import to_jsonable_python

from sigtrack.domain.errors import Finding
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH
from sigtrack.sources.formats.feature_gates import parse_gate_list
from sigtrack.sources.formats.owners_yaml import parse_aliases, parse_owners
from sigtrack.sources.formats.parsed import Parsed
from sigtrack.store import site
from sigtrack.store.cache import Version, atomic, writing
from sigtrack.store.files.feature_gates import save_gate_list
from sigtrack.store.files.owners import ALIASES_PATH
from sigtrack.store.models import RepoFile

OWNERS_NAME = "OWNERS"


def is_about_owners(path: str) -> bool:
    return path == ALIASES_PATH or path.rpartition("/")[2] == OWNERS_NAME


@atomic()
def save_repo_file(
    repo: str, path: str, text: str | None, seen_at: datetime, *, flaw: str | None = None
) -> None:
    """Store a file, or its absence if the text is None. A `flaw` says why it is unreadable."""
    parsed = Parsed(None, (Finding(flaw),)) if flaw else _parse(path, text)
    if path == GATE_LIST_PATH:
        if text and parsed.value:
            save_gate_list(repo, text, seen_at)
        text, parsed = None, Parsed(None, parsed.findings)  # its versions are kept apart
    fields = {
        "text": text,
        "content": to_jsonable_python(parsed.value),
        "findings": [str(finding) for finding in parsed.findings],
    }
    if RepoFile.objects.filter(repo=repo, path=path).values(*fields).first() != fields:
        site.lock("saving files")  # first, so that two writers cannot deadlock
        with writing(Version.DATA):
            RepoFile.objects.update_or_create(repo=repo, path=path, defaults=fields)


def _parse(path: str, text: str | None) -> Parsed[Any]:
    if text is not None and path == GATE_LIST_PATH:
        return parse_gate_list(text)
    if text is None or not is_about_owners(path):
        return Parsed(None)
    return parse_aliases(text) if path == ALIASES_PATH else parse_owners(text)
