"""Read a release's release-notes-draft.json: one note for each merged pull request."""

import json
import re
from contextlib import suppress
from functools import lru_cache

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.release_notes import ReleaseNote, ReleaseNotes
from sigtrack.sources.formats._findings import Findings, quoted, too_long
from sigtrack.sources.formats._note_wording import read_note
from sigtrack.sources.formats._values import (
    fold_key,
    match_number,
    pull_requests_in,
)
from sigtrack.sources.formats.parsed import Parsed

MAX_CHARACTERS = 10_000_000  # real drafts reach 400,000
DEFAULT_REPO = "kubernetes/kubernetes"

_FEATURE_KINDS = ("feature", "api-change", "deprecation")
_FIXES = re.compile(r"\W*(?:[\w -]{1,30}: )?fix", re.IGNORECASE)
_NOTE_START = re.compile(r'"(\d{1,10})"\s*+:\s*+\{')
_FIELD = re.compile(r'"(\w{1,20})"\s*+:\s*+("(?:[^"\\\n]|\\.)*+"|\d++)')


def parse_release_notes(text: str) -> Parsed[ReleaseNotes]:
    findings = Findings()
    if len(text) > MAX_CHARACTERS:
        findings.add(too_long(MAX_CHARACTERS))
        return findings.attach_to(None)
    notes = _load(text.removeprefix("\ufeff"), findings)
    if notes is None:
        return findings.attach_to(None)

    merged: set[int] = set()
    read: dict[Ref, ReleaseNote] = {}
    for key, note in notes:
        fields = _fields(note)
        pull_request = _pull_request(_text(fields, "pr_url"), _text(fields, "pr_number"))
        if pull_request is None:
            findings.add(f"Skipped the note {quoted(key)}: it has no usable pr_number.")
            continue
        merged.add(pull_request.number)
        text = _text(fields, "text")
        urls, is_feature = tuple(_urls(fields)), _is_feature(fields, text)
        if said := read_note(pull_request, text, urls, is_feature=is_feature):
            read[pull_request] = said
    in_order = sorted(read.values(), key=lambda note: note.pull_request.number)
    return findings.attach_to(
        ReleaseNotes(
            merged=tuple(sorted(merged)),
            kep_notes=tuple(note for note in in_order if note.keps),
            hints=tuple(note for note in in_order if not note.keps),
        )
    )


def _load(text: str, findings: Findings) -> list[tuple[str, object]] | None:
    try:
        document = _decode(text)
    except json.JSONDecodeError as error:
        findings.add(f"Not valid JSON: {error.msg}.", error.lineno)
        return _salvage(text) or None
    except RecursionError:
        findings.add("The file was not read: it is nested too deeply.")
        return None
    if isinstance(document, dict):
        return list(document.items())
    if isinstance(document, list):
        return [(str(position), note) for position, note in enumerate(document, 1)]
    findings.add("The file is not a collection of notes.")
    return None


def _decode(text: str) -> object:
    # Numbers stay text, so that `7` and `"7"` read alike and a huge one costs nothing.
    return json.loads(text, parse_int=str, strict=False)


def _salvage(text: str) -> list[tuple[str, object]]:
    """Pick out each note's fields one by one. Drafts are edited by hand, and sometimes break."""
    notes: list[tuple[str, object]] = []
    _, *pieces = _NOTE_START.split(text)
    for key, body in zip(pieces[::2], pieces[1::2], strict=True):
        links: list[object] = []
        note: dict[str, object] = {"documentation": links}
        for name, value in _FIELD.findall(body):
            with suppress(json.JSONDecodeError):
                if name == "url":
                    links.append(_decode(value))
                else:
                    note[name] = _decode(value)
        notes.append((key, note))
    return notes


def _fields(value: object) -> dict[str, object]:
    return {fold_key(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def _text(fields: dict[str, object], key: str) -> str:
    value = fields.get(fold_key(key))
    return value if isinstance(value, str) else ""


@lru_cache(maxsize=2048)
def _pull_request(url: str, digits: str) -> Ref | None:
    linked = next(iter(pull_requests_in(url)), None)
    if number := match_number(digits):
        return Ref(linked.repo if linked else DEFAULT_REPO, number)
    return linked


def _is_feature(fields: dict[str, object], text: str) -> bool:
    kinds = fields.get("kinds")
    named = {str(kind) for kind in kinds} if isinstance(kinds, list) else set()
    if _FIXES.match(text) or ("bug" in named and "feature" not in named):
        return False
    return not named or not named.isdisjoint(_FEATURE_KINDS)


def _urls(fields: dict[str, object]) -> list[str]:
    documentation = fields.get("documentation")
    links = documentation if isinstance(documentation, list) else [documentation]
    return [link if isinstance(link, str) else _text(_fields(link), "url") for link in links]
