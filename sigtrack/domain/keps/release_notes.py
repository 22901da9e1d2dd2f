"""A release-note draft proves which pull requests merged, and what they did for a KEP."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sigtrack.domain.items import Ref
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release


@dataclass(frozen=True, slots=True)
class Promotion:
    """A promotion is a sentence that says that something has come to a stage."""

    stage: Stage
    words: tuple[str, ...]  # in lower case
    release: Release | None = None  # when it happened, if the sentence says

    def gates_spelt(self, gates: Sequence[str]) -> set[str]:
        """Return those of the sorted gates that it names, as one word or as several.

        "Relaxed DNS search string validation" names RelaxedDNSSearchValidation, since one
        word may come between.
        """

        def spell(begun: str, index: int, *, may_skip: bool) -> Iterator[str]:
            name = begun + "".join(self.words[index : index + 1])
            if name == begun:
                return
            nearest = "".join(gates[(at := bisect_left(gates, name)) : at + 1])
            if nearest == name:
                yield name
            if nearest.startswith(name):
                yield from spell(name, index + 1, may_skip=may_skip)
            if begun and may_skip:
                yield from spell(begun, index + 1, may_skip=False)

        return {x for index in range(len(self.words)) for x in spell("", index, may_skip=True)}


@dataclass(frozen=True, slots=True)
class ReleaseNote:
    pull_request: Ref
    keps: tuple[int, ...] = ()  # the KEPs that it links
    # The pull requests that it links in the enhancements repository.
    kep_pulls: tuple[int, ...] = ()
    names: tuple[str, ...] = ()  # in lower case; any of them may be a feature gate
    stages: tuple[Stage, ...] = ()  # the stages that it says something is at
    promotions: tuple[Promotion, ...] = ()
    is_feature: bool = False  # as against a bug fix or a clean-up
    implied: tuple[Stage, ...] = ()  # the stages implied by what it adds or turns on


@dataclass(frozen=True)
class ReleaseNotes:
    merged: tuple[int, ...]  # the number of every pull request in the draft
    kep_notes: tuple[ReleaseNote, ...]  # the notes that link a KEP
    # Notes that link no KEP, but may name its gate or its feature.
    hints: tuple[ReleaseNote, ...] = ()

    def __iter__(self) -> Iterator[ReleaseNote]:
        return iter((*self.kep_notes, *self.hints))

    def about(
        self, keps: Iterable[int], kep_pulls: Iterable[int], gates: Iterable[str]
    ) -> list[ReleaseNote]:
        """Return the notes that link one of the KEPs or pull requests, or name one of the gates."""
        found: dict[Ref, ReleaseNote] = {}
        for index, keys in zip(self._indexes, (keps, kep_pulls, gates), strict=True):
            for key in filter(index.__contains__, keys):
                found |= index[key]
        return [found[ref] for ref in sorted(found)] if found else []

    @cached_property
    def _indexes(self) -> list[dict[object, dict[Ref, ReleaseNote]]]:
        """Index the notes by KEP, by pull request and by gate."""
        found: list[dict[object, dict[Ref, ReleaseNote]]] = [defaultdict(dict) for _ in range(3)]
        for note in self:
            for index, keys in zip(found, (note.keps, note.kep_pulls, note.names), strict=True):
                for key in keys:
                    index[key][note.pull_request] = note
        return found
