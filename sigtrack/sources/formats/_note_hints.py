"""What a release note says that may tie it to a KEP which it does not link."""

import re

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.release_notes import NoteHint

_LONGEST_READ = 5000
_GATE_NAME = re.compile(r"\b(?=\w*[a-z])[A-Za-z][a-z\d]{0,40}[A-Z]\w{2,80}\b", re.ASCII)
_KEP_PULL = re.compile(r"/enhancements/pull/(\d{1,6})\b")
_GOES_BACK = re.compile(r"\b(?:revert|downgrad|demot|remain|stays?\b|back to)", re.IGNORECASE)
_PROMOTES = re.compile(r"\b(?:promot|graduat|is now|are now|moved? to|reached)", re.IGNORECASE)
_LEFT_STAGE = re.compile(
    r"\b(?:from|since|was|formerly|previously) (?:alpha|beta)\b", re.IGNORECASE
)
_STAGES = {
    Stage.ALPHA: re.compile(r"\balpha\b", re.IGNORECASE),
    Stage.BETA: re.compile(r"\bbeta\b", re.IGNORECASE),
    Stage.STABLE: re.compile(r"\b(?:GA|[Ss]table|[Gg]eneral(?:ly)? [Aa]vailab\w+)\b"),
    Stage.DEPRECATED: re.compile(r"\bdeprecat", re.IGNORECASE),
}


def stages_named(text: str) -> tuple[Stage, ...]:
    return tuple(stage for stage, pattern in _STAGES.items() if pattern.search(text))


def stages_reached(note: str, *, is_feature: bool) -> tuple[Stage, ...]:
    """A bug fix often names the stage of what it mends."""
    note = _LEFT_STAGE.sub(" ", note[:_LONGEST_READ])
    is_news = is_feature or _PROMOTES.search(note)
    return stages_named(note) if is_news and not _GOES_BACK.search(note) else ()


def note_hint(
    pull_request: Ref, text: str, urls: tuple[str, ...], *, is_feature: bool
) -> NoteHint | None:
    text = text[:_LONGEST_READ]
    if _GOES_BACK.search(text):
        return None
    stages = stages_reached(text, is_feature=is_feature)
    named = _GATE_NAME.findall(text) if stages or is_feature else ()
    names = tuple(sorted({name.lower() for name in named}))
    kep_pulls = tuple(sorted(set(map(int, _KEP_PULL.findall(" ".join([*urls, text]))))))
    hint = NoteHint(pull_request, names, stages, kep_pulls, is_feature)
    return hint if names or kep_pulls else None
