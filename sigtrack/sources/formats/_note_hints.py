"""What a release note says that may tie it to a KEP which it does not link."""

import re

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.release_notes import NoteHint

_LONGEST_READ = 5000
_GATE_NAME = re.compile(r"\b(?=\w*[a-z])[A-Za-z][a-z\d]{0,40}[A-Z]\w{2,80}\b", re.ASCII)
_KEP_PULL = re.compile(r"/enhancements/pull/(\d{1,6})\b")
_GOES_BACK = re.compile(r"\b(?:revert|downgrad|demot|remain|stays?\b|back to)", re.IGNORECASE)
_STAGES = {
    Stage.ALPHA: re.compile(r"\balpha\b", re.IGNORECASE),
    Stage.BETA: re.compile(r"\bbeta\b", re.IGNORECASE),
    Stage.STABLE: re.compile(r"\b(?:GA|[Ss]table|[Gg]eneral(?:ly)? [Aa]vailab\w+)\b"),
    Stage.DEPRECATED: re.compile(r"\bdeprecat", re.IGNORECASE),
}


def note_hint(pull_request: Ref, text: str, urls: tuple[str, ...]) -> NoteHint | None:
    text = text[:_LONGEST_READ]
    if _GOES_BACK.search(text):
        return None
    stages = tuple(stage for stage, pattern in _STAGES.items() if pattern.search(text))
    names = tuple(sorted({name.lower() for name in _GATE_NAME.findall(text)})) if stages else ()
    kep_pulls = tuple(sorted(set(map(int, _KEP_PULL.findall(" ".join([*urls, text]))))))
    return NoteHint(pull_request, names, stages, kep_pulls) if names or kep_pulls else None
