"""A pick repeats a pull request on another branch, and says which in any of several ways."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from sigtrack.domain.history.replay import Span
from sigtrack.domain.items import Item, ItemType, State
from sigtrack.domain.prow import cherry_pick_parents, likely_release_branch

MAIN_BRANCHES = ("main", "master")

_WORD = r"(?:cherry[ _-]?pick\w{0,3}|back[ -]?port\w{0,3}|\bcarr(?:y|ies))"
_SAYS_SO = re.compile(_WORD, re.IGNORECASE)
_WHOLE = r"(?!\.?\d)"  # not the start of a version
_IN_TITLE = re.compile(
    rf"{_WORD}(?: of)?(?: PR)? #?(\d{{1,9}}){_WHOLE}|\(#(\d{{1,9}})\)\s*$|#(\d{{1,9}}):",
    re.IGNORECASE,
)
_IN_HEAD = re.compile(
    rf"(?:cherry|pick|backport|\bcp)[-_/](?:of-)?((?:#?\d{{1,9}}{_WHOLE}[-_]?){{1,20}})"
    r"|^(\d{1,9})-.{0,30}(?:cherry|backport)",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n(?![ \t]*[-*] )")  # a list goes with its opening
_ONLY_RELATED = re.compile(
    r"\b(?:after|before|fixes|closes|needs|requires|on|see|without|not|revert\w*):? $",
    re.IGNORECASE,
)
_TITLE_MARKS = re.compile(
    rf"^(?:\W*(?:\[[^\]]*\]|(?:automated |manual )?{_WORD}(?:[^:]{{0,40}}:| of)?))*|\(#\d+\)\s*$",
    re.IGNORECASE,
)
_SCRIPTS_HEAD = "automated-cherry-pick-of-"
_MOST_PARENTS = 100
_LONG_TITLE = 6  # words


@dataclass(frozen=True, slots=True)
class Pick:
    """This is any pull request to a side branch, or one that names a parent."""

    number: int
    branch: str
    state: State
    title: str  # see `bare_title`
    named: frozenset[int]  # the parents in its title or its head branch
    described: frozenset[int] = frozenset()  # the others, in its description

    @property
    def parents(self) -> frozenset[int]:
        return self.named or self.described


def picks_of(pull: Item, spans: Sequence[Span]) -> Iterator[tuple[Pick, datetime, datetime]]:
    """Yield each state of a pick, with its start and end."""
    is_for_main = pull.base in MAIN_BRANCHES and not cherry_pick_parents(pull.title, pull.head)
    if is_for_main or pull.type is not ItemType.PR:
        return

    def essentials(span: Span) -> tuple[str | None, State, str]:
        now = span.snapshot
        branch = pull.base or likely_release_branch(now.title, pull.head, now.labels, now.milestone)
        return branch, now.state, now.title

    for (branch, state, title), run in groupby(spans, key=essentials):
        if branch:
            own = list(run)
            named = named_parents(title, pull.head) - {pull.number}
            described = frozenset(x for x in _described(pull, title) if x < pull.number) - named
            pick = Pick(pull.number, branch, state, bare_title(title), named, described)
            yield pick, own[0].start, own[-1].end


def is_scripted(pull: Item) -> bool:
    """Tell whether it was made by Kubernetes' script, which many subprojects have copied."""
    return (pull.head or "").startswith(_SCRIPTS_HEAD)


def named_parents(title: str, head: str | None = None) -> frozenset[int]:
    found = (*_IN_TITLE.findall(title[:1000]), *_IN_HEAD.findall((head or "")[:300]))
    numbers = (int(x) for groups in found for x in re.findall(r"\d{1,9}", " ".join(groups)))
    return frozenset((*cherry_pick_parents(title, None), *numbers))


def bare_title(title: str) -> str:
    """Return a title's words, less those that a pick adds to its parent's."""
    words = re.findall(r"\w+", _TITLE_MARKS.sub("", title[:300]).lower())
    return " ".join(word for word in words if word not in ("fix", "bugfix"))


def _shortenings(title: str) -> Iterator[str]:
    """Yield a bare title, and if it is long, each form that lacks one word. People retype them."""
    yield title
    if len(words := title.split()) >= _LONG_TITLE:
        for place, word in enumerate(words):
            if word.isalpha() and word not in ("revert", "not"):
                yield " ".join([*words[:place], *words[place + 1 :]])


def _described(pull: Item, title: str) -> list[int]:
    reference = re.compile(
        rf"(?:(?<![\w/])#|(?:https://github\.com/)?{re.escape(pull.repo)}(?:#|/pull/))(\d{{1,9}})\b",
        re.IGNORECASE,
    )
    # Under a title like "Cherry-pick the e2e fixes", a bare list will do.
    is_bundle = _SAYS_SO.search(title) and not cherry_pick_parents(title, None)
    found: list[int] = []
    for text in _PARAGRAPH_BREAK.split(_COMMENT.sub("", pull.body)):
        if is_bundle or _SAYS_SO.search(text):
            found += (
                int(each[1])
                for each in reference.finditer(text)
                if not _ONLY_RELATED.search(text, max(each.start() - 12, 0), each.start())
            )
    return found[:_MOST_PARENTS]


class Lineage:
    """A lineage holds some of one repository's picks, and follows picks of picks."""

    def __init__(self, picks: Iterable[Pick]) -> None:
        self._picks = {pick.number: pick for pick in picks}
        self._children: dict[int, list[Pick]] = defaultdict(list)
        self._titled: dict[str, list[int]] = defaultdict(list)
        for pick in self._picks.values():
            for parent in pick.named | pick.described:
                self._children[parent].append(pick)
            if pick.title and not pick.named:
                self._titled[pick.title].append(pick.number)

    def originals(self, number: int) -> frozenset[int]:
        """Return the pull requests that one repeats, or itself if it is not known to repeat any."""
        waiting, seen, found = [number], {number}, set[int]()
        while waiting:
            pick = self._picks.get(each := waiting.pop())
            if pick and pick.parents:
                waiting += pick.parents - seen
                seen |= pick.parents
            else:
                found.add(each)
        return frozenset(found or [number])

    def repeats(self, number: int, title: str = "") -> list[Pick]:
        """Return the picks that carry a pull request, oldest first."""
        originals = self.originals(number)
        of_each = [self._descendants(each) for each in originals]
        # Titles recur, so one that came before the pull request is another's.
        alike = (x for form in _shortenings(bare_title(title)) for x in self._titled.get(form, ()))
        found = {
            *self._descendants(number),
            *set.intersection(*of_each),
            *(x for x in alike if x > min(originals)),
        }
        return [self._picks[each] for each in sorted(found - {number})]

    def _descendants(self, number: int) -> set[int]:
        waiting, found = [number], set[int]()
        while waiting:
            new = {pick.number for pick in self._children.get(waiting.pop(), ())} - found
            waiting += new
            found |= new
        return found
