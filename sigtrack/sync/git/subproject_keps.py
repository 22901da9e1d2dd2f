"""Read what has changed among a subproject's KEPs, and in its list of feature gates."""

import logging
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from sigtrack.domain.keps.feature_gates import GATE_LIST_NAME, GATE_LIST_PATH
from sigtrack.domain.releases import Release
from sigtrack.domain.subprojects.keps import KEPS_FOLDER, is_metadata, kep_of_file
from sigtrack.sources.formats.feature_gates import parse_gate_list
from sigtrack.sources.formats.kep_yaml import parse_kep
from sigtrack.sources.git import FileChange, Mirror
from sigtrack.store.files.kinds import PARSERS_VERSION, FileKind
from sigtrack.store.files.versions import encode
from sigtrack.store.models import KepChange, Source
from sigtrack.store.subprojects.keps import GATE_LIST
from sigtrack.sync.git.parsing import as_text

logger = logging.getLogger(__name__)


class Changes(NamedTuple):
    rows: list[KepChange]
    replaces_all: bool
    cursor: dict[str, Any]


def read_changes(mirror: Mirror, source: Source, repo: str, tip: str) -> Changes:
    """Fetch the contents of only kep.yaml and the list of gates, and only their new versions."""
    before = source.cursor.get("keps", {})
    is_alike = before.get("parsers") == PARSERS_VERSION
    if is_alike and before["commit"] == tip:
        return Changes([], False, before)
    gates = _gate_list(mirror, tip) if mirror.files(tip, [KEPS_FOLDER]) else None
    continues = is_alike and before["gates"] == gates and mirror.continues(before["commit"])
    paths = [KEPS_FOLDER, *filter(None, [gates])]
    found = mirror.changes(before["commit"] if continues else None, paths, up_to=tip)
    changes = [x for x in found if x.path == gates or kep_of_file(x.path)]
    rows = [_row(source, repo, change, gates) for change in changes]
    wanted = [(row, x.blob) for row, x in zip(rows, changes, strict=True) if row.kind and x.blob]
    if blobs := list(dict.fromkeys(blob for _, blob in wanted)):
        mirror.fetch_blobs(blobs)
        with mirror.blobs() as read_blob:
            for row, blob in wanted:
                row.json = _parsed(row, as_text(read_blob(blob) or b""))
    cursor = {"commit": tip, "gates": gates, "parsers": PARSERS_VERSION}
    return Changes(rows, bool(before or rows) and not continues, cursor)


def _gate_list(mirror: Mirror, tip: str) -> str | None:
    """Find the list where Kubernetes keeps its own, or else anywhere but in a dependency."""
    paths = (PurePosixPath(x) for x in mirror.files(tip, []) if x.endswith(GATE_LIST_NAME))
    own = (str(x) for x in paths if x.name == GATE_LIST_NAME and "vendor" not in x.parts)
    return min(own, key=lambda path: (path != GATE_LIST_PATH, len(path), path), default=None)


def _row(source: Source, repo: str, change: FileChange, gates: str | None) -> KepChange:
    path = change.path
    return KepChange(
        source=source,
        repo=repo,
        kind=FileKind.GATE if path == gates else FileKind.KEP if is_metadata(path) else "",
        path=path,
        at=change.at,
        commit=change.commit,
        pull_request=change.pull_request,
        is_deletion=change.blob is None,
    )


def _parsed(row: KepChange, text: str) -> str | None:
    try:
        if row.kind == FileKind.KEP:
            return encode(FileKind.KEP, parse_kep(text, Release.match).value)
        gates = parse_gate_list(text).value
        return GATE_LIST.dump_json(gates).decode() if gates else None
    except Exception:  # even a parser's bug must cost only the one file
        logger.exception("Could not parse %s at %s", row.path, row.commit)
        return None
