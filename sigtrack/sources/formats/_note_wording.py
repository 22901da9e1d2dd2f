"""Read what the words of a release note say about a KEP, its gate and its stage."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.citations import keps_in_text, keps_in_title
from sigtrack.domain.keps.metadata import GRADUATION, Stage
from sigtrack.domain.keps.release_notes import Promotion, ReleaseNote
from sigtrack.domain.releases import Release

_LONGEST_READ = 5000
_MOST_WORDS = 60
_GATE_NAME = re.compile(
    r"\b(?:(?=\w*[a-z])[A-Za-z][a-z\d]{0,40}[A-Z]\w{2,80}|[A-Z]{2,40}_[A-Z_]{2,80})\b", re.ASCII
)
_KEP_PULL = re.compile(r"/enhancements/pull/(\d{1,6})\b")
_SENTENCE_END = re.compile(r"(?<=[.!])\s+|\n\s*(?=[-*\n])")
_GOES_BACK = re.compile(r"\b(?:revert|downgrad|demot|remain|stays?\b|back to)", re.IGNORECASE)
_ANY_STAGE = r"(?:alpha|beta|GA|stable|general(?:ly)? availab\w+)\b(?![./-]\w)"
_PROMOTION = re.compile(
    r"\b(?:(?:promot|graduat|mov|bump|upgrad|advanc)(?:e|es|ed|ing|s|ion)?\b.{0,200}?\b(?:to|as)"
    r"|(?:is|are) now(?: in)?|reach(?:es|ed)|go(?:es|ne)|went(?: to)?|feature (?:is|was))"
    rf" (?:the |an? )?(?P<stage>{_ANY_STAGE})"
    r"(?: (?:in|since|as of) [\w ]{0,12}?v?(?P<in>1\.\d+))?",
    re.IGNORECASE,
)
_OF_A_METRIC = re.compile(r"[a-z]_[a-z].{0,300}\bmetrics?\b|\bmetrics?\b.{0,300}[a-z]_[a-z]")
_IN_ANOTHER_TIME = re.compile(
    r"^\W*(?:\w+: )?(?:remov|fix)|\b(?:will|would|once|until|before|when|if|after|not|delay\w*)\b",
    re.IGNORECASE,
)
_LEFT_STAGE = re.compile(
    r"\b(?:from|since|was|formerly|previously) (?:alpha|beta)\b", re.IGNORECASE
)
_ADDS = r"\b(?:add|introduc|new\b)[^;]{0,100}?"
_IMPLYING = {
    Stage.ALPHA: re.compile(rf"{_ADDS}(?:feature.gate|v\dalpha\d)", re.IGNORECASE),
    Stage.BETA: re.compile(
        rf"{_ADDS}v\dbeta\d|\b(?:enabl\w+|on)\b(?:(?!disabl|off\b|false)[^.]){{0,100}}?by default",
        re.IGNORECASE,
    ),
}
_STAGES = {
    Stage.ALPHA: re.compile(r"\balpha\b(?!\.\w)", re.IGNORECASE),
    Stage.BETA: re.compile(r"\bbeta\b(?!\.\w)", re.IGNORECASE),
    Stage.STABLE: re.compile(r"\b(?:GA|(?i:stable|general(?:ly)? availab\w+))\b"),
    Stage.DEPRECATED: re.compile(r"\bdeprecat", re.IGNORECASE),
}
_LAST_STAGES = {
    Stage.DISABLED: re.compile(r"\bdisabl", re.IGNORECASE),
    Stage.REMOVED: re.compile(r"\bremov", re.IGNORECASE),
}


def stages_named(text: str) -> tuple[Stage, ...]:
    return tuple(stage for stage, pattern in _STAGES.items() if pattern.search(text))


# Each version of a draft repeats the notes of the last.
@lru_cache(maxsize=2048)
def read_note(
    pull_request: Ref, text: str, urls: tuple[str, ...], *, is_feature: bool
) -> ReleaseNote | None:
    """Return what the note says of KEPs, or None if nothing in it could tie it to one."""
    keps = tuple(dict.fromkeys((*keps_in_text("\n".join([*urls, text])), *keps_in_title(text))))
    kep_pulls = tuple(sorted(set(map(int, _KEP_PULL.findall(" ".join([*urls, text]))))))
    text = re.sub(r"[`*]", "", text[:_LONGEST_READ])
    sentences = [" ".join(each.split()) for each in _SENTENCE_END.split(text)]
    promotions = tuple(_promotions(sentences))
    if not promotions and _GOES_BACK.search(sentences[0]):
        return ReleaseNote(pull_request, keps, is_feature=is_feature) if keps else None
    # A bug fix often names the stage, and the gate, of what it mends.
    is_news = is_feature or bool(promotions)
    names = tuple(sorted(set(map(str.lower, _GATE_NAME.findall(text))))) if is_news else ()
    if not (keps or kep_pulls or names or promotions):
        return None
    return ReleaseNote(
        pull_request,
        keps,
        kep_pulls,
        names,
        _stages(sentences, promotions) if is_news else (),
        promotions,
        is_feature,
        tuple(x for x, pattern in _IMPLYING.items() if is_feature and pattern.search(text)),
    )


def _promotions(sentences: list[str]) -> Iterator[Promotion]:
    for sentence in sentences:
        found = _PROMOTION.search(sentence)
        if found and _is_news(sentence[: found.end()]):
            [stage] = stages_named(found["stage"].upper())
            words = re.findall(r"\w+", sentence.lower(), re.ASCII)[:_MOST_WORDS]
            yield Promotion(stage, tuple(words), Release.match_kubernetes(found["in"]))


def _is_news(words: str) -> bool:
    """A metric has a stage of its own, and notes also tell of the past and the future."""
    return not any(x.search(words) for x in (_GOES_BACK, _OF_A_METRIC, _IN_ANOTHER_TIME))


def _stages(sentences: list[str], promotions: tuple[Promotion, ...]) -> tuple[Stage, ...]:
    """Return the stages that a note mentions. Its promotions speak for themselves."""
    text = " ".join(sentences)
    named = {
        stage
        for sentence in (_LEFT_STAGE.sub(" ", each) for each in sentences)
        for stage, pattern in _STAGES.items()
        if (found := pattern.search(sentence)) and _is_news(sentence[: found.end()])
    }
    named |= {stage for stage, pattern in _LAST_STAGES.items() if pattern.search(text)}
    return tuple(x for x in Stage if x in named and not (promotions and x in GRADUATION))
