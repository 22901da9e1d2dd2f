"""Learn the KEP template's wording, to tell what authors wrote from what they left standing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from sigtrack.sources.formats._markdown import blocks, excess

Words = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+")
_MARKER = re.compile(r"[\s>*+-]*(?:\d{1,3}[.)]\s+)?(?:\[[ xX]{0,3}\](?!\())?")
_RUN = 5  # so many words in the template's order are no coincidence
_SHORT_ANSWERS = {("n", "a"), ("no",), ("yes",), ("none",)}
_BARE_BOXES = {("feature", "gate"), ("other",)}  # the template's, without their remarks
_LONGEST_CACHED = 200
_UNRESOLVED = re.compile(r"<<\[/?UNRESOLVED[^\[\]]{0,200}\]>>")
_TICK = ("i", "we", "understand")
_TO_DO = r"(?:tbd|tba|tbc|todo|to do|wip|fixme|coming soon)"
_STAGE = r"(?:alpha|beta|ga|stable)"
_WHEN = (
    rf"(?:later|(?:for|in|at|before|by|during|until|when|prior to|after) (?:\w+ ){{0,4}}{_STAGE}"
    r"(?: \w+){0,4})"
)
_FILLED = r"(?:filled(?: in| out)?|completed|added|determined|defined|decided|done|written|updated)"
_ITEM = re.compile(r"\s*[*+-] (?!\[[ xX]?\]|\*\*)")
_LABEL = re.compile(r"[:<]|\[[ xX]{0,3}\]|^\W*(?:\*\*|__|\[)")
_STAGES = re.compile(rf"(?:(?:{_STAGE}|graduation|criteria|deprecation|to) ?)+")
_PLACEHOLDER = re.compile(
    rf"(?:{_STAGE} )?{_TO_DO}(?: {_WHEN}| {_STAGE}| for(?: \w+){{1,3}})?"
    rf"|(?:(?:this|it) (?:section )?)?(?:to|will|must) be {_FILLED}(?: {_WHEN})?"
    rf"|(?:{_TO_DO} )?(?:will )?fill (?:this )?(?:in|out)(?: {_WHEN})?"
    r"|(?:note )?(?:this )?section (?:is )?not required until(?: \w+){1,6}"
)


def words(line: str) -> Words:
    """Return a line's words, without its case, spacing, punctuation, list marker or tick."""
    return _cached_words(line) if len(line) <= _LONGEST_CACHED else _words(line)


def _words(line: str) -> Words:
    line = _UNRESOLVED.sub("", line)
    marker = _MARKER.match(line)
    return tuple(_WORD.findall(line[marker.end() if marker else 0 :].lower()))


# Most lines recur, in the next version of the file or in the next KEP.
_cached_words = lru_cache(maxsize=4096)(_words)


class Template:
    """A template knows all its versions, since a KEP keeps the wording of the day it was copied."""

    def __init__(self) -> None:
        self._lines: set[Words] = set()
        self._runs: set[Words] = set()
        self._questions: set[Words] = set()
        self._learnt: set[str] = set()
        self._shown: set[Words] = set()  # outside the comments of the latest version
        self._parts: dict[Words, str] = {}  # the heading above each question

    def learn(self, text: str) -> None:
        """Learn a version with its comments, which authors uncomment and which were once text."""
        if excess(text):
            return
        self._shown, above = set(), ""
        for block in blocks(text):
            self._shown.update(map(words, block.lines))
            if "?" in block.title:
                self._parts[words(block.title)] = above
            else:
                above = block.title
        for paragraph in text.replace("\r\n", "\n").split("\n\n"):
            if paragraph in self._learnt:
                continue
            self._learnt.add(paragraph)
            lines = [words(line) for line in paragraph.split("\n")]
            self._lines.update(lines)
            self._runs.update(_runs(tuple(word for line in lines for word in line)))
            for line, said in zip(paragraph.split("\n"), lines, strict=True):
                if line.startswith(("#", "* **")) and "?" in line:
                    self._questions.add(said)

    def asks(self, line: str) -> bool:
        return words(line) in self._questions

    def heading_above(self, question: str) -> str:
        return self._parts.get(words(question), "")

    def kept_criteria(self, lines: Sequence[str]) -> list[str]:
        """Return the short items that authors took from the template's comments."""
        items = [line for line in lines if _ITEM.match(line) and "<" not in line]
        prose = (
            said for line in lines if not _ITEM.match(line) and len(said := words(line)) > _RUN
        )
        if any(said in self._lines and said not in self._shown for said in prose):
            return []
        kept = ((line, words(line)) for line in items)
        return [
            x
            for x, said in kept
            if said in self._lines
            and said not in self._shown
            and said
            and not _is_placeholder(said)
        ]

    def own_lines(self, lines: Iterable[str]) -> Iterator[str]:
        """Yield the lines that are neither the template's nor a placeholder."""
        before: Words = ()
        for line in lines:
            said = words(line) if line else ()
            if said and self._is_own(line, said, before):
                yield line
            before = (*before, *said)[1 - _RUN :] if said else ()

    def _is_own(self, line: str, said: Words, before: Words) -> bool:
        if said in _SHORT_ANSWERS or (not before and _is_an_answer_alone(line, said, self._shown)):
            return True
        if said in self._lines or said in _BARE_BOXES or said[:3] == _TICK or _is_placeholder(said):
            return False
        label, colon, value = line.rpartition(":")
        if colon and _is_placeholder(words(value)):
            return not (words(label) in self._lines or len(words(label)) < _RUN)
        # The short last line of a re-wrapped paragraph is known by the words before it.
        if len(said) < _RUN:
            said = (*before, *said)
        return len(said) < _RUN or not all(run in self._runs for run in _runs(said))


def _is_an_answer_alone(line: str, said: Words, shown: set[Words]) -> bool:
    """A few words are an answer even if the template has them in a heading or a comment."""
    is_label = _LABEL.search(line) or said in _BARE_BOXES or _STAGES.fullmatch(" ".join(said))
    return len(said) < _RUN and not (is_label or said in shown or _is_placeholder(said))


def _runs(said: Words) -> Iterator[Words]:
    return (said[start : start + _RUN] for start in range(len(said) - _RUN + 1))


def _is_placeholder(said: Words) -> bool:
    return len(said) < 20 and bool(_PLACEHOLDER.fullmatch(" ".join(said)))
